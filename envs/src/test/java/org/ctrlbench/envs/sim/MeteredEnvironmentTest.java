package org.ctrlbench.envs.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.fail;

import org.ctrlbench.envs.budget.MeteredEnvironment;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.task.Task;
import org.junit.jupiter.api.Test;

class MeteredEnvironmentTest extends EnvironmentContract {
  @Override
  MeteredEnvironment createEnvironment(Task task) {
    return new MeteredEnvironment(
        SimulatedEnvironmentTest.createSimulation(task, Scenario.NOMINAL));
  }

  @Test
  void countsEpisodesSamplesAndSeconds() {
    MeteredEnvironment environment = createEnvironment(createTask("-x + u", ""));
    Episode episode = environment.start(new double[] {1});
    int nodeCount =
        episode.advance(ZERO_INPUT, 0.1, RECORDING).nodes().size()
            + episode.advance(ZERO_INPUT, 0.2, RECORDING.withClosedIntervalCount(3)).nodes().size();
    Interval continuous =
        environment
            .start(new double[] {1})
            .advance(ZERO_INPUT, 3, new Recording(RECORDING.accuracy(), 0, true));
    assertEquals(
        new PlantUsage(2, 4L + continuous.stepCount(), 3.3, 6L + nodeCount),
        environment.getUsage());
  }

  @Test
  void countsAtLeastOneSampleForEachInterval() {
    MeteredEnvironment environment = createEnvironment(createTask("-x + u", ""));
    environment
        .start(new double[] {1})
        .advance(ZERO_INPUT, 1, RECORDING.withClosedIntervalCount(-5));
    assertEquals(1, environment.getUsage().samples());
  }

  @Test
  void countsSecondsOnlyUntilDivergence() {
    MeteredEnvironment environment = createEnvironment(createTask("x^2 + u", ""));
    environment.start(new double[] {1}).advance(ZERO_INPUT, 10, RECORDING);
    assertEquals(1, environment.getUsage().seconds(), 1.1e-3);
  }

  @Test
  void rejectsNegativeDurationBeforeExternalEnvironmentRuns() {
    var environment = new MeteredEnvironment(_ -> (_, _, _, _) -> fail("the plant must not run"));
    Episode episode = environment.start(new double[1]);
    assertThrows(
        EnvironmentArgumentException.class, () -> episode.advance(ZERO_INPUT, -0.1, RECORDING));
    assertEquals(new PlantUsage(1, 0, 0), environment.getUsage());
  }
}
