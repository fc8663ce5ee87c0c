package org.ctrlbench.adp;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.stream.Stream;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.LearningOutcome;
import org.ctrlbench.models.run.Request;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;

/// Compares remedies that are settings of the published algorithms with an independent
/// implementation.
class ReviewRemediesTest {
  @TestFactory
  Stream<DynamicTest> matchesIndependentCostOfEachRemedy() {
    return ReviewPaperFixtures.REFERENCE
        .get("remedies")
        .valueStream()
        .map(row ->
            DynamicTest.dynamicTest(
                row.get("method") + " " + row.get("settings"), () -> checkRemedy(row)));
  }

  private static void checkRemedy(JsonNode row) {
    int evaluation = row.get("evaluation").asInt();
    Request request =
        applyRemedy(
            ReviewPaperFixtures.createRequest(row.get("method").asString(), evaluation),
            row.get("settings").asString());
    LearningOutcome outcome =
        AdpTestTasks.runLearner(ReviewPaperFixtures.getTrainer(evaluation), request);
    Policy policy = outcome.getLearnedOrThrow().policy();
    double[] actual =
        evaluation == 4
            ? ReviewPaperFixtures.computeCosts(ReviewPaperFixtures.CART, policy)
            : ReviewPaperFixtures.computeMeanAndMaxCostRatio(policy);
    JsonNode expected = row.get(evaluation == 4 ? "cost_over_lqr_P1_to_P4" : "score_mean_worst");
    for (int k = 0; k < actual.length; k++) {
      double ratio =
          actual[k]
              / (evaluation == 4
                  ? ReviewPaperFixtures.REFERENCE.get("cost_lqr").get(k).asDouble()
                  : 1);
      assertTrue(ratio <= 1.005 * expected.get(k).asDouble(), ratio + " exceeds " + expected);
    }
  }

  /// Applies each comma-separated phrase of `description` to `request`.
  private static Request applyRemedy(Request request, String description) {
    for (String phrase : description.split(", ", -1)) {
      request =
          switch (phrase) {
            case "32 restarts" -> ReviewPaperFixtures.applyRestarts(request, 32);
            case "32 restarts cycled for 1000 episodes" ->
                ReviewPaperFixtures.applyRestarts(request, 32).withSetting("iterations=1000");
            case "16 restarts in the box scaled by 0.3" ->
                ReviewPaperFixtures.applyRestarts(request, 16)
                    .withSetting("data.box=[0.3, 0.3, 0.09, 0.3]");
            case "replay on 128 points" ->
                ReviewPaperFixtures.applyRestarts(request, 128).withSetting("replay=true");
            case "no probe" -> request.withSetting("data.probe=[]");
            case "ms(1)" -> ReviewPaperFixtures.applyProbe(request, phrase);
            case "l = 100" -> request.withSetting("data.intervals=100");
            case "admissible start" -> request.withSetting("first_iterate=first");
            case "closed bases" -> ReviewPaperFixtures.applyClosedBases(request);
            case "x2^4 added to Phi" ->
                request.withSetting(
                    "critic=[" + ReviewPaperFixtures.INCOMPLETE_CRITIC_TERMS + ", 'x2^4']");
            case "quartic" -> request.withSetting("critic=M(2, 4)");
            case "c(0) = critic of the first policy" -> request.withSetting("flow_start=first");
            case "detuned first policy" -> request.withSetting("first.detune=10");
            default -> request;
          };
    }
    return request;
  }
}
