package org.ctrlbench.adp;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Map;
import org.ctrlbench.adp.data.AdpLearningError;
import org.ctrlbench.adp.settings.AdpSettingError;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.LearningOutcome;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Tests the errors for invalid settings, and the status and cause of failed runs.
class AdpFailureTest {
  private static final Trainer DECOUPLED_TRAINER =
      AdpTestTasks.createTrainer(
          """
          states = { x1.range = 1, x2.range = 1 }
          inputs.u = {}
          dynamics = { x1 = "-x1", x2 = "-2 * x2 + 0 * u" }
          cost = { Q = [1, 1], R = 1 }
          [paper.irl]
          iterations = 1
          data = { seconds = 1, intervals = 10 }
          """);

  private static final Request PAPER_IRL = Request.of("irl").withPreset(Preset.PAPER);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          irl  | critic=cos(x1)                | BASIS_NONZERO_AT_TRIM
          irl  | critic=['M(2)', 'x1^2']       | DUPLICATE_BASIS_TERM
          irl  | critic=[]                     | EMPTY_BASIS
          irl  | data.probe=cos(t)             | PROBE_NOT_SUPPORTED
          irl  | data.source=run               | CALIBRATION_REQUIRES_RESETS
          irl  | first.critic=sqrt(x1)         | NON_FINITE_FUNCTION
          spi  | replay=false                  | TUNING_REQUIRES_LONG_EPISODES
          spi  | replay=false; data.source=restarts | TUNING_REQUIRES_GREEDY_POLICY
          spi  | calibrate=false; data.source=run   | REPLAY_REQUIRES_RESETS
          radp | actor=[]                      | EMPTY_BASIS
          radp | critic=M(2, 20)               | REGRESSION_TOO_LARGE
          ctvi | implicit=false                | EXPLICIT_FLOW_REQUIRES_LONG_EPISODES
          """)
  void rejectsInconsistentSettings(String method, String settings, AdpSettingError expectedCode) {
    assertEquals(expectedCode, trainForError(method, settings).getCode());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          irl  | critic=M(30)              | critic
          irl  | critic=x9^2               | critic
          irl  | critic=cos(x1)            | critic
          irl  | first.critic=sqrt(x1)     | first.critic
          spi  | search.degrees=[6, 4]     | search.degrees[2]
          radp | actor=[]                  | actor
          radp | first.policy=['x1', 'x2'] | first.policy
          radp | data.probe=cos(x1)        | data.probe
          radp | data.start=[1]            | data.start
          ctvi | search.judging_episodes=9 | search.judging_episodes
          ctvi | iterations=0              | iterations
          """)
  void namesKeyOfInvalidSetting(String method, String settings, String expectedKey) {
    BadInputException error = trainForError(method, settings);
    assertEquals(expectedKey, error.getFields().getOrDefault("key", error.findKey().orElse("")));
  }

  @Test
  void rejectsPublishedFlowWithInputLimits() {
    Trainer trainer =
        AdpTestTasks.createTrainer(AdpTestTasks.INTEGRATOR.replace("u = {}", "u.limit = 2"));
    Request request =
        Request.of("ctvi").withSetting("implicit=false").withSetting("data.source=run");
    assertEquals(
        AdpSettingError.EXPLICIT_FLOW_WITH_INPUT_LIMITS,
        assertThrows(BadInputException.class, () -> trainer.train(request)).getCode());
  }

  @Test
  void reportsUndeterminedWeightsOfConstantState() {
    Run run = DECOUPLED_TRAINER.train(PAPER_IRL.withInitialState(1, 0));
    LearningFailure failure = run.failure().orElseThrow();
    assertEquals(Status.INSUFFICIENT_DATA, run.record().status());
    assertEquals(AdpLearningError.RANK_DEFICIENT, failure.getCode());
    assertEquals(
        Map.of("rank", 1, "weightCount", 3, "terms", "x1*x2, x2^2"), failure.getDetail().fields());
    assertEquals(1, run.record().diagnostics().at("/fit/rank").asInt());
  }

  @Test
  void solvesLyapunovEquationWhenBothStatesMove() {
    // −2 p₁ + 1 = 0 and −4 p₂ + 1 = 0.
    LearningOutcome outcome =
        AdpTestTasks.runLearner(DECOUPLED_TRAINER, PAPER_IRL.withInitialState(1, 1));
    assertArrayEquals(
        new double[] {0.5, 0, 0.25}, AdpTestTasks.getDiagnostics(outcome).criticWeights(), 1e-8);
  }

  @AdpMethodTest
  void reportsFailureOnUnstabilizablePlant(String method) {
    Trainer trainer =
        AdpTestTasks.createTrainer(
            """
            parameters.b = 1.0
            states.x.range = 1
            inputs.u = {}
            dynamics.x = "x + b * u"
            cost = { Q = 1, R = 1 }
            """);
    Run run = trainer.train(Request.of(method).withActual("b", 0));
    if (run.failure().isPresent()) {
      assertEquals(Status.DIVERGED, run.record().status());
      assertEquals(AdpLearningError.NO_POSITIVE_CRITIC, run.failure().get().getCode());
    } else {
      assertEquals(Status.UNSTABLE, run.record().status());
      assertEquals(
          ErrorDetail.of(AdpLearningError.NO_POLICY_SETTLES).message(), run.record().warning());
    }
  }

  /// Trains on `cart-pendulum` with `settings`, which are separated by semicolons.
  private static BadInputException trainForError(String method, String settings) {
    Request request =
        ReviewPaperFixtures.applySettings(Request.of(method), settings.split("; "))
            .withSetting("search.points=10");
    return assertThrows(BadInputException.class, () -> ReviewPaperFixtures.CART.train(request));
  }
}
