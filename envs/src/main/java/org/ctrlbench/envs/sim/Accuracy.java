package org.ctrlbench.envs.sim;

/// The tolerances and the step limit of a simulated interval. A relative tolerance of 1e-6 or more
/// selects Dormand-Prince 5(4), and a smaller one Dormand-Prince 8(5,3).
///
/// @param absolute the absolute tolerance, as a fraction of each state's half-range
/// @param maxSteps the step limit for one interval, or for one sample period under a hold. Beyond
///   it the outcome is [Outcome#STEP_LIMIT]
public record Accuracy(double relative, double absolute, int maxSteps) {
  private static final int DEFAULT_MAX_STEP_COUNT = 1_000_000;

  /// Returns these tolerances with a limit of one million steps.
  public static Accuracy of(double relative, double absolute) {
    return new Accuracy(relative, absolute, DEFAULT_MAX_STEP_COUNT);
  }

  public Accuracy withMaxSteps(int maxStepCount) {
    return new Accuracy(relative, absolute, maxStepCount);
  }
}
