package org.ctrlbench.adp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.adp.learn.AdpDiagnostics;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.LearningOutcome;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.numerics.concurrent.ParallelExecutor;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;

/// Compares the sweeps over 80 initial states with an independent implementation and the review's
/// tables.
class ReviewSweepsTest {
  private static final double[] EXACT_WEIGHTS = {0.5, 1, 1, 0};

  @TestFactory
  Stream<DynamicTest> matchesIndependentValuesOfEachSweep() {
    return ReviewPaperFixtures.REFERENCE
        .get("sweeps")
        .valueStream()
        .filter(row -> Boolean.getBoolean("long") || isInDefaultSuite(row))
        .map(row ->
            DynamicTest.dynamicTest(
                row.get("evaluation") + " " + row.get("method") + " " + row.get("probe"),
                () -> checkSweep(row)));
  }

  /// A sweep of SPI takes ten times as long as any other, so only two of its seven run by default.
  private static boolean isInDefaultSuite(JsonNode row) {
    return !row.get("method").asString().equals("SPI")
        || row.get("evaluation").asInt() == 3
        || row.get("probe").asString().equals("e3p");
  }

  private static void checkSweep(JsonNode row) {
    List<AdpDiagnostics> trials = runSweep(row);
    List<AdpDiagnostics> completedTrials =
        trials.stream().filter(trial -> trial.divergenceTime() == null).toList();
    assertEquals(
        row.get("diverged").asInt(),
        trials.size() - completedTrials.size(),
        row.path("diverged_abs_tol").asDouble());
    double tolerance = row.path("rel_tol").asDouble();
    if (row.path("mean_condition").isArray()) {
      ReviewPaperFixtures.assertRelativelyClose(
          row.get("mean_condition"),
          tolerance,
          computeMean(trials.stream().mapToDouble(trial -> trial.gramConditions().phi()).toArray()),
          computeMean(
              trials.stream().mapToDouble(trial -> trial.gramConditions().sigma()).toArray()));
    } else if (row.has("mean_condition")) {
      ReviewPaperFixtures.assertRelativelyClose(
          row.get("mean_condition"),
          tolerance,
          computeMean(
              trials.stream()
                  .mapToDouble(trial -> trial.statistics().conditionNumber())
                  .toArray()));
    }
    if (row.get("evaluation").asInt() == 3) {
      checkWeights(row, completedTrials);
    } else {
      checkErrors(
          row,
          completedTrials.stream().mapToDouble(ReviewSweepsTest::computeWeightError).toArray());
    }
  }

  private static void checkErrors(JsonNode row, double[] errors) {
    double maxError = Arrays.stream(errors).max().orElse(0);
    Map.of(
            "error_mean",
            computeMean(errors),
            "error_max",
            maxError,
            "error_std",
            computeStandardDeviation(errors))
        .forEach((key, actual) -> {
          if (row.has(key)) {
            ReviewPaperFixtures.assertRelativelyClose(
                row.get(key), row.get("rel_tol").asDouble(), actual);
          }
          if (row.has(key + "_below")) {
            assertTrue(actual < row.get(key + "_below").asDouble(), key + " is " + actual);
          }
        });
    JsonNode table =
        ReviewPaperFixtures.REFERENCE.at(
            "/published/eval" + row.get("evaluation") + "_critic_error");
    String method = row.get("method").asString();
    if (table.get("probe").equals(row.get("probe")) && table.has(method)) {
      ReviewPaperFixtures.assertRelativelyClose(
          table.get(method).at("/mean/0"), method.equals("RADP") ? 0.01 : 0.1, computeMean(errors));
    }
  }

  private static void checkWeights(JsonNode row, List<AdpDiagnostics> trials) {
    JsonNode published =
        ReviewPaperFixtures.REFERENCE.at(
            "/published/eval3_critic_weights/" + row.get("method").asString());
    for (int k = 0; k < row.path("mean_weights").size(); k++) {
      int termIndex = k;
      double[] weights =
          trials.stream().mapToDouble(trial -> trial.criticWeights()[termIndex]).toArray();
      double tolerance = row.get("weights_abs_tol").asDouble();
      assertEquals(row.get("mean_weights").get(k).asDouble(), computeMean(weights), tolerance);
      assertEquals(
          row.get("std_weights").get(k).asDouble(), computeStandardDeviation(weights), tolerance);
      assertEquals(published.get("mean").get(k).asDouble(), computeMean(weights), 0.01);
      assertEquals(published.get("std").get(k).asDouble(), computeStandardDeviation(weights), 0.01);
    }
  }

  private static List<AdpDiagnostics> runSweep(JsonNode row) {
    String method = row.get("method").asString();
    Request baseRequest = ReviewPaperFixtures.createRequest(method, row.get("evaluation").asInt());
    Request excitedRequest =
        row.get("probe").isNull()
            ? baseRequest
            : ReviewPaperFixtures.applyProbe(baseRequest, row.get("probe").asString());
    Request request =
        method.contains("admissible")
            ? excitedRequest.withSetting("first_iterate=first")
            : excitedRequest;
    List<double[]> initialStates = ReviewPaperFixtures.VRABIE.getTask().initialStates();
    return ParallelExecutor.mapIndices(
        2,
        initialStates.size(),
        k -> {
          LearningOutcome outcome =
              AdpTestTasks.runLearner(
                  ReviewPaperFixtures.VRABIE, request.withInitialState(initialStates.get(k)));
          if (outcome instanceof LearningOutcome.Failed(LearningFailure failure)) {
            assertEquals(Status.DIVERGED, failure.getStatus(), failure.getMessage());
          }
          return AdpTestTasks.getDiagnostics(outcome);
        });
  }

  private static double computeWeightError(AdpDiagnostics trial) {
    double[] c = trial.criticWeights();
    return Math.sqrt(
        IntStream.range(0, c.length).mapToDouble(k -> Math.pow(c[k] - EXACT_WEIGHTS[k], 2)).sum());
  }

  private static double computeMean(double[] values) {
    return Arrays.stream(values).average().orElse(0);
  }

  private static double computeStandardDeviation(double[] values) {
    double mean = computeMean(values);
    return Math.sqrt(
        Arrays.stream(values).map(value -> Math.pow(value - mean, 2)).sum() / (values.length - 1));
  }
}
