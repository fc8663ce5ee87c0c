package org.ctrlbench.envs.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Map;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.task.Task;
import org.junit.jupiter.api.Test;

class SimulatedEnvironmentTest extends EnvironmentContract {
  static Environment createSimulation(Task task, Scenario scenario) {
    return new SimulatedEnvironment(
        task.equations().createNominalPlant(), task.frame().getTrim().x(), scenario);
  }

  @Override
  Environment createEnvironment(Task task) {
    return createSimulation(task, Scenario.NOMINAL);
  }

  @Test
  void appliesScenarioParameters() {
    Task task = createTask("-a * x + u", "parameters.a = 1");
    Episode episode = createSimulation(task, Scenario.of(Map.of("a", 3.0))).start(new double[] {1});
    assertEquals(Math.exp(-3), episode.advance(ZERO_INPUT, 1, RECORDING).end().state()[0], 1e-10);
  }

  @Test
  void appliesContinuousFeedback() {
    Interval interval =
        startEpisode("u", 1).advance((_, x, _, u, _) -> u[0] = -2 * x[0], 1, RECORDING);
    assertEquals(Math.exp(-2), interval.end().state()[0], 1e-10);
  }
}
