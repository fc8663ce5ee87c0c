package org.ctrlbench.models.excitation;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.excitation.EpisodeDesigner.RecordedEpisode;
import org.ctrlbench.models.problem.Problem;
import org.junit.jupiter.api.Test;

class EpisodeDesignerTest {
  private static final Task TASK =
      Tasks.parseTask(
          "pendulum",
          """
          parameters = { a = 3, b = 1.5, bias = 0 }
          states.theta = { range = [-1, 0.5], unit = "rad" }
          states.omega = { range = 2 }
          inputs.u = { limit = 20, range = [-6, 6] }
          dynamics.theta = "omega"
          dynamics.omega = "a * sin(theta) + b * u + bias"
          cost = { Q = [1, 0.1], R = 0.2 }
          constraints.power = "abs(u * omega) - 2"
          """);
  private static final Problem PROBLEM = Problem.of(TASK);

  private static RecordedEpisode runEpisode(Map<String, Double> actual, double target, long seed) {
    return new EpisodeDesigner(PROBLEM, Scenario.NOMINAL, PROBLEM.createLqrPolicy(), 0.02)
        .runEpisode(
            TASK.createEnvironment(Scenario.of(actual)),
            300,
            target,
            Optional.empty(),
            new SplittableRandom(seed));
  }

  /// Computes the utilization from the task's numbers, without [OperatingEnvelope].
  private static double computePeak(Log log) {
    double peak = 0;
    for (int row = 0; row < log.getRowCount(); row++) {
      double theta = log.getValue(0, row);
      double omega = log.getValue(1, row);
      double u = log.getValue(2, row);
      peak = Math.max(peak, Math.max(-theta, theta / 0.5));
      peak = Math.max(peak, Math.max(Math.abs(omega) / 2, Math.abs(u) / 6));
      peak = Math.max(peak, Math.abs(u * omega) / 2);
    }
    return peak;
  }

  @Test
  void approachesTargetUtilizationOnModelledPlant() {
    double meanPeak = 0;
    for (long seed = 0; seed < 10; seed++) {
      RecordedEpisode episode = runEpisode(Map.of(), 0.85, seed);
      assertTrue(episode.isComplete());
      assertEquals(301, episode.log().getRowCount());
      assertTrue(computePeak(episode.log()) < 0.9, "seed " + seed);
      meanPeak += computePeak(episode.log()) / 10;
    }
    assertTrue(meanPeak > 0.6, "mean peak " + meanPeak);
  }

  @Test
  void staysWithinRangesAndConstraintsOnRandomWrongPlants() {
    var random = new SplittableRandom(1);
    for (long seed = 0; seed < 30; seed++) {
      var actual = Map.of("a", random.nextDouble(1.5, 9), "b", random.nextDouble(0.7, 4));
      assertTrue(computePeak(runEpisode(actual, 0.5, seed).log()) <= 1, actual.toString());
    }
  }

  @Test
  void endsEpisodeBeforeUncontrolledDriftLeavesRange() {
    RecordedEpisode episode = runEpisode(Map.of("bias", 4.0), 0.5, 0);
    assertFalse(episode.isComplete());
    assertEquals(0.97, computePeak(episode.log()), 0.03);
  }
}
