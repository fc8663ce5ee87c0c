package org.ctrlbench.fvi;

/// Robust fitted value iteration on a model that is identified from the plant or from logs.
public final class RfviIdMethod extends FviIdMethod {
  public RfviIdMethod() {
    super(new RfviMethod());
  }

  @Override
  public String summary() {
    return "rFVI on a model that is identified from the plant";
  }

  @Override
  public int rank() {
    return 42;
  }
}
