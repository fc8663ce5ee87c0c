package org.ctrlbench.adp.data;

import java.util.Arrays;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.Matrices;

/// A dimensionless measure of a state's distance from the trim, based on nominal LQR's value ξᵀPξ.
public final class LqrValueMetric {
  private static final int SAMPLE_POINT_COUNT = 64;

  /// Added to a normalized value, so that weights stay finite at the trim.
  private static final double VALUE_OFFSET = 0.01;

  /// A cost rate above this multiple of LQR's is an outlier.
  private static final double MAX_COST_RATE_RATIO = 10;

  private final Coordinates coordinates;
  private final double[][] P;
  private final double meanValue;
  private final double timeConstantSeconds;

  public LqrValueMetric(Problem problem) {
    this.coordinates = problem.coordinates();
    this.P = problem.centralizedLqr().P();
    this.meanValue =
        Points.latin(coordinates.size(), SAMPLE_POINT_COUNT, 1).stream()
            .map(problem.scales().region()::at)
            .mapToDouble(this::computeValue)
            .average()
            .orElseThrow();
    this.timeConstantSeconds = meanValue / problem.scales().costRate();
  }

  /// Returns ξᵀPξ.
  public double computeValue(double[] y) {
    return Matrices.computeQuadraticForm(P, coordinates.wrapAngles(y));
  }

  /// Returns the mean of ξᵀPξ over the state ranges.
  public double getMeanValue() {
    return meanValue;
  }

  /// Returns ξᵀPξ divided by its mean over the state ranges.
  public double computeNormalizedValue(double[] y) {
    return computeValue(y) / meanValue;
  }

  /// Returns aᵀPb divided by the mean of ξᵀPξ, for states that are close to each other.
  public double computeNormalizedProduct(double[] a, double[] b) {
    double[] difference = new double[a.length];
    Arrays.setAll(difference, i -> a[i] - b[i]);
    return (computeValue(a) + computeValue(b) - computeValue(difference)) / (2 * meanValue);
  }

  /// Returns √(normalized value + 0.01), which is about 1 for a typical state in the ranges.
  public double computeDistance(double[] y) {
    return Math.sqrt(computeNormalizedValue(y) + VALUE_OFFSET);
  }

  /// Returns 1 / √distance, the row weight that balances small states and large ones.
  public double computeRowWeight(double[] y) {
    return 1 / Math.sqrt(computeDistance(y));
  }

  /// Returns the relative frequency with which to sample a trajectory that stays near `y` for
  /// `seconds`. The cost of a critic error grows with duration × value. The square root keeps
  /// samples for fast transients and for the neighborhood of the trim.
  public double computeSamplingWeight(double[] y, double seconds) {
    return Math.sqrt(seconds * (computeNormalizedValue(y) + VALUE_OFFSET * VALUE_OFFSET));
  }

  /// Returns min(1, 10 · LQR's expected cost rate at `y` / `costRate`). As a row weight, it keeps
  /// states where a polynomial policy gives extreme inputs from dominating a regression.
  public double computeOutlierWeight(double[] y, double costRate) {
    double expectedCostRate =
        meanValue / timeConstantSeconds * (computeNormalizedValue(y) + VALUE_OFFSET);
    // A semidefinite cost can round to a negative rate.
    return Math.min(1, MAX_COST_RATE_RATIO * expectedCostRate / Math.max(0, costRate));
  }

  /// Returns LQR's mean value divided by its mean cost rate.
  public double getTimeConstantSeconds() {
    return timeConstantSeconds;
  }
}
