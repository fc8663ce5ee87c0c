package org.ctrlbench.experiments.study;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.math.RandomStreams;
import org.ctrlbench.envs.task.Task;

/// The box of physical states with |xᵢ − centerᵢ| ≤ halfWidthsᵢ, centered on the nominal trim.
record StateBounds(double[] center, double[] halfWidths) {
  /// A state that `halfWidthsByName` omits is fixed at its trim.
  static StateBounds of(Task task, Map<String, Double> halfWidthsByName) {
    return new StateBounds(
        task.frame().getTrim().x(),
        task.equations().getStateNames().stream()
            .mapToDouble(name -> halfWidthsByName.getOrDefault(name, 0.0))
            .toArray());
  }

  /// Draws a Latin hypercube that depends only on the arguments, so all methods get equal states.
  List<double[]> sampleStates(int count, long seed, String purpose) {
    List<double[]> states =
        Points.sampleStratified(center.length, count, RandomStreams.createStream(seed, purpose));
    states.forEach(x -> Arrays.setAll(x, i -> center[i] + halfWidths[i] * x[i]));
    return states;
  }
}
