package org.ctrlbench.envs.sim;

/// Specifies what an interval records, and how it counts towards the `samples` statistic.
///
/// @param nodesPerStep the number of Gauss-Legendre nodes in each solver step, from 0 to 8
/// @param continuous whether each solver step counts as a sample, instead of the whole interval
/// @param closes the number of regression intervals that end with this one, each of which counts as
///   a sample. It exceeds 1 if overlapping intervals are assembled from shared segments
public record Recording(Accuracy accuracy, int nodesPerStep, boolean continuous, int closes) {
  /// Five nodes integrate a polynomial of degree 9 exactly, which exceeds the solvers' order.
  private static final int INTEGRAL_NODE_COUNT = 5;

  /// Specifies an interval that is not a segment of another.
  public Recording(Accuracy accuracy, int nodesPerStep, boolean continuous) {
    this(accuracy, nodesPerStep, continuous, 1);
  }

  public Recording withClosedIntervalCount(int intervalCount) {
    return new Recording(accuracy, nodesPerStep, continuous, intervalCount);
  }

  /// Records enough nodes for integrals to be as accurate as the trajectory.
  public static Recording integrals(Accuracy accuracy) {
    return new Recording(accuracy, INTEGRAL_NODE_COUNT, false);
  }

  /// Records the two endpoints only.
  public static Recording endpoints(Accuracy accuracy) {
    return new Recording(accuracy, 0, false);
  }
}
