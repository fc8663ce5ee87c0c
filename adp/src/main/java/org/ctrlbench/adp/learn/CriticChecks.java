package org.ctrlbench.adp.learn;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.adp.algorithm.PolicyIterate;
import org.ctrlbench.adp.data.EpisodeSpec;
import org.ctrlbench.adp.data.LqrValueMetric;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// Tests whether a critic is positive, as the value of a stabilizing policy is.
final class CriticChecks {
  private static final int TEST_POINT_COUNT = 64;

  /// The largest fraction of Σ|V| over a dataset's states that may come from negative values.
  private static final double MAX_NEGATIVE_FRACTION = 0.02;

  /// The most negative eigenvalue of a normalized Hessian that counts as 0.
  private static final double CURVATURE_TOLERANCE = 1e-4;

  private CriticChecks() {}

  /// Returns whether V > 0 at 64 points in the ranges, and at a tenth of each.
  static boolean isPositiveDefinite(PlantContext plant, PolicyIterate iterate) {
    for (double[] unitPoint : Points.latin(plant.getCoordinates().size(), TEST_POINT_COUNT, 6)) {
      double[] y = plant.mapUnitPoint(unitPoint);
      double[] innerPoint = Arrays.stream(y).map(entry -> entry / 10).toArray();
      if (!(iterate.computeValue(y) > 0 && iterate.computeValue(innerPoint) > 0)) {
        return false;
      }
    }
    return true;
  }

  /// Returns whether V is positive at nearly all initial states of `episodes`.
  static boolean isMostlyPositive(
      PlantContext plant, PolicyIterate iterate, List<EpisodeSpec> episodes) {
    LqrValueMetric metric = plant.valueMetric();
    double negativeSum = 0;
    double absoluteSum = 0;
    for (EpisodeSpec episode : episodes) {
      double[] y = episode.initialState();
      double lqrValue = metric.getMeanValue() * Math.pow(metric.computeDistance(y), 2);
      // Clamping keeps a few outliers at the boundary from deciding the result.
      double ratio = Math.clamp(iterate.computeValue(y) / lqrValue, -1.0, 10.0);
      negativeSum += Math.max(0, -ratio);
      absoluteSum += Math.abs(ratio);
    }
    return negativeSum <= MAX_NEGATIVE_FRACTION * absoluteSum;
  }

  /// Returns whether the Hessian of V at the trim is positive semidefinite. In many dimensions,
  /// sampled states can miss the one direction in which V is negative.
  static boolean isConvexAtTrim(PlantContext plant, PolicyIterate iterate) {
    int n = plant.getCoordinates().feedbackStateCount();
    double[] halfRanges = plant.getHalfRanges();
    double[][] hessian = new double[n][n];
    for (int i = 0; i < n; i++) {
      // Forward differences of ∇V, in half-ranges and in units of LQR's mean value.
      double[] e = new double[n];
      e[i] = 1e-6 * halfRanges[i];
      iterate.bases().critic().computeGradient(e, iterate.criticWeights(), hessian[i]);
      for (int j = 0; j < n; j++) {
        hessian[i][j] *= 1e6 * halfRanges[j] / plant.valueMetric().getMeanValue();
      }
    }
    SimpleMatrix negatedHessian = Matrices.symmetrize(Matrices.fromRows(hessian)).negative();
    return Matrices.computeSpectralAbscissa(negatedHessian) < CURVATURE_TOLERANCE;
  }
}
