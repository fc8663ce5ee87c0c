package org.ctrlbench.envs.log;

/// Polynomial interpolation through the first `count` entries of `rows`, at arbitrary times.
final class LagrangeInterpolator {
  private LagrangeInterpolator() {}

  /// Writes ℓₐ(t) = Π (t − t_b) / (tₐ − t_b), the product over b ≠ a, to `weights[a]`.
  static void computeWeights(double[] times, int[] rows, int count, double t, double[] weights) {
    for (int a = 0; a < count; a++) {
      double numerator = 1;
      double denominator = 1;
      for (int b = 0; b < count; b++) {
        numerator *= a == b ? 1 : t - times[rows[b]];
        denominator *= a == b ? 1 : times[rows[a]] - times[rows[b]];
      }
      weights[a] = numerator / denominator;
    }
  }

  /// Returns Σ ℓₐ yₐ.
  static double interpolateSignal(double[] signal, int[] rows, int count, double[] weights) {
    double sum = 0;
    for (int a = 0; a < count; a++) {
      sum += weights[a] * signal[rows[a]];
    }
    return sum;
  }
}
