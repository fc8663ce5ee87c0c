package org.ctrlbench.experiments.robustness;

import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import org.ctrlbench.envs.plant.StateVariable;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.problem.Scales;
import org.ctrlbench.models.problem.Scenarios;

/// Selects the initial states of the sweeps from those of the task.
final class InitialStateSelector {
  private static final int MAX_STATE_COUNT = 12;
  private static final int MIN_STATE_COUNT = 2;

  /// There are fewer states if together they would have more samples than this within the horizon.
  private static final double MAX_SAMPLE_COUNT = 1e5;

  private InitialStateSelector() {}

  /// Returns at most [#MAX_STATE_COUNT] of the physical `states`, in their order. Each choice is
  /// the state farthest, in half-ranges, from the trim and from the earlier choices, so the subset
  /// has the extremes and covers the interior.
  static List<double[]> selectStates(Task task, Scales scales, List<double[]> states) {
    double sampleCount = scales.horizon() / Scenarios.getDefaultSampleTime(scales);
    int maxCount =
        Math.clamp((long) (MAX_SAMPLE_COUNT / sampleCount), MIN_STATE_COUNT, MAX_STATE_COUNT);
    if (states.size() <= maxCount) {
      return states;
    }
    List<StateVariable> variables = task.equations().getStates();
    double[] squaredDistances = new double[states.size()];
    Arrays.fill(squaredDistances, Double.POSITIVE_INFINITY);
    var selectedIndices = new TreeSet<Integer>();
    double[] lastState = task.frame().getTrim().x();
    for (int count = 0; count < maxCount; count++) {
      int farthestIndex = 0;
      for (int k = 0; k < squaredDistances.length; k++) {
        double sum = 0;
        for (int i = 0; i < lastState.length; i++) {
          double difference =
              (states.get(k)[i] - lastState[i]) / variables.get(i).range().getHalfWidth();
          sum += difference * difference;
        }
        squaredDistances[k] = Math.min(squaredDistances[k], sum);
        if (squaredDistances[k] > squaredDistances[farthestIndex]) {
          farthestIndex = k;
        }
      }
      selectedIndices.add(farthestIndex);
      lastState = states.get(farthestIndex);
    }
    return selectedIndices.stream().map(states::get).toList();
  }
}
