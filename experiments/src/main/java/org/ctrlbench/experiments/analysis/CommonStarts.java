package org.ctrlbench.experiments.analysis;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.experiments.statistics.Statistics;

/// The initial states from which several controllers all succeed, so that their mean costs are
/// comparable. A controller's costs are NaN where it does not succeed.
final class CommonStarts {
  private final int[] indices;

  private CommonStarts(int[] indices) {
    this.indices = indices;
  }

  /// Intersects the successful initial states of `costsByController`, most successes first. A
  /// controller is skipped if it would leave fewer than half of those of the first one, so that a
  /// controller that rarely succeeds does not reduce the comparison of the others to a few states.
  static CommonStarts of(List<double[]> costsByController) {
    List<double[]> sorted =
        costsByController.stream()
            .sorted(Comparator.comparingLong(Statistics::countNumbers).reversed())
            .toList();
    double[] firstCosts = sorted.getFirst();
    int[] indices = selectSuccessful(IntStream.range(0, firstCosts.length).toArray(), firstCosts);
    int minCount = Math.ceilDiv(indices.length, 2);
    for (double[] costs : sorted) {
      int[] remaining = selectSuccessful(indices, costs);
      indices = remaining.length >= minCount ? remaining : indices;
    }
    return new CommonStarts(indices);
  }

  int getCount() {
    return indices.length;
  }

  /// The mean of `costs` over these initial states; NaN if it is NaN at one, or there is none.
  double computeMean(double[] costs) {
    return Statistics.computeMean(Arrays.stream(indices).mapToDouble(k -> costs[k]).toArray());
  }

  private static int[] selectSuccessful(int[] indices, double[] costs) {
    return Arrays.stream(indices).filter(k -> !Double.isNaN(costs[k])).toArray();
  }
}
