package org.ctrlbench.adp.rollout;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Map;
import java.util.SplittableRandom;
import org.ctrlbench.adp.AdpTestTasks;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.LinearLaw;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrimEstimatorTest {
  /// The trim holds x at 0.5, which needs u = −(weight sin 0.5 + bias).
  private static final String TASK =
      """
      parameters = { weight = 1.0, bias = 0.0 }
      states.x.range = 1
      inputs.u = {}
      dynamics.x = "weight * sin(x) + bias + u"
      equilibrium.x = 0.5
      cost = { Q = 1, R = 1 }
      """;

  @ParameterizedTest
  @CsvSource({"1, 0", "2, 0", "0.5, -0.7"})
  void estimatesTrimInputOfActualPlant(double weight, double bias) {
    PlantContext plant = AdpTestTasks.createPlant(TASK, Map.of("weight", weight, "bias", bias));
    Trim trim = TrimEstimator.estimateTrim(plant).getFrame().getTrim();
    assertEquals(0.5, trim.getState(0), 1e-9);
    assertEquals(-(weight * Math.sin(0.5) + bias), trim.getInput(0), 1e-6);
  }

  @ParameterizedTest
  @CsvSource({"reset=starts, 1e-3", "sample_time=0.02, 1e-3", "measurement_noise=0.005, 5e-3"})
  void estimatesTrimInputWithinOneEpisode(String scenarioKey, double tolerance) {
    PlantContext plant =
        AdpTestTasks.createPlant(
            TASK, Map.of("weight", 1.3, "bias", -0.4), Budget.UNLIMITED, scenarioKey);
    Trim trim = estimateInClosedLoop(plant, AdpTestTasks.createScalarLaw(2.5));
    assertEquals(0.5, trim.getState(0));
    assertEquals(0.4 - 1.3 * Math.sin(0.5), trim.getInput(0), tolerance);
    assertEquals(1, plant.meter().getUsage().episodes());
  }

  @Test
  void keepsCorrectNominalTrimUnderNoise() {
    PlantContext plant =
        AdpTestTasks.createPlant(TASK, Map.of(), Budget.UNLIMITED, "measurement_noise=0.005");
    assertEquals(
        -Math.sin(0.5),
        estimateInClosedLoop(plant, AdpTestTasks.createScalarLaw(2.5)).getInput(0),
        1e-9);
  }

  @Test
  void movesFixedStateThatNoInputCanHold() {
    // At rest, z = bias whatever the input.
    PlantContext plant =
        AdpTestTasks.createPlant(
            """
            parameters.bias = 0.0
            states = { x.range = 1, z.range = 1 }
            inputs.u = {}
            dynamics = { x = "z + u", z = "bias - z" }
            cost = { Q = [1, 1], R = 1 }
            """,
            Map.of("bias", 0.2));
    Trim trim = estimateInClosedLoop(plant, new LinearLaw(new double[][] {{1, 0.5}}));
    assertEquals(0.2, trim.getState(1), 2e-3);
    assertEquals(-0.2, trim.getInput(0), 2e-3);
  }

  private static Trim estimateInClosedLoop(PlantContext plant, Law law) {
    var runner =
        new RolloutRunner(plant, new SplittableRandom(0), plant.scales().getStepSeconds(), 1e-9);
    return ClosedLoopTrimEstimator.estimateTrim(runner, law, plant.getTrimStart())
        .getPlant()
        .getFrame()
        .getTrim();
  }
}
