package org.ctrlbench.adp;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.basis.Basis;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import tools.jackson.databind.JsonNode;

/// The four evaluations of the review by Wallace and Si (2023), as requests and reference values.
final class ReviewPaperFixtures {
  static final Trainer VRABIE = new Trainer(Tasks.load("vrabie"));
  static final Trainer CART = new Trainer(Tasks.load("cart-pendulum"));
  static final JsonNode REFERENCE = readReferenceValues();

  /// The critic basis of evaluation 3, which lacks the term x2^4 of the optimal value.
  static final String INCOMPLETE_CRITIC_TERMS =
      "'x1^2', 'x2^2', 'x1*x2', 'x1^4', 'x1^3*x2', 'x1^2*x2^2', 'x1*x2^3'";

  private ReviewPaperFixtures() {}

  static Trainer getTrainer(int evaluation) {
    return evaluation == 4 ? CART : VRABIE;
  }

  /// Returns the published settings of `evaluation`, for a method name such as `CT-VI`.
  static Request createRequest(String publishedName, int evaluation) {
    String method = publishedName.replace("-", "").replaceFirst(",.*", "").toLowerCase(Locale.ROOT);
    Request request = Request.of(method).withPreset(Preset.PAPER).withThreadCount(1);
    if (evaluation == 2) {
      return request.withSetting("critic=['x1^2', 'x2^2', 'x2^4', 'x1*x2']");
    }
    if (evaluation == 3) {
      request =
          applySettings(request, "critic=[" + INCOMPLETE_CRITIC_TERMS + "]", "first.critic=5*x2^2");
      return List.of("irl", "radp").contains(method)
          ? request.withSetting("iterations=15")
          : request;
    }
    return request;
  }

  static Request applySettings(Request request, String... settings) {
    for (String setting : settings) {
      request = request.withSetting(setting);
    }
    return request;
  }

  /// Sets the probe, given as the review's name for it or as an expression.
  static Request applyProbe(Request request, String name) {
    String probe =
        switch (name) {
          case "e1" -> "5*cos(t)";
          case "e2" -> "10*cos(t)";
          case "e3" -> "20*cos(t)";
          case "e1p" -> "5*cos(t) + 0.25*cos(0.1*t)";
          case "e3p" -> "20*cos(t) + cos(0.1*t)";
          default -> name;
        };
    return request.withSetting("data.probe=" + probe);
  }

  /// Replaces the single episode by episodes of 0.5 s from Halton points.
  static Request applyRestarts(Request request, int restartCount) {
    Request restarted =
        applySettings(
            request,
            "data.source=restarts",
            "data.restarts=" + restartCount,
            "data.seconds=0.5",
            "data.intervals=5");
    return request.method().equals("ctvi") ? restarted : restarted.withSetting("iterations=10");
  }

  /// Sets bases that span the Hamiltonian of every quartic critic on `vrabie`.
  static Request applyClosedBases(Request request) {
    String sineTerms =
        Basis.parse(List.of("M(2, 4, 6)"), List.of("x1", "x2")).getTerms().stream()
            .filter(term -> term.contains("x2"))
            .map(term -> "'sin(x1)^2*" + term + "'")
            .collect(Collectors.joining(", "));
    return applySettings(
        request, "actor=sin(x1)*M(1, 3)", "drift=['M(2, 4, 6)', " + sineTerms + "]");
  }

  /// Returns the cost from each of the task's initial states, or NaN where the state does not
  /// settle.
  static double[] computeCosts(Trainer trainer, Policy policy) {
    return trainer.evaluator(Map.of(), 1).score(policy).episodes().stream()
        .mapToDouble(episode -> episode.settled() ? episode.cost() : Double.NaN)
        .toArray();
  }

  /// Returns the mean and the maximum of cost / optimum over the initial states of `vrabie`.
  static double[] computeMeanAndMaxCostRatio(Policy policy) {
    double[] ratios = computeCosts(VRABIE, policy);
    List<double[]> initialStates = VRABIE.getTask().initialStates();
    Arrays.setAll(
        ratios,
        k ->
            ratios[k]
                / VRABIE
                    .getTask()
                    .computeOptimalCost(initialStates.get(k), Map.of())
                    .orElseThrow());
    DoubleSummaryStatistics statistics = Arrays.stream(ratios).summaryStatistics();
    return new double[] {statistics.getAverage(), statistics.getMax()};
  }

  /// Reads a number or an array of numbers, with NaN for null.
  static double[] readNumbers(JsonNode node) {
    return (node.isArray() ? node.valueStream() : Stream.of(node))
        .mapToDouble(entry -> entry.isNull() ? Double.NaN : entry.asDouble())
        .toArray();
  }

  static void assertRelativelyClose(JsonNode expected, double tolerance, double... actual) {
    double[] expectedValues = readNumbers(expected);
    assertEquals(expectedValues.length, actual.length);
    for (int k = 0; k < actual.length; k++) {
      double maxError =
          Double.isNaN(expectedValues[k]) ? 0 : tolerance * Math.abs(expectedValues[k]);
      assertEquals(expectedValues[k], actual[k], maxError, "entry " + k + " of " + expected);
    }
  }

  private static JsonNode readReferenceValues() {
    try (InputStream input = ReviewPaperFixtures.class.getResourceAsStream("review.json")) {
      return Json.MAPPER.readTree(input);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
