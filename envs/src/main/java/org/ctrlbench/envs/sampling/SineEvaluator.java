package org.ctrlbench.envs.sampling;

/// Evaluates the sine of a slowly changing phase, several times faster than [Math#sin] and to the
/// rounding error of the phase. It expands about the nearest multiple of 1/8, so the result depends
/// on the phase alone. Not thread-safe.
final class SineEvaluator {
  private static final double CENTER_SPACING = 0.125;

  private double center;
  private double centerSine = 0;
  private double centerCosine = 1;

  double computeSine(double phase) {
    double nearest = CENTER_SPACING * Math.rint(phase / CENTER_SPACING);
    if (nearest != center) {
      center = nearest;
      centerSine = Math.sin(nearest);
      centerCosine = Math.cos(nearest);
    }
    // For |d| ≤ 1/16, the first omitted terms of both series are below 1e-16.
    double d = phase - nearest;
    double s = d * d;
    double sine = d * (1 + s * (-1.0 / 6 + s * (1.0 / 120 - s * (1.0 / 5040))));
    double cosine = 1 + s * (-1.0 / 2 + s * (1.0 / 24 + s * (-1.0 / 720 + s * (1.0 / 40320))));
    return centerSine * cosine + centerCosine * sine;
  }
}
