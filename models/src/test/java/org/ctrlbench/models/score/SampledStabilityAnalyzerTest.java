package org.ctrlbench.models.score;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Map;
import java.util.Optional;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.score.SampledStabilityAnalyzer.HiddenMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SampledStabilityAnalyzerTest {
  @Test
  void computesMarginsOnActualPlant() {
    Task task =
        Tasks.parseTask(
            "scalar",
            """
            parameters.a = 1
            states.x.range = 1
            inputs.u = {}
            dynamics.x = "a * x + u"
            cost = { Q = 1, R = 1 }
            """);
    Problem problem = Problem.of(task);
    var analyzer =
        SampledStabilityAnalyzer.of(
            problem, task.createActualModel(Map.of("a", 2.0)), problem.createLqrPolicy());
    StabilityMargins margins = analyzer.computeMargins(0).orElseThrow();
    assertEquals(2 / (1 + Math.sqrt(2)), getGainLimit(margins, 0), 1e-12);
    assertTrue(Json.toTree(margins).at("/gain/1").isNull());
    assertEquals(margins, Json.MAPPER.treeToValue(Json.toTree(margins), StabilityMargins.class));
    assertEquals(
        Optional.empty(), analyzer.computeMargins(1.001 * analyzer.findMaxStableSampleTime()));
  }

  @Test
  void advancesIntegratorByForwardEulerUnderHold() {
    // With g (3x + 2z), the characteristic polynomial in δ = (z − 1) / h is δ² + 3g δ + 2g. A pole
    // reaches z = −1 at δ = −2 / h. An exact integrator would give g = 2 / (3h).
    double h = 0.2;
    var analyzer =
        analyzeLoop(
            """
            states.x.range = 1
            inputs.u = {}
            dynamics.x = "u"
            integrators.z.of = "x"
            cost = { Q = [1, 1], R = 1 }
            """,
            new LinearLaw(new double[][] {{3, 2}}));
    StabilityMargins margins = analyzer.computeMargins(h).orElseThrow();
    assertEquals(0, getGainLimit(margins, 0));
    assertEquals(4 / (h * h) / (6 / h - 2), getGainLimit(margins, 1), 1e-9);
  }

  @Test
  void breaksLoopAtPhysicalInputs() {
    // The gain in physical inputs is diag(2, 4), so the loops are 2 / (s − 1) and 4 / s.
    var analyzer =
        analyzeLoop(
            """
            states = { x = { range = 1 }, y = { range = 1 } }
            inputs = { a = {}, b = {} }
            dynamics = { x = "x + a", y = "b" }
            design.inputs = { sum = "a + b", difference = "a - b" }
            cost = { Q = [1, 1], R = [1, 1] }
            """,
            new LinearLaw(new double[][] {{2, 4}, {2, -4}}));
    StabilityMargins margins = analyzer.computeMargins(0).orElseThrow();
    assertEquals(0.5, getGainLimit(margins, 0), 1e-12);
    assertEquals(60, requireNonNull(margins.phaseDegrees()), 1e-9);
    assertEquals(Math.PI / 8, requireNonNull(margins.delaySeconds()), 1e-12);
  }

  @ParameterizedTest
  @ValueSource(strings = {"pendulum", "sos", "cartpole"})
  void meetsGuaranteedMarginsOfLqr(String taskName) {
    Problem problem = Problem.of(Tasks.load(taskName));
    StabilityMargins margins =
        SampledStabilityAnalyzer.of(problem, problem.model(), problem.createLqrPolicy())
            .computeMargins(0)
            .orElseThrow();
    Double phase = margins.phaseDegrees();
    assertTrue(
        getGainLimit(margins, 0) <= 0.5 && (phase == null || phase >= 60), margins::toString);
    assertNull(margins.gain().getLast());
  }

  @ParameterizedTest
  @CsvSource({
    "-x + u, x - p, 0.5 * q + p, q, 0.5",
    // The poles of (−2, 3; 1, 0) are 1 and −3.
    "-x + u + 3 * p, x, -q, p, 1"
  })
  void findsGrowingHiddenMode(String x, String p, String q, String stateName, double growthRate) {
    var analyzer = analyzeHiddenStates(x, p, q);
    HiddenMode mode = analyzer.findGrowingHiddenMode(0).orElseThrow();
    assertEquals(stateName, mode.stateName());
    assertEquals(growthRate, mode.growthRate(), 1e-12);
    assertTrue(analyzer.findGrowingHiddenMode(0.1).isPresent());
    assertEquals(Optional.empty(), analyzer.computeMargins(0));
    assertEquals(0, analyzer.findMaxStableSampleTime());
  }

  @ParameterizedTest
  @CsvSource({"x, p", "q, x - p"})
  void allowsNeutralHiddenModes(String p, String q) {
    var analyzer = analyzeHiddenStates("-x + u", p, q);
    assertEquals(Optional.empty(), analyzer.findGrowingHiddenMode(0));
    assertEquals(-2, analyzer.computeContinuousAbscissa(), 1e-12);
  }

  @Test
  void allowsNeutralAltitudeOfHypersonicVehicle() {
    Problem problem = Problem.of(Tasks.load("hsv"));
    var analyzer = SampledStabilityAnalyzer.of(problem, problem.model(), problem.createLqrPolicy());
    assertTrue(analyzer.computeMargins(0).isPresent());
    assertTrue(analyzer.computeMargins(0.1).isPresent());
  }

  @Test
  void includesHiddenLagInMargins() {
    // L = (1 + 1 / (s + 1)) / (s − 0.5), so L(0) = −4. Without p it would be −2.
    var analyzer = analyzeHiddenStates("0.5 * x + u + p", "u - p", "x");
    assertEquals(0.25, getGainLimit(analyzer.computeMargins(0).orElseThrow(), 0), 1e-12);
  }

  @Test
  void doesNotCreditSlopeOfSteepFrictionToMargins() {
    // The friction's slope is 100 at the trim, and about 0.1 over the range.
    String task =
        """
        states.x.range = 1
        inputs.u = {}
        dynamics.x = "x - 0.1 * tanh(x / 0.001) + u"
        cost = { Q = 1, R = 1 }
        """;
    var analyzer = analyzeLoop(task, new LinearLaw(new double[][] {{2}}));
    assertEquals(-101, analyzer.computeContinuousAbscissa(), 1e-9);
    assertEquals(0.45, getGainLimit(analyzer.computeMargins(0).orElseThrow(), 0), 0.03);
    assertEquals(Math.log(2.9 / 1.1) / 0.9, analyzer.findMaxStableSampleTime(), 0.03);
    assertEquals(
        Optional.of(StabilityMargins.of(1, 1, 0, 0)),
        analyzeLoop(task, new LinearLaw(new double[][] {{0.5}})).computeMargins(0));
  }

  /// Takes the derivatives of x, which is fed back, and of the hidden states p and q.
  private static SampledStabilityAnalyzer analyzeHiddenStates(String x, String p, String q) {
    return analyzeLoop(
        """
        states = { x = { range = 1 }, p = { range = 1 }, q = { range = 1 } }
        inputs.u = {}
        dynamics = { x = "%s", p = "%s", q = "%s" }
        design.states.s = "x"
        cost = { Q = 1, R = 1 }
        """
            .formatted(x, p, q),
        new LinearLaw(new double[][] {{1}}));
  }

  private static SampledStabilityAnalyzer analyzeLoop(String taskText, Law law) {
    Problem problem = Problem.of(Tasks.parseTask("loop", taskText));
    return SampledStabilityAnalyzer.of(problem, problem.model(), new Policy(problem.frame(), law));
  }

  private static double getGainLimit(StabilityMargins margins, int index) {
    return requireNonNull(margins.gain().get(index));
  }
}
