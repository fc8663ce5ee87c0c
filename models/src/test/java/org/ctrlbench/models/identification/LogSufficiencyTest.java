package org.ctrlbench.models.identification;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.logged.LogAnalysis;
import org.ctrlbench.models.logged.LogSettings;
import org.ctrlbench.models.logged.LogValidationError;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.problem.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests which logs of a motor with a fast current determine its controller.
class LogSufficiencyTest {
  private static final Task MOTOR =
      Tasks.parseTask(
          "motor",
          """
          parameters = { a = 4, b = 10, r = 2 }
          states = { w = { range = 3 }, i = { range = 1 } }
          inputs = { u = {} }
          dynamics = { w = "a * w + b * i", i = "200 * (u - r * i - 0.5 * w)" }
          cost = { Q = [1, 0], R = 1 }
          """);

  @ParameterizedTest
  @ValueSource(doubles = {0.001, 5})
  void acceptsLogWhoseFastStateShowsNothingOfItsOwn(double currentNoise) {
    SimulatedRig rig = createRig();
    rig.noise[0] = 0.005;
    rig.noise[1] = currentNoise;
    LogAnalysis analysis = analyzeLog(rig);
    var accepted =
        assertInstanceOf(
            LogAnalysis.Accepted.class,
            analysis,
            () -> ((LogAnalysis.Rejected) analysis).failure().getMessage());
    assertEquals(4.5, accepted.plant().summary().getParameterValues()[0], 0.15);
  }

  @Test
  void rejectsEpisodeThatAllowsOtherControllers() {
    SimulatedRig rig = createRig();
    rig.probeAmplitude = 0.01;
    rig.rowCount = 150;
    rig.noise[0] = 0.3;
    rig.noise[1] = 3;
    List<Log> episodes = List.of(rig.recordLog(0));
    LearningFailure failure =
        assertThrows(
            LearningFailure.class, () -> LogAnalysis.analyzeEpisodes(Problem.of(MOTOR), episodes));
    assertTrue(
        Set.of(
                LogValidationError.COSTLY_ON_PLAUSIBLE_MODEL,
                LogValidationError.UNSTABLE_ON_PLAUSIBLE_MODEL)
            .contains(failure.getCode()),
        failure::getMessage);
    assertTrue(
        (Double) failure.getField("maxFrequency") > 2 * (Double) failure.getField("minFrequency"));
  }

  private static SimulatedRig createRig() {
    var rig = new SimulatedRig(MOTOR.createActualModel(Map.of("a", 4.5, "b", 12.0)), 1, 0);
    rig.substepCount = 16;
    return rig;
  }

  private static LogAnalysis analyzeLog(SimulatedRig rig) {
    return LogAnalysis.of(Problem.of(MOTOR), List.of(rig.recordLog(0)), LogSettings.DEFAULT);
  }
}
