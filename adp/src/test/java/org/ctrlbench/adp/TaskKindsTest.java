package org.ctrlbench.adp;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Collections;
import java.util.List;
import org.ctrlbench.adp.data.AdpLearningError;
import org.ctrlbench.adp.settings.AdpSettingError;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Cross terms, stiffness, redundant inputs and the limits of size and of the solver.
class TaskKindsTest {
  private static final String CROSS_TERM_TASK =
      """
      parameters = { a = 1.0, b = 1.0 }
      states = { x1.range = 1, x2.range = 2, x3.range = 1 }
      inputs = { u1 = {}, u2 = {} }
      dynamics.x1 = "-x1 + 2 * x2 + u1"
      dynamics.x2 = "0.5 * a * x2 + x3 + 0.5 * b * u2"
      dynamics.x3 = "-a * x1 - 2 * x3 + u1 + u2"
      cost = { Q = [2, 2, 3], R = [[2, 0.7], [0.7, 1]], N = [[0.6, -0.2], [0.3, 0.5], [-0.8, 0.1]] }
      """;

  /// From SciPy's solve_continuous_are with s = N, for a = 1.4 and b = 0.7.
  private static final double[][] CROSS_TERM_GAIN = {
    {0.759517661, -0.409984178, -0.561453962}, {-0.523407641, 3.692231003, 1.581542661}
  };

  @AdpMethodTest
  void recoversGainWithCrossTerm(String method) {
    assertCrossTermGain(CROSS_TERM_TASK, Request.of(method));
  }

  @ParameterizedTest
  @ValueSource(strings = {"radp", "ctvi"})
  void recoversGainWithCrossTermAndPaperPreset(String method) {
    String paperSettings =
        """
        [paper.%s]
        first.detune = 10
        data = { seconds = 10, intervals = 50, probe = ["ms(1)", "sin(3 * t) + cos(1.3 * t)"] }
        """
            .formatted(method);
    Request request = Request.of(method).withPreset(Preset.PAPER);
    assertCrossTermGain(
        CROSS_TERM_TASK + paperSettings,
        method.equals("radp") ? request.withSetting("first_iterate=first") : request);
  }

  @AdpMethodTest
  void recoversGainOfStiffPlant(String method) {
    Trainer trainer =
        AdpTestTasks.createTrainer(
            """
            parameters.b = 1.0
            states = { x.range = 1, v.range = 1 }
            inputs.u = {}
            dynamics = { x = "b * v", v = "1e6 * (u - v)" }
            cost = { Q = [1, 1], R = 1 }
            """);
    // With v = u the cost rate is x² + 2u², so the mean cost is √2 / b times the mean of x².
    double meanSquare =
        trainer.getProblem().scales().initialStates().stream()
            .mapToDouble(x -> x[0] * x[0])
            .average()
            .orElseThrow();
    Request request = Request.of(method).withActual("b", 0.5);
    assertEquals(
        2 * Math.sqrt(2) * meanSquare,
        AdpTestTasks.trainModel(trainer, request).record().meanCost(),
        1e-3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"radp", "ctvi"})
  void recoversGainWithMoreActorWeightsThanCriticSamples(String method) {
    Trainer trainer = AdpTestTasks.createTrainer(createChainTask(2, 32));
    assertEquals(
        0,
        AdpTestTasks.computeGainError(
            trainer, Request.of(method).withActual("a", 2).withSetting("search.degrees=[]")),
        1e-4);
  }

  @Test
  void reportsLargeTaskAsNotApplicableBeforeAnyEpisode() {
    // 42 states are the most that any of the methods takes.
    Trainer trainer = AdpTestTasks.createTrainer(createChainTask(43, 1));
    for (String method : List.of("irl", "spi", "radp", "ctvi")) {
      Run run = trainer.train(Request.of(method));
      assertEquals(Status.NOT_APPLICABLE, run.record().status(), method);
      assertEquals(AdpSettingError.TASK_TOO_LARGE, run.failure().orElseThrow().getCode());
      assertEquals(0, run.record().counts().episodeCount());
    }
  }

  @Test
  void reportsStepLimitOfSolverAsFailed() {
    // An interval of 1000 s under a probe at 17 rad/s needs more than the 100 steps of 2000
    // restarts.
    Request request =
        Request.of("radp")
            .withSetting("data.source=restarts")
            .withSetting("data.restarts=2000")
            .withSetting("data.intervals=1")
            .withSetting("data.seconds=1000")
            .withSetting("data.probe=ms(0.1)");
    LearningFailure failure =
        AdpTestTasks.getFailure(
            AdpTestTasks.runLearner(AdpTestTasks.createTrainer(AdpTestTasks.INTEGRATOR), request));
    assertEquals(Status.FAILED, failure.getStatus());
    assertEquals(AdpLearningError.SOLVER_LIMIT, failure.getCode());
  }

  private static void assertCrossTermGain(String taskText, Request request) {
    double[][] gain =
        AdpTestTasks.trainModel(
                AdpTestTasks.createTrainer(taskText),
                request.withActual("a", 1.4).withActual("b", 0.7))
            .record()
            .gain();
    assertArrayEquals(CROSS_TERM_GAIN[0], gain[0], 1e-4);
    assertArrayEquals(CROSS_TERM_GAIN[1], gain[1], 1e-4);
  }

  /// Returns a chain of first-order lags, whose inputs act on the states in turn.
  private static String createChainTask(int stateCount, int inputCount) {
    var text =
        new StringBuilder(
            "parameters.a = 1.0\ncost = { Q = %s, R = %s }\n"
                .formatted(Collections.nCopies(stateCount, 1), Collections.nCopies(inputCount, 1)));
    for (int i = 0; i < stateCount; i++) {
      var derivative = new StringBuilder("-a * x%s".formatted(i));
      if (i > 0) {
        derivative.append(" + 0.5 * x%s".formatted(i - 1));
      }
      for (int j = i; j < inputCount; j += stateCount) {
        derivative.append(" + %s * u%s".formatted(1.0 / (1 + j), j));
      }
      text.append("states.x%s.range = 1\ndynamics.x%s = \"%s\"\n".formatted(i, i, derivative));
    }
    for (int j = 0; j < inputCount; j++) {
      text.append("inputs.u%s = {}\n".formatted(j));
    }
    return text.toString();
  }
}
