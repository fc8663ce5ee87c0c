package org.ctrlbench.fvi.training;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.fvi.settings.FviSettingsError;
import org.ctrlbench.numerics.linalg.Matrices;

/// An axis-aligned box with one range per design state.
record StateBox(List<Range> ranges) {
  /// The factors by which consecutive validation states are scaled toward the goal, cyclically.
  private static final double[] VALIDATION_SCALES = {1, 1, 0.6, 0.3};

  /// Parses the setting `key`, which must have one pair [low, high] per state.
  static StateBox of(String key, double[][] bounds, List<String> stateNames) {
    boolean valid = bounds.length == stateNames.size();
    for (double[] pair : bounds) {
      valid &= pair.length == 2 && Matrices.isFinite(pair) && pair[0] <= pair[1];
    }
    if (!valid) {
      throw new BadInputException(FviSettingsError.INVALID_BOX, key, stateNames.size(), stateNames);
    }
    return new StateBox(Arrays.stream(bounds).map(pair -> new Range(pair[0], pair[1])).toList());
  }

  List<double[]> sampleUniformStates(int stateCount, SplittableRandom random) {
    return Stream.generate(() -> mapUnitPoint(random.doubles(ranges.size(), -1, 1).toArray()))
        .limit(stateCount)
        .toList();
  }

  /// Creates a fixed Latin hypercube sample in which every eighth point is moved to a corner.
  List<double[]> createValidationStates(int stateCount) {
    var states = new ArrayList<double[]>();
    for (double[] unitPoint : Points.latin(ranges.size(), stateCount, 1)) {
      int k = states.size();
      double[] x =
          mapUnitPoint(
              k % 8 == 0 ? Arrays.stream(unitPoint).map(Math::signum).toArray() : unitPoint);
      Arrays.setAll(x, j -> x[j] * VALIDATION_SCALES[k % VALIDATION_SCALES.length]);
      states.add(x);
    }
    return states;
  }

  /// Maps a point of [−1, 1]ⁿ into the box.
  private double[] mapUnitPoint(double[] unitPoint) {
    double[] x = new double[unitPoint.length];
    Arrays.setAll(x, j -> ranges.get(j).mapUnitPoint(unitPoint[j]));
    return x;
  }
}
