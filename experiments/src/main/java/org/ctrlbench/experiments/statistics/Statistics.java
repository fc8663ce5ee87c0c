package org.ctrlbench.experiments.statistics;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ctrlbench.envs.math.Range;
import org.hipparchus.stat.StatUtils;
import org.hipparchus.stat.descriptive.moment.StandardDeviation;
import org.hipparchus.stat.descriptive.rank.Median;

/// Statistics over the repeated trials of a study. Each is NaN for an empty sample.
public final class Statistics {
  private static final int RESAMPLE_COUNT = 2000;

  /// The number of resampled means in each 2.5 % tail.
  private static final int TAIL_COUNT = RESAMPLE_COUNT / 40;

  /// Two costs with a smaller relative difference are a tie.
  public static final double TIE_RELATIVE_TOLERANCE = 1e-4;

  private Statistics() {}

  /// Σ x / n. `StatUtils.mean` adds a correction pass, so its last digit would differ from the
  /// `mean_cost` that the evaluator stores for the same costs.
  public static double computeMean(double[] values) {
    return StatUtils.sum(values) / values.length;
  }

  /// The sample standard deviation, √(Σ (x − mean)² / (n − 1)); NaN for n < 2.
  public static double computeStandardDeviation(double[] values) {
    return values.length < 2 ? Double.NaN : new StandardDeviation().evaluate(values);
  }

  public static double computeMedian(double[] values) {
    return new Median().evaluate(values);
  }

  /// The median of `costs`, in which NaN (a diverged trajectory) ranks above every number.
  public static double computeMedianCost(double[] costs) {
    double[] sorted = Arrays.stream(costs).sorted().toArray();
    int count = sorted.length;
    return count == 0 ? Double.NaN : (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
  }

  /// Counts the entries that are not NaN.
  public static long countNumbers(double[] values) {
    return Arrays.stream(values).filter(value -> !Double.isNaN(value)).count();
  }

  /// Whether the entries at each index are both NaN, or equal to within `relativeTolerance`.
  public static boolean areClose(double[] first, double[] second, double relativeTolerance) {
    return first.length == second.length
        && IntStream.range(0, first.length)
            .allMatch(k ->
                Double.compare(first[k], second[k]) == 0
                    || Math.abs(first[k] - second[k]) <= relativeTolerance * Math.abs(second[k]));
  }

  /// Holm's step-down adjustment: the i-th smallest p-value, from i = 0, is multiplied by
  /// `familySize` − i, and raised to the maximum of the earlier results.
  ///
  /// @param familySize at least `pValues.length`; the other hypotheses count with a p-value of 1
  public static double[] adjustPValues(double[] pValues, long familySize) {
    List<Integer> order =
        IntStream.range(0, pValues.length)
            .boxed()
            .sorted(Comparator.comparingDouble(index -> pValues[index]))
            .toList();
    double[] adjusted = new double[pValues.length];
    double runningMax = 0;
    for (int i = 0; i < order.size(); i++) {
      runningMax = Math.max(runningMax, (familySize - i) * pValues[order.get(i)]);
      adjusted[order.get(i)] = Math.min(1, runningMax);
    }
    return adjusted;
  }

  /// The mean without the ⌊n / 4⌋ lowest and the ⌊n / 4⌋ highest values (Agarwal et al. 2021).
  public static double computeInterquartileMean(double[] values) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    int trimmedCount = sorted.length / 4;
    return computeMean(Arrays.copyOfRange(sorted, trimmedCount, sorted.length - trimmedCount));
  }

  /// The 95 % percentile-bootstrap confidence interval of the mean, with a fixed seed.
  public static Range computeBootstrapInterval(double[] values) {
    if (values.length < 2) {
      return new Range(Double.NaN, Double.NaN);
    }
    var random = new SplittableRandom(0);
    double[] means = new double[RESAMPLE_COUNT];
    for (int k = 0; k < RESAMPLE_COUNT; k++) {
      for (int draw = 0; draw < values.length; draw++) {
        means[k] += values[random.nextInt(values.length)] / values.length;
      }
    }
    Arrays.sort(means);
    return new Range(means[TAIL_COUNT], means[RESAMPLE_COUNT - 1 - TAIL_COUNT]);
  }

  /// The fraction of indices at which `costs` is below `baselineCosts`. A tie counts 0.5. NaN (a
  /// diverged trajectory) and a missing entry rank above every number.
  public static double computeWinFraction(double[] costs, double[] baselineCosts) {
    double winCount = 0;
    for (int k = 0; k < baselineCosts.length; k++) {
      double cost = k < costs.length ? costs[k] : Double.NaN;
      double baseline = baselineCosts[k];
      boolean isTie = Math.abs(cost - baseline) <= TIE_RELATIVE_TOLERANCE * Math.abs(baseline);
      winCount += isTie ? 0.5 : Double.compare(cost, baseline) < 0 ? 1 : 0;
    }
    return winCount / baselineCosts.length;
  }
}
