package org.ctrlbench.fvi;

/// Robust fitted value iteration (Lutter, Mannor, Peters, Fox and Garg, RSS 2021).
public final class RfviMethod extends FviMethod {
  public RfviMethod() {
    super(true);
  }

  @Override
  public String name() {
    return "rfvi";
  }

  @Override
  public String summary() {
    return "Robust fitted value iteration: cFVI against four adversaries";
  }

  @Override
  public int rank() {
    return 31;
  }
}
