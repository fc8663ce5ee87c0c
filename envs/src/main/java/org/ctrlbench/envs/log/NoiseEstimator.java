package org.ctrlbench.envs.log;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.ctrlbench.numerics.linalg.Matrices;

/// Estimates a signal's noise from the residual of each row against the cubic through its four
/// neighbors.
final class NoiseEstimator {
  private static final int MAX_SAMPLED_ROW_COUNT = 4000;

  /// The largest residuals are trimmed, because they may be jumps.
  private static final double RETAINED_FRACTION = 0.9;

  /// The root mean square of the central 90 % of a standard normal distribution.
  private static final double TRIMMED_NORMAL_RMS = 0.789;

  private NoiseEstimator() {}

  /// Returns the standard deviation of each signal's noise, which includes quantization and
  /// undersampling.
  static double[] estimateStandardDeviations(Log log) {
    int stride = 1 + log.getRowCount() / MAX_SAMPLED_ROW_COUNT;
    double[][] squaredResiduals = new double[log.getSignalCount()][log.getRowCount() / stride + 1];
    double[] weights = new double[4];
    int count = 0;
    for (int row = 2; row + 2 < log.getRowCount(); row += stride) {
      if (!isContinuous(log, row - 2, row + 2)) {
        continue;
      }
      int[] neighbors = {row - 2, row - 1, row + 1, row + 2};
      LagrangeInterpolator.computeWeights(
          log.getTimeArray(), neighbors, 4, log.getTime(row), weights);
      for (int k = 0; k < squaredResiduals.length; k++) {
        double[] signal = log.getSignalArray(k);
        double residual =
            signal[row] - LagrangeInterpolator.interpolateSignal(signal, neighbors, 4, weights);
        // White noise of variance σ² gives the residual the variance σ² (1 + Σ ℓ²).
        squaredResiduals[k][count] = residual * residual / (1 + Matrices.dot(weights, weights));
      }
      count++;
    }
    int residualCount = count;
    long retainedCount = (long) Math.ceil(RETAINED_FRACTION * count);
    return Arrays.stream(squaredResiduals)
        .map(squares -> Arrays.stream(squares, 0, residualCount).sorted().limit(retainedCount))
        .mapToDouble(retained -> Math.sqrt(retained.average().orElse(0)) / TRIMMED_NORMAL_RMS)
        .toArray();
  }

  private static boolean isContinuous(Log log, int firstRow, int lastRow) {
    return IntStream.range(firstRow, lastRow)
        .allMatch(row -> log.getStepSeconds(row) > 0 && !log.isEpisodeStart(row + 1));
  }
}
