package org.ctrlbench.models.planning;

import org.ctrlbench.models.baseline.LqrMethod;

/// LQR of the identified plant's linearization, about that plant's trim.
public final class LqrIdMethod extends IdentifyAndPlanMethod<LqrMethod.Settings> {
  /// Creates the method.
  public LqrIdMethod() {
    super(new LqrMethod());
  }

  @Override
  public String summary() {
    return "Linear-quadratic regulator of a model that is identified from the plant";
  }

  @Override
  public int rank() {
    return 40;
  }
}
