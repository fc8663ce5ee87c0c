package org.ctrlbench.envs.cost;

import java.util.Arrays;
import org.ctrlbench.numerics.linalg.Matrices;

/// The term 2 ξᵀN v of the cost rate. Instances are immutable.
public final class CrossCost {
  /// N = 0, for any dimensions.
  public static final CrossCost ZERO = new CrossCost(new double[0][]);

  /// Nᵀ, with one row per input; empty if N = 0.
  final double[][] transposedN;

  private CrossCost(double[][] transposedN) {
    this.transposedN = transposedN;
  }

  /// Copies `N`, which has one row per feedback state and one column per input.
  public static CrossCost of(double[][] N) {
    return Arrays.stream(N).flatMapToDouble(Arrays::stream).allMatch(entry -> entry == 0)
        ? ZERO
        : new CrossCost(Matrices.fromRows(N).transpose().toArray2());
  }

  /// Returns whether N = 0.
  public boolean isZero() {
    return transposedN.length == 0;
  }

  /// Returns 2 ξᵀN v, where ξ is the first entries of `y`. Angles must already be wrapped.
  public double computeRate(double[] y, double[] v) {
    double rate = 0;
    for (int j = 0; j < transposedN.length; j++) {
      rate += 2 * Matrices.dot(transposedN[j], y) * v[j];
    }
    return rate;
  }

  /// Adds the gradient with respect to v, 2 Nᵀξ, to `w`. Angles must already be wrapped.
  public void addInputGradient(double[] y, double[] w) {
    for (int j = 0; j < transposedN.length; j++) {
      w[j] += 2 * Matrices.dot(transposedN[j], y);
    }
  }
}
