package org.ctrlbench.fvi;

/// Continuous fitted value iteration (Lutter, Mannor, Peters, Fox and Garg, ICML 2021).
public final class CfviMethod extends FviMethod {
  public CfviMethod() {
    super(false);
  }

  @Override
  public String name() {
    return "cfvi";
  }

  @Override
  public String summary() {
    return "Continuous fitted value iteration: a value network trained on the nominal model";
  }

  @Override
  public int rank() {
    return 30;
  }
}
