package org.ctrlbench.fvi.settings;

/// The integration scheme of a rollout.
public enum IntegrationScheme {
  /// The explicit Euler method with step size dt, as published.
  EULER(1),
  /// The explicit midpoint method with an adaptive step size of at most dt.
  MIDPOINT(2);

  private final int stageCount;

  IntegrationScheme(int stageCount) {
    this.stageCount = stageCount;
  }

  /// Returns the number of network evaluations per step.
  public int getStageCount() {
    return stageCount;
  }
}
