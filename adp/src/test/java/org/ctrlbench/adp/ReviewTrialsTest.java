package org.ctrlbench.adp;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.ctrlbench.adp.algorithm.GramConditionNumbers;
import org.ctrlbench.adp.learn.AdpDiagnostics;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.LearningOutcome;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.RunRecord;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/// Compares single trials of the published algorithms with an independent implementation.
class ReviewTrialsTest {
  @TestFactory
  Stream<DynamicTest> matchesIndependentValuesOfEachTrial() {
    return ReviewPaperFixtures.REFERENCE
        .get("trials")
        .valueStream()
        .map(row -> DynamicTest.dynamicTest(row.get("id").asString(), () -> checkTrial(row)));
  }

  @Test
  void reproducesSpiWeightsAt35SecondsAndLaterDivergence() {
    Request request = ReviewPaperFixtures.createRequest("SPI", 3);
    LearningOutcome shortOutcome =
        AdpTestTasks.runLearner(ReviewPaperFixtures.VRABIE, request.withSetting("data.seconds=35"));
    double[] expected =
        ReviewPaperFixtures.readNumbers(
            ReviewPaperFixtures.REFERENCE.at("/published/eval3_spi_actor_at_35s/w"));
    assertArrayEquals(expected, AdpTestTasks.getDiagnostics(shortOutcome).actorWeights(), 1e-3);

    LearningOutcome fullOutcome = AdpTestTasks.runLearner(ReviewPaperFixtures.VRABIE, request);
    assertEquals(Status.DIVERGED, AdpTestTasks.getFailure(fullOutcome).getStatus());
    assertEquals(37.962, AdpTestTasks.getDiagnostics(fullOutcome).divergenceTime(), 0.01);
  }

  @Test
  void reproducesUnstablePoleOfRadpOnCart() {
    RunRecord record =
        ReviewPaperFixtures.CART.train(ReviewPaperFixtures.createRequest("RADP", 4)).record();
    assertEquals(Status.UNSTABLE, record.status());
    assertEquals(6.28, record.diagnostics().get("nominal_pole").asDouble(), 0.01);
    assertFalse(record.diagnostics().get("critic_positive_definite").asBoolean());
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4, 5, 10})
  void reproducesIrlDivergenceOnCartBeyondTwoIterations(int iterationCount) {
    Request request =
        ReviewPaperFixtures.createRequest("IRL", 4).withSetting("iterations=" + iterationCount);
    RunRecord record = ReviewPaperFixtures.CART.train(request).record();
    assertTrue(
        List.of(Status.DIVERGED, Status.UNSTABLE).contains(record.status()), record.message());
  }

  private static void checkTrial(JsonNode row) {
    int evaluation = row.get("evaluation").asInt();
    LearningOutcome outcome =
        AdpTestTasks.runLearner(
            ReviewPaperFixtures.getTrainer(evaluation), createTrialRequest(row));
    AdpDiagnostics diagnostics = AdpTestTasks.getDiagnostics(outcome);
    double conditionTolerance = row.path("condition_rel_tol").asDouble();
    if (row.has("condition_by_solve")) {
      double[] conditions =
          diagnostics.iterations().stream()
              .mapToDouble(iteration -> iteration.statistics().conditionNumber())
              .toArray();
      ReviewPaperFixtures.assertRelativelyClose(
          row.get("condition_by_solve"), conditionTolerance, conditions);
    }
    if (row.has("condition_K_phi_K_sigma")) {
      GramConditionNumbers conditionNumbers = diagnostics.gramConditions();
      ReviewPaperFixtures.assertRelativelyClose(
          row.get("condition_K_phi_K_sigma"),
          conditionTolerance,
          conditionNumbers.phi(),
          conditionNumbers.sigma());
    }
    if (row.has("diverges")) {
      assertEquals(Status.DIVERGED, AdpTestTasks.getFailure(outcome).getStatus());
      assertEquals(
          row.get("s_when_norm_c_reaches_1e6").asDouble(),
          diagnostics.divergenceTime(),
          row.get("s_abs_tol").asDouble());
      return;
    }
    Map.of(
            "c",
            diagnostics.criticWeights(),
            "w",
            diagnostics.actorWeights(),
            "v",
            diagnostics.driftWeights())
        .forEach((key, weights) -> {
          if (row.has(key)) {
            assertArrayEquals(
                ReviewPaperFixtures.readNumbers(row.get(key)),
                weights,
                row.get("weights_abs_tol").asDouble(),
                key);
          }
        });
    Policy policy = outcome.getLearnedOrThrow().policy();
    ReviewPaperFixtures.assertRelativelyClose(
        row.get(evaluation == 4 ? "costs_P1_to_P4" : "score_mean_worst"),
        row.get("cost_rel_tol").asDouble(),
        evaluation == 4
            ? ReviewPaperFixtures.computeCosts(ReviewPaperFixtures.CART, policy)
            : ReviewPaperFixtures.computeMeanAndMaxCostRatio(policy));
  }

  private static Request createTrialRequest(JsonNode row) {
    Request request =
        ReviewPaperFixtures.createRequest(
            row.get("method").asString(), row.get("evaluation").asInt());
    for (Map.Entry<String, JsonNode> setting : row.get("settings").properties()) {
      JsonNode value = setting.getValue();
      request =
          switch (setting.getKey()) {
            case "probe" -> ReviewPaperFixtures.applyProbe(request, value.asString());
            case "solves" -> request.withSetting("iterations=" + value);
            case "t_f" -> request.withSetting("data.seconds=" + value);
            case "Psi" -> request.withSetting("actor=" + value);
            case "w0" ->
                request.withSetting("first_iterate=" + (value.size() == 4 ? "lqr" : "first"));
            case "restarts" -> ReviewPaperFixtures.applyRestarts(request, value.asInt());
            case "bases" -> ReviewPaperFixtures.applyClosedBases(request);
            default -> request;
          };
    }
    return request;
  }
}
