package org.ctrlbench.experiments.statistics;

import java.util.List;

/// The ratio of two mean costs, both over the initial states from which both controllers succeed.
///
/// @param value NaN if `pairCount` is 0
/// @param pairCount the number of (run, initial state) pairs in both means
/// @param totalCount the number of pairs if every episode succeeded
public record CostRatio(double value, int pairCount, int totalCount) {
  /// Computes Σ cost / Σ reference over the pairs in which neither is NaN.
  ///
  /// @param costsByRun for each run, the cost from each initial state
  /// @param referenceCosts the reference cost from each initial state
  public static CostRatio of(List<double[]> costsByRun, double[] referenceCosts) {
    double costSum = 0;
    double referenceSum = 0;
    int pairCount = 0;
    for (double[] costs : costsByRun) {
      for (int k = 0; k < referenceCosts.length; k++) {
        if (!Double.isNaN(costs[k]) && !Double.isNaN(referenceCosts[k])) {
          costSum += costs[k];
          referenceSum += referenceCosts[k];
          pairCount++;
        }
      }
    }
    return new CostRatio(
        costSum / referenceSum, pairCount, costsByRun.size() * referenceCosts.length);
  }

  /// Returns whether some pairs are in the ratio, but not all.
  public boolean isPartial() {
    return 0 < pairCount && pairCount < totalCount;
  }

  /// Returns the counts as in "31 of 32".
  public String formatCounts() {
    return pairCount + " of " + totalCount;
  }
}
