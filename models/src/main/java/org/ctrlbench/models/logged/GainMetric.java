package org.ctrlbench.models.logged;

import java.util.Arrays;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.LyapunovSolver;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// Compares state-feedback gains in the units of the cost.
final class GainMetric {
  /// The denominator of a relative difference is at least this fraction of √(mean cost rate), so a
  /// gain near zero does not inflate it.
  private static final double MIN_GAIN_NORM_FRACTION = 0.2;

  private GainMetric() {}

  /// Returns ‖`other` − `K`‖ / ‖`K`‖ in the norm of [#computeGainNorm].
  static double computeRelativeDifference(Problem problem, double[][] K, double[][] other) {
    double minNorm = MIN_GAIN_NORM_FRACTION * Math.sqrt(problem.scales().costRate());
    return computeGainNorm(problem, Matrices.fromRows(other).minus(Matrices.fromRows(K)))
        / Math.max(computeGainNorm(problem, Matrices.fromRows(K)), minNorm);
  }

  /// Returns the relative amount by which `K` costs more than `optimal` on `plant`, from initial
  /// states that are spread over the ranges. It is infinite if `K` does not stabilize `plant`.
  static double computeExcessCost(Problem problem, Linearization plant, Lqr optimal, double[][] K) {
    SimpleMatrix scale = createScaling(problem, K[0].length);
    SimpleMatrix closedLoop =
        scale.invert().mult(Lqr.computeClosedLoopMatrix(plant, K)).mult(scale);
    if (!(Matrices.computeSpectralAbscissa(closedLoop) < 0)) {
      return Double.POSITIVE_INFINITY;
    }
    // P_K − P solves the Lyapunov equation of the loop with the weight (K − K*)ᵀ R (K − K*).
    SimpleMatrix error = Matrices.fromRows(K).minus(Matrices.fromRows(optimal.K())).mult(scale);
    SimpleMatrix weight = error.transpose().mult(Matrices.fromRows(problem.cost().R())).mult(error);
    return LyapunovSolver.solve(closedLoop, weight).trace()
        / scale.mult(Matrices.fromRows(optimal.P())).mult(scale).trace();
  }

  /// Returns √trace(D Kᵀ R K D), where D is the diagonal matrix of the half-ranges.
  private static double computeGainNorm(Problem problem, SimpleMatrix K) {
    SimpleMatrix scaled = K.mult(createScaling(problem, K.getNumCols()));
    return Math.sqrt(
        scaled.transpose().mult(Matrices.fromRows(problem.cost().R())).mult(scaled).trace());
  }

  private static SimpleMatrix createScaling(Problem problem, int size) {
    return SimpleMatrix.diag(Arrays.copyOf(problem.scales().region().getHalfRanges(), size));
  }
}
