package org.ctrlbench.fvi;

import org.ctrlbench.models.method.DefaultSelection;

/// Continuous fitted value iteration on a model that is identified from the plant or from logs.
public final class CfviIdMethod extends FviIdMethod {
  public CfviIdMethod() {
    super(new CfviMethod());
  }

  @Override
  public String summary() {
    return "cFVI on a model that is identified from the plant";
  }

  @Override
  public int rank() {
    return 41;
  }

  @Override
  public DefaultSelection getDefaultSelection() {
    return DefaultSelection.WITH_MODEL_ERROR;
  }
}
