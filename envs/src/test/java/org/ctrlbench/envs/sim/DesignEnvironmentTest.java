package org.ctrlbench.envs.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.task.Task;
import org.junit.jupiter.api.Test;

class DesignEnvironmentTest extends EnvironmentContract {
  @Override
  Environment createEnvironment(Task task) {
    return new DesignEnvironment(
        SimulatedEnvironmentTest.createSimulation(task, Scenario.NOMINAL), task.frame());
  }

  @Test
  void continuesIntegratorsAcrossIntervals() {
    Task task =
        createTask(
            "2 - x + u",
            """
            equilibrium.x = 2
            design.states.s = "10 * x"
            integrators.z.of = "s"
            cost.Q = [1, 1]
            """);
    Episode episode = createEnvironment(task).start(new double[] {5, 1});
    episode.advance(ZERO_INPUT, 0.5, RECORDING);
    double[] y = episode.advance(ZERO_INPUT, 0.5, RECORDING).end().state();
    assertEquals(5 * Math.exp(-1), y[0], 1e-9);
    assertEquals(1 + 5 * (1 - Math.exp(-1)), y[1], 1e-9);
  }
}
