package org.ctrlbench.envs.sampling;

/// A delay of `sampleCount` h + `remainderSeconds`, where 0 ≤ `remainderSeconds` < h.
public record SampleDelay(int sampleCount, double remainderSeconds) {
  /// Times within this fraction of the sample time h are the same instant. Otherwise rounding would
  /// leave spans that are too short for a solver, or shift a delay by a whole sample.
  public static final double INSTANT_TOLERANCE = 1e-9;

  public static SampleDelay of(double seconds, double sampleTime) {
    double periods = seconds / sampleTime;
    int sampleCount = Math.toIntExact((long) Math.floor(periods + INSTANT_TOLERANCE));
    boolean isWhole = periods - sampleCount <= INSTANT_TOLERANCE;
    return new SampleDelay(sampleCount, isWhole ? 0 : seconds - sampleCount * sampleTime);
  }
}
