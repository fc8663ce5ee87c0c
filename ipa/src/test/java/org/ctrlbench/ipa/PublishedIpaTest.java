package org.ctrlbench.ipa;

import static org.ctrlbench.ipa.IpaPaperFixtures.REFERENCE_VALUES;
import static org.ctrlbench.ipa.IpaPaperFixtures.assertClose;
import static org.ctrlbench.ipa.IpaPaperFixtures.assertEachClose;
import static org.ctrlbench.ipa.IpaPaperFixtures.flattenNumbers;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.score.StepMetrics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/// The paper preset against the authors' saved results and an independent implementation.
class PublishedIpaTest {
  private static final Request PAPER = Request.of("ipa").withPreset(Preset.PAPER);

  private static Run trainCase(Trainer trainer, JsonNode testCase) {
    return trainer.train(PAPER.withActual("nu", testCase.path("nu").asDouble()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"pendulum", "sos", "hsv"})
  void reproducesAuthorsCriticsGainsAndConditionNumbers(String name) {
    var trainer = new Trainer(Tasks.load(name));
    JsonNode reference = REFERENCE_VALUES.path(name).required("ipa_published");
    JsonNode tolerance = reference.path("tolerance");
    for (JsonNode testCase : reference.required("cases")) {
      Request request =
          PAPER
              .withActual("nu", testCase.path("nu").asDouble())
              .withInitialState(flattenNumbers(testCase.path("x0")));
      JsonNode loops = trainer.train(request).record().diagnostics().required("loops");
      for (int k = 0; k < testCase.required("loops").size(); k++) {
        JsonNode expected = testCase.path("loops").get(k);
        JsonNode lastIteration = loops.get(k).get(loops.get(k).size() - 1);
        assertClose(
            expected.required("P_final"),
            lastIteration.path("P"),
            tolerance.path("P_relative").asDouble(),
            "P");
        assertClose(
            expected.required("K_final"),
            lastIteration.path("K"),
            tolerance.path("K_relative").asDouble(),
            "K");
        assertEachClose(
            expected.required("condition_by_iteration"),
            loops.get(k).findValues("condition"),
            tolerance.path("condition_relative").asDouble(),
            "condition");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"pendulum", "sos", "hsv"})
  void matchesCostsOfIndependentEvaluator(String name) {
    var trainer = new Trainer(Tasks.load(name));
    for (JsonNode testCase :
        REFERENCE_VALUES.path(name).path("mean_cost_11x11").required("cases")) {
      assertClose(
          testCase.required("ipa_published"),
          trainCase(trainer, testCase).record().meanCost(),
          1e-3,
          "grid");
    }
    for (JsonNode testCase :
        REFERENCE_VALUES.path(name).path("cost_from_start").required("cases")) {
      Model model = trainCase(trainer, testCase).model().orElseThrow();
      Double cost =
          trainer
              .evaluator(model.record().actual(), 1)
              .score(model.policy(), List.<double[]>of(flattenNumbers(testCase.path("x0"))))
              .meanCost();
      assertClose(testCase.required("ipa_published"), cost, 1e-3, "single initial state");
    }
  }

  @Test
  void matchesIndependentHsvStepMetrics() {
    var trainer = new Trainer(Tasks.load("hsv"));
    double[] trim = trainer.getTask().frame().getTrim().x();
    double[] times = IntStream.rangeClosed(0, 2000).mapToDouble(k -> k / 40.0).toArray();
    int comparedCount = 0;
    for (JsonNode step : REFERENCE_VALUES.path("hsv").path("step_response").required("cases")) {
      if (step.path("controller").asString().equals("ipa_published")) {
        int outputIndex = step.path("output").asString().equals("V") ? 0 : 1;
        Policy policy = trainCase(trainer, step).model().orElseThrow().policy();
        double[] y =
            trainer
                .evaluator(Map.of("nu", step.path("nu").asDouble()), 1)
                .simulateTrajectories(
                    policy,
                    List.<double[]>of(trim),
                    new double[] {1 - outputIndex, outputIndex},
                    times)
                .getFirst()
                .states()
                .stream()
                .mapToDouble(x -> x[outputIndex])
                .toArray();
        StepMetrics metrics =
            StepMetrics.of(
                times, y, trim[outputIndex] + (outputIndex == 0 ? 100 : Math.toRadians(1)));
        assertEquals(step.path("rise90").asDouble(), metrics.timeTo90Percent(), 0.03);
        assertEquals(step.path("settle10").asDouble(), metrics.settlingTime10Percent(), 0.03);
        assertEquals(step.path("overshoot_pct").asDouble(), metrics.overshootPercent(), 0.05);
        if (step.path("settle1").isNull()) {
          assertNull(metrics.settlingTime1Percent());
        } else {
          assertEquals(step.path("settle1").asDouble(), metrics.settlingTime1Percent(), 0.03);
        }
        comparedCount++;
      }
    }
    assertEquals(4, comparedCount);
  }

  @Test
  void recordsPublishedCountsAndPrivilegedKnowledge() {
    RunRecord record = new Trainer(Tasks.load("hsv")).train(PAPER).record();
    assertEquals(
        List.of(30L, 1L, 10L),
        List.of(
            record.counts().sampleCount(),
            record.counts().episodeCount(),
            (long) record.counts().iterationCount()));
    assertEquals(90, record.counts().plant().seconds());
    assertEquals(Knowledge.ACTUAL_PLANT, record.knowledge());
    record
        .diagnostics()
        .findValues("residual")
        .forEach(residual -> assertTrue(residual.asDouble() < 1e-7));
  }

  @Test
  void reportsUnstablePolicyForShortPendulum() {
    assertEquals(
        Status.UNSTABLE,
        new Trainer(Tasks.load("pendulum")).train(PAPER.withActual("nu", 0.65)).record().status());
  }

  @Test
  void rejectsNonStabilizingInitialGain() {
    var trainer = new Trainer(Tasks.load("sos"));
    Request request = PAPER.withSetting("first_gain=[[0, 0]]");
    BadInputException error = assertThrows(BadInputException.class, () -> trainer.train(request));
    assertEquals(IpaError.INITIAL_GAIN_UNSTABLE, error.getCode());
  }

  @Test
  void reportsDivergedEpisode() {
    // Nominal LQR has K = 1 + √2, so the actual closed loop has its pole at a − K > 0.
    Task task =
        Tasks.parseTask(
            "scalar",
            """
            parameters.a = 1
            states.x.range = 1
            inputs.u = {}
            dynamics.x = "a * x + u"
            cost = { Q = 1, R = 1 }
            paper.ipa = { intervals = 10 }
            """);
    Run run = new Trainer(task).train(PAPER.withActual("a", 5).withInitialState(0.1));
    assertEquals(Status.DIVERGED, run.record().status());
    assertEquals(IpaError.EPISODE_DIVERGED, run.failure().orElseThrow().getCode());
  }

  @Test
  void reportsRankAndUnexcitedStates() {
    var trainer =
        new Trainer(
            Tasks.parseTask(
                "decoupled",
                """
                states = { x1.range = 1, x2.range = 1 }
                inputs.u = {}
                dynamics = { A = [[-1, 0], [0, -2]], B = [0, 0] }
                cost = { Q = [1, 1], R = 1 }
                paper.ipa = { intervals = 10, interval_seconds = 0.1 }
                """));
    Run run = trainer.train(PAPER.withInitialState(1, 0));
    assertEquals(Status.INSUFFICIENT_DATA, run.record().status());
    LearningFailure failure = run.failure().orElseThrow();
    assertEquals(IpaError.STATES_NOT_EXCITED, failure.getCode());
    assertEquals(1, failure.getField("rank"));
    assertEquals(3, failure.getField("weightCount"));
    assertEquals(List.of("x2"), failure.getField("constantStates"));
    // With B = 0, P solves AᵀP + PA + I = 0.
    assertClose(
        new double[] {0.5, 0, 0, 0.25},
        trainer.train(PAPER.withInitialState(1, 1)).record().diagnostics().findValue("P"),
        1e-6,
        "P");
  }
}
