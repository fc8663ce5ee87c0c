package org.ctrlbench.experiments.recording;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Map;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.log.InputInterpolation;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.recording.LogGenerator.LogEpisodeSpec;
import org.ctrlbench.models.estimation.OutputFeedback;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scenarios;
import org.junit.jupiter.api.Test;

class ScenarioLogTest {
  /// LQR is u = −x − √3 v.
  private static final Task TASK =
      Tasks.parseTask(
          "mass",
          """
          states = { x.range = 1, v.range = 1 }
          inputs.u = {}
          dynamics = { x = "v", v = "u" }
          cost = { Q = [1, 1], R = 1 }
          """);

  private static final Problem PROBLEM = Problem.of(TASK);

  private static LogGenerator createGenerator(double rateHz, String... scenario) {
    return new LogGenerator(
        PROBLEM,
        TASK.createPlant(Map.of()),
        TASK.frame().getTrim(),
        Scenarios.resolve(TASK, PROBLEM.scales(), ScenarioSpec.parse(scenario), Map.of()),
        rateHz,
        0,
        0);
  }

  private static Log recordLog(LogGenerator generator, Policy policy) {
    var spec = new LogEpisodeSpec(policy, new double[] {1, 0}, 30, 0, InputInterpolation.SMOOTH);
    return generator.recordEpisode(spec).log();
  }

  @Test
  void writesMeasurementsThatControllerReceived() {
    String[] scenario = {"sample_time=0.01", "measurement_noise=0.01", "input_delay=0.025"};
    Log log = recordLog(createGenerator(100, scenario), PROBLEM.createLqrPolicy());
    Log decimated = recordLog(createGenerator(25, scenario), PROBLEM.createLqrPolicy());
    assertEquals(3001, log.getRowCount());
    assertEquals(751, decimated.getRowCount());
    for (int row = 0; row < log.getRowCount(); row++) {
      double command = -log.getValue(0, row) - Math.sqrt(3) * log.getValue(1, row);
      assertEquals(command, log.getValue(2, row), 1e-9);
      assertEquals(log.getValue(0, row / 4 * 4), decimated.getValue(0, row / 4));
    }
  }

  @Test
  void omitsUnmeasuredStateAndNeedsEstimator() {
    LogGenerator generator = createGenerator(20, "sample_time=0.05", "measured=x");
    Policy lqr = PROBLEM.createLqrPolicy();
    Log log = recordLog(generator, OutputFeedback.design(PROBLEM, lqr, generator.scenario()));
    assertFalse(log.hasSignal(1));
    assertEquals(0, log.getValue(0, log.getRowCount() - 1), 1e-4);
    assertEquals(
        RecordingError.CONTROLLER_LACKS_SENSOR,
        assertThrows(BadInputException.class, () -> recordLog(generator, lqr)).getCode());
  }

  @Test
  void rejectsRowsBetweenSamples() {
    assertEquals(
        RecordingError.RATE_NOT_DIVISOR,
        assertThrows(BadInputException.class, () -> createGenerator(30, "sample_time=0.01"))
            .getCode());
  }
}
