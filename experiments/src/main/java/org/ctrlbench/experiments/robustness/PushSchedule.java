package org.ctrlbench.experiments.robustness;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.ctrlbench.envs.math.RandomStreams;
import org.ctrlbench.experiments.study.RobustnessSpec.PushSpec;
import org.ctrlbench.experiments.study.RobustnessSpec.SweepSpec;
import org.ctrlbench.models.problem.Scenarios;
import org.ctrlbench.models.run.Trainer;

/// The pulses of a sweep of pushes. Of P pulses on an input, pulse k starts at k / (P + 2) of the
/// episode, which leaves time to recover from the last one. Their signs alternate.
///
/// @param seconds the duration of the episode
record PushSchedule(Trainer trainer, SweepSpec sweep, double seconds) {
  /// The default duration of a pulse, as a fraction of nominal LQR's slowest time constant.
  private static final double RELATIVE_DURATION = 0.5;

  /// A random start differs from the regular one by up to this fraction of the spacing.
  private static final double MAX_JITTER = 0.25;

  /// Returns the scenario's `disturbances` for the level `levelIndex`.
  ///
  /// @param level the amplitude: physical if the sweep names its inputs, and otherwise a fraction
  ///   of each input's half-range
  List<Map<String, Object>> createDisturbances(double level, int levelIndex) {
    PushSpec pushes = sweep.pushes();
    List<String> inputNames = trainer.getTask().equations().getInputNames();
    double[] halfRanges =
        Scenarios.getInputHalfRanges(trainer.getTask(), trainer.getProblem().scales());
    double spacing = seconds / (pushes.pulseCount() + 2);
    double defaultDuration =
        Math.min(RELATIVE_DURATION / trainer.getProblem().scales().minDecayRate(), spacing / 2);
    List<Double> durations =
        pushes.durations().isEmpty() ? List.of(defaultDuration) : pushes.durations();
    SplittableRandom random = RandomStreams.createStream(levelIndex, "pushes");
    var disturbances = new ArrayList<Map<String, Object>>();
    for (String input : sweep.targets().isEmpty() ? inputNames : sweep.targets()) {
      double amplitude =
          sweep.targets().isEmpty() ? level * halfRanges[inputNames.indexOf(input)] : level;
      for (int k = 1; k <= pushes.pulseCount(); k++) {
        boolean isPositive = pushes.isRandom() ? random.nextBoolean() : k % 2 == 1;
        double jitter = pushes.isRandom() ? random.nextDouble(-MAX_JITTER, MAX_JITTER) : 0;
        double duration =
            durations.getFirst()
                + random.nextDouble() * (durations.getLast() - durations.getFirst());
        disturbances.add(
            Map.of(
                "input",
                input,
                "shape",
                "pulse",
                "amplitude",
                isPositive ? amplitude : -amplitude,
                "start",
                (k + jitter) * spacing,
                "duration",
                duration));
      }
    }
    return disturbances;
  }
}
