package org.ctrlbench.envs.log;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.log.SegmentedLog.Segment;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// Subsamples windows with probabilities proportional to their leverage, which retains a few
/// seconds of transient among hours of steady state. The sampling is systematic, so it needs no
/// seed.
final class LeverageSampler {
  /// The number of rows from which a window's mean is estimated.
  private static final int MEAN_ROW_COUNT = 5;

  private static final int SCALE_ITERATION_COUNT = 8;

  /// Added to the diagonal of the correlation matrix, which is singular for collinear signals.
  private static final double REGULARIZATION = 1e-8;

  private LeverageSampler() {}

  /// Returns a subset of `windows` with about `targetNodeCount` nodes.
  static List<IntegrationWindow> sampleWindows(
      List<IntegrationWindow> windows, double targetNodeCount) {
    double[] leverages = computeLeverages(windows);
    int[] nodeCounts = windows.stream().mapToInt(IntegrationWindow::estimateNodeCount).toArray();
    // Solves Σ min(1, scale · leverage) · nodeCount = targetNodeCount by fixed-point iteration.
    double scale = 0;
    for (int iteration = 0; iteration < SCALE_ITERATION_COUNT; iteration++) {
      double saturatedNodeCount = 0;
      double unsaturatedWeight = 0;
      for (int k = 0; k < nodeCounts.length; k++) {
        if (scale * leverages[k] >= 1) {
          saturatedNodeCount += nodeCounts[k];
        } else {
          unsaturatedWeight += leverages[k] * nodeCounts[k];
        }
      }
      scale = (targetNodeCount - saturatedNodeCount) / unsaturatedWeight;
    }
    var selectedWindows = new ArrayList<IntegrationWindow>();
    double cumulativeProbability = 0.5;
    for (int k = 0; k < nodeCounts.length; k++) {
      cumulativeProbability += Math.min(1, scale * leverages[k]);
      if (cumulativeProbability >= 1) {
        selectedWindows.add(windows.get(k));
        cumulativeProbability--;
      }
    }
    return selectedWindows;
  }

  /// Returns 1 + sᵀC⁻¹s for each window, where s is its centered mean and C the covariance of s.
  private static double[] computeLeverages(List<IntegrationWindow> windows) {
    int signalCount = windows.getFirst().segmentedLog().getLog().getSignalCount();
    double[][] means = new double[signalCount][];
    Arrays.setAll(means, i -> estimateCenteredMeans(windows, i));
    // A state without a sensor is NaN, and gives no leverage.
    Arrays.setAll(means, i -> Matrices.isFinite(means[i]) ? means[i] : new double[windows.size()]);
    double[][] C = new double[signalCount][signalCount];
    for (int i = 0; i < signalCount; i++) {
      for (int j = 0; j <= i; j++) {
        C[i][j] = Matrices.dot(means[i], means[j]) / windows.size();
        C[j][i] = C[i][j];
      }
    }
    double[] inverseScales = new double[signalCount];
    Arrays.setAll(inverseScales, i -> C[i][i] > 0 ? 1 / Math.sqrt(C[i][i]) : 0);
    SimpleMatrix D = SimpleMatrix.diag(inverseScales);
    SimpleMatrix correlation =
        D.mult(Matrices.fromRows(C))
            .mult(D)
            .plus(REGULARIZATION, SimpleMatrix.identity(signalCount));
    double[][] precision = D.mult(correlation.invert()).mult(D).toArray2();
    double[] leverages = new double[windows.size()];
    double[] s = new double[signalCount];
    for (int k = 0; k < leverages.length; k++) {
      for (int i = 0; i < signalCount; i++) {
        s[i] = means[i][k];
      }
      leverages[k] = 1 + Matrices.computeQuadraticForm(precision, s);
    }
    return leverages;
  }

  /// Estimates one signal's mean in each window, minus the mean over all windows.
  private static double[] estimateCenteredMeans(List<IntegrationWindow> windows, int signalIndex) {
    double[] sums = new double[windows.size()];
    double total = 0;
    for (int w = 0; w < sums.length; w++) {
      Segment segment = windows.get(w).segment();
      Log log = windows.get(w).segmentedLog().getLog();
      for (long k = 1; k <= MEAN_ROW_COUNT; k++) {
        int offset = (int) (k * segment.getStepCount() / (MEAN_ROW_COUNT + 1));
        sums[w] += log.getValue(signalIndex, segment.firstRow() + offset);
      }
      total += sums[w];
    }
    double meanSum = total / sums.length;
    return Arrays.stream(sums).map(sum -> (sum - meanSum) / MEAN_ROW_COUNT).toArray();
  }
}
