package org.ctrlbench.envs.cost;

import org.ctrlbench.numerics.linalg.Matrices;

/// The input term r(v) of the cost rate.
public sealed interface InputCost {
  /// Returns r(v).
  double computeRate(double[] v);

  /// Writes the v that minimizes r(v) + w · v. For a value function V, `w` is Gᵀ∇V.
  void computeGreedyInput(double[] w, double[] v);

  /// Returns a copy of the matrix R for which r(v) ≈ vᵀRv near 0.
  double[][] getCurvature();

  /// The cost r(v) = vᵀRv.
  final class Quadratic implements InputCost {
    private final double[][] R;
    final double[][] inverseR;

    /// Copies `R`, which must be symmetric and positive definite.
    public Quadratic(double[][] R) {
      this.R = Matrices.copyRows(R);
      this.inverseR = Matrices.fromRows(R).invert().toArray2();
    }

    @Override
    public double computeRate(double[] v) {
      return Matrices.computeQuadraticForm(R, v);
    }

    @Override
    public void computeGreedyInput(double[] w, double[] v) {
      for (int j = 0; j < inverseR.length; j++) {
        // v = −½ R⁻¹ w
        v[j] = -0.5 * Matrices.dot(inverseR[j], w);
      }
    }

    @Override
    public double[][] getCurvature() {
      return Matrices.copyRows(R);
    }
  }

  /// The cost of Lutter et al. (2021), summed over the inputs: r(v) = −(2Ab / π) ln cos(πv / 2A).
  /// It grows without bound as |v| approaches A, so the greedy input is bounded.
  final class LogCos implements InputCost {
    /// |v| / A is clamped to this value, because a shifted trim can put a limit beyond A.
    static final double MAX_INPUT_FRACTION = 1 - 1e-6;

    final double[] A;
    final double[] b;

    /// Creates the cost for inputs limited to ±`limits`, weighted by the diagonal of `R`.
    public LogCos(double[] limits, double[][] R) {
      A = new double[limits.length];
      b = new double[limits.length];
      for (int j = 0; j < limits.length; j++) {
        // A = limit + 0.001 min(1, limit) and b = 4 limit² R / π
        A[j] = limits[j] + 0.001 * Math.min(1, limits[j]);
        b[j] = 4 * limits[j] * limits[j] * R[j][j] / Math.PI;
      }
    }

    @Override
    public double computeRate(double[] v) {
      double rate = 0;
      for (int j = 0; j < A.length; j++) {
        // ln cos θ = ln(1 − 2 sin²(θ/2)), which avoids cancellation near 0
        double sine = Math.sin(Math.PI * Math.min(Math.abs(v[j]) / A[j], MAX_INPUT_FRACTION) / 4);
        rate -= 2 * A[j] * b[j] / Math.PI * Math.log1p(-2 * sine * sine);
      }
      return rate;
    }

    @Override
    public void computeGreedyInput(double[] w, double[] v) {
      for (int j = 0; j < A.length; j++) {
        // v = −(2A / π) atan(w / b)
        v[j] = -2 * A[j] / Math.PI * Math.atan(w[j] / b[j]);
      }
    }

    @Override
    public double[][] getCurvature() {
      double[][] R = new double[A.length][A.length];
      for (int j = 0; j < A.length; j++) {
        R[j][j] = Math.PI * b[j] / (4 * A[j]);
      }
      return R;
    }
  }
}
