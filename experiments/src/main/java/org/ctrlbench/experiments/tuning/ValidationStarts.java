package org.ctrlbench.experiments.tuning;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.math.RandomStreams;
import org.hipparchus.util.MathArrays;

/// Draws initial states that resemble the scored ones, and differ from all of them.
final class ValidationStarts {
  private ValidationStarts() {}

  /// Draws a Latin hypercube in the bounding box of `scoredStates` and `trim`. In many dimensions
  /// that box is mostly corners, so a point is moved towards `trim` until it is no farther away
  /// than the farthest scored state, with each axis scaled by the box's width.
  static List<double[]> sampleStates(List<double[]> scoredStates, double[] trim, int count) {
    double[] low = trim.clone();
    double[] high = trim.clone();
    for (double[] x : scoredStates) {
      Arrays.setAll(low, i -> Math.min(low[i], x[i]));
      Arrays.setAll(high, i -> Math.max(high[i], x[i]));
    }
    double[] widths = MathArrays.ebeSubtract(high, low);
    double maxDistance =
        scoredStates.stream().mapToDouble(x -> computeDistance(x, trim, widths)).max().orElse(0);
    SplittableRandom random = RandomStreams.createStream(0, "validation");
    List<double[]> states = Points.sampleStratified(trim.length, count, random);
    for (double[] x : states) {
      Arrays.setAll(x, i -> low[i] + widths[i] * (x[i] + 1) / 2);
      double distance = computeDistance(x, trim, widths);
      double factor = distance > maxDistance ? maxDistance / distance : 1;
      Arrays.setAll(x, i -> trim[i] + factor * (x[i] - trim[i]));
    }
    return states;
  }

  private static double computeDistance(double[] x, double[] trim, double[] widths) {
    double sumOfSquares = 0;
    for (int i = 0; i < x.length; i++) {
      double offset = widths[i] > 0 ? (x[i] - trim[i]) / widths[i] : 0;
      sumOfSquares += offset * offset;
    }
    return Math.sqrt(sumOfSquares);
  }
}
