package org.ctrlbench.adp.data;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.SplittableRandom;
import org.ctrlbench.adp.AdpTestTasks;
import org.ctrlbench.envs.log.EpisodeLogger;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Recording;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeclaredActuatorTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "input_delay = 0.25",
        "measurement_delay = 0.13",
        "actuator_time_constant = 0.2",
        "input_delay = 0.07, measurement_delay = 0.1, actuator_time_constant = 0.05, input_gain = 0.6"
      })
  void reconstructsInputOfSimulatedIntegrator(String keys) {
    PlantContext plant =
        AdpTestTasks.createPlant(
            AdpTestTasks.INTEGRATOR + "scenario = { sample_time = 0.1, %s }".formatted(keys));
    var random = new SplittableRandom(0);
    var logger = new EpisodeLogger("episode", plant.getFrame());
    logger.addInterval(
        plant
            .environment()
            .start(new double[1])
            .advance(
                (_, _, _, v, _) -> v[0] = random.nextGaussian(),
                3,
                Recording.endpoints(Accuracy.of(1e-10, 1e-12))));
    Log log =
        DeclaredActuator.replaceCommands(
            logger.buildLog(), plant.declaredScenario(), plant.getFrame().getTrim());
    assertEquals(31, log.getRowCount());
    // Under dx/dt = u, an increment of x is the period times the mean applied input.
    for (int row = 0; row < 30; row++) {
      assertEquals(
          log.getValue(0, row + 1) - log.getValue(0, row), 0.1 * log.getValue(1, row), 1e-7);
    }
  }
}
