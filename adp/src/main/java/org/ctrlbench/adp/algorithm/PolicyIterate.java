package org.ctrlbench.adp.algorithm;

import java.util.Arrays;
import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.numerics.linalg.Matrices;
import org.jspecify.annotations.Nullable;

/// A law with the weights that define it.
///
/// @param law in the initial iterate it may be any law, which the weights only approximate
/// @param actorWeights a row for each input for RADP and CT-VI; one row for online SPI; else empty
/// @param driftWeights CT-VI's weights of Θ; otherwise empty
/// @param statistics of the regression that gave the weights, if there was one
public record PolicyIterate(
    Law law,
    BasisSet bases,
    double[] criticWeights,
    double[][] actorWeights,
    double[] driftWeights,
    @Nullable RegressionStatistics statistics) {
  /// Creates an iterate that is not the result of a regression.
  public PolicyIterate(Law law, BasisSet bases, double[] criticWeights, double[][] actorWeights) {
    this(law, bases, criticWeights, actorWeights, new double[0], null);
  }

  /// Returns the relative residual of the regression, or 1 if there was none.
  public double getRelativeResidual() {
    return statistics == null ? 1 : statistics.relativeResidual();
  }

  /// Returns the critic's value at `e`.
  public double computeValue(double[] e) {
    return Matrices.dot(criticWeights, bases.critic().computeValues(e));
  }

  /// Returns the iterate at `fraction` of the way to `target`, whose stage is the same or later.
  public PolicyIterate interpolateWeights(
      PolicyIterate target, double fraction, AdpAlgorithm algorithm) {
    double[] critic = interpolateVector(criticWeights, target.criticWeights, fraction);
    double[][] actor = new double[target.actorWeights.length][];
    Arrays.setAll(actor, j -> interpolateVector(actorWeights[j], target.actorWeights[j], fraction));
    return new PolicyIterate(
        algorithm.createLaw(target.bases, critic, actor),
        target.bases,
        critic,
        actor,
        target.driftWeights,
        target.statistics);
  }

  /// Pads `start` with zeros to the length of `end`.
  private static double[] interpolateVector(double[] start, double[] end, double fraction) {
    double[] result = Arrays.copyOf(start, end.length);
    Arrays.setAll(result, k -> result[k] + fraction * (end[k] - result[k]));
    return result;
  }
}
