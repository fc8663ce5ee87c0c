package org.ctrlbench.models.optimum;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.TestTasks;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.score.Evaluator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// The best known cost must be near the optimum, and never below it.
class AttainableCostTest {
  private static final String PULSE = "max(0, 1 - abs(x - 0.5) / 0.01)";

  private static double estimateCost(Task task, double... x) {
    Problem problem = Problem.of(task);
    return new OptimalCostEstimator(problem, problem.model())
        .estimateCosts(List.of(x), List.of(), 1)[0];
  }

  private static void assertBetween(double min, double max, double actual) {
    assertTrue(min <= actual && actual <= max, actual + " is not in [" + min + ", " + max + "]");
  }

  private static Task createScalarTask(String derivative, String stateCost) {
    return Tasks.parseTask(
        "scalar",
        """
        states.x.range = 1
        inputs.u = {}
        dynamics.x = "%s"
        cost = { Q = "%s", R = 1 }
        """
            .formatted(derivative, stateCost));
  }

  // For dx/dt = f + u and the cost rate q + u², the optimum is ∫ 2 (f + √(f² + q)) dx from 0 to x.

  @Test
  void chargesNarrowCostBand() {
    // LQR costs 1.829, and 0.414 if the band is stepped over.
    assertBetween(0.6545, 1.0, estimateCost(createScalarTask("-x + u", "x^2 + 100 * " + PULSE), 1));
  }

  @Test
  @EnabledIfSystemProperty(named = "long", matches = "true")
  void crossesNarrowBarrierAtWhichLqrStops() {
    // Stepping over the barrier would give 0.265. The time grid is too coarse for the optimum.
    assertBetween(
        0.34698, 0.9, estimateCost(createScalarTask("-x + u + 3 * " + PULSE, "x^2"), 0.8));
  }

  @Test
  void followsCoulombFriction() {
    assertBetween(1.82594, 1.83, estimateCost(createScalarTask("x - 0.2 * sign(x) + u", "x^2"), 1));
  }

  @Test
  void givesNoCostWhereGoalIsUnreachable() {
    Task task = TestTasks.createScalarTask("x + u", "inputs.u.limit = 1\ncost.horizon = 2");
    assertEquals(Double.POSITIVE_INFINITY, estimateCost(task, 1.05));
    assertTrue(Double.isFinite(estimateCost(task, 0.9)));
  }

  @Test
  void chargesWholeCostOnSlowerActualPlant() {
    // dx/dt = u / a has P = a, and the pole −1 / a.
    Task task = TestTasks.createScalarTask("u / a", "");
    var estimator =
        new OptimalCostEstimator(Problem.of(task), task.createActualModel(Map.of("a", 200.0)));
    assertEquals(200, estimator.estimateCosts(List.of(new double[] {1}), List.of(), 1)[0], 0.01);
  }

  @Test
  void includesCrossTermUnderInputLimit() {
    // 2P − (P + N)² + 1 = 0 with N = 0.5 gives P = 1.5. The limit makes the search start open loop.
    Task task = TestTasks.createScalarTask("x + u", "cost.N = [[0.5]]\ninputs.u.limit = 100");
    assertBetween(1.5, 1.502, estimateCost(task, 1));
  }

  @Test
  void respectsConstraint() {
    // dx/dt = u from 2 costs 4 unconstrained, and 13/3 with |u| ≤ 1. The best linear law costs 5.
    Task task = TestTasks.createScalarTask("u", "constraints.rate = \"-u - 1\"");
    assertBetween(13.0 / 3, 5.001, estimateCost(task, 2));
  }

  @ParameterizedTest
  @CsvSource({"1e6, ''", "1e9, ''", "1e6, limit = 100"})
  void optimizesStiffPlant(double rate, String input) {
    // A fast actuator leaves the optimum of dx/dt = x − x³ + u.
    Task task =
        Tasks.parseTask(
            "stiff",
            """
            states = { x.range = 2, v.range = 1 }
            inputs.u = { %s }
            dynamics = { x = "x - x^3 + v", v = "%s * (u - v)" }
            cost = { Q = [1, 0], R = 1 }
            """
                .formatted(input, rate));
    assertBetween(1.64779, 1.649, estimateCost(task, 1, 0));
  }

  @Test
  void optimizesLoopWithHighGain() {
    // The double integrator with Q = I has P₁₁ = √(1 + 2√R).
    Task task =
        Tasks.parseTask(
            "cheap",
            """
            states = { x.range = 1, v.range = 1 }
            inputs.u = {}
            dynamics = { x = "v", v = "u" }
            cost = { Q = [1, 1], R = 1e-10 }
            """);
    assertTrue(OptimalCostEstimator.isWithinWorkLimit(Problem.of(task), 36));
    assertBetween(Math.sqrt(1 + 2e-5), 1.00003, estimateCost(task, 1, 0));
  }

  @Test
  void optimizesFeedbackOfPrefilteredError() {
    // From SciPy: the best law u = −k₁ z − k₂ (x − r) costs 1.100765, and one that also sees r
    // costs 1.098765.
    Task task =
        Tasks.parseTask(
            "prefilter",
            """
            states.x.range = 2
            inputs.u = {}
            dynamics.x = "-x + u"
            integrators.z = { of = "x", prefilter = 0.5 }
            cost = { Q = [1, 1], R = 1 }
            """);
    assertBetween(1.0990, 1.1009, estimateCost(task, 1));
  }

  @Test
  @EnabledIfSystemProperty(named = "long", matches = "true")
  void findsFeedbackLawAtLeastAsGoodAsDocumentedGainOnHsv() {
    Problem problem = Problem.of(Tasks.load("hsv"));
    double[][] K = {{4.066, 56.58, 0, 0, 0, 0}, {0, 0, 20.68, 59.31, 4.579, 2.415}};
    var check =
        new Evaluator(problem, problem.model(), 2)
            .check(new Policy(problem.frame(), new LinearLaw(K)));
    assertTrue(check.isPassed());
    double linearCost = Arrays.stream(check.score().getCostsOrNaN()).average().orElseThrow();
    assertEquals(21.68, linearCost, 0.005);
    double[] costs =
        new OptimalCostEstimator(problem, problem.model())
            .estimateCosts(problem.scales().initialStates(), List.of(), 2);
    assertBetween(0.97 * linearCost, linearCost, Arrays.stream(costs).average().orElseThrow());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void hasFullInformationOnlyIfHiddenStateHasNoEffect(boolean coupled) {
    Problem problem =
        Problem.of(
            Tasks.parseTask(
                "hidden",
                """
                states = { x.range = 1, h.range = 1 }
                inputs.u = {}
                dynamics = { x = "u + %d * h", h = "-h" }
                design.states = { s = "x" }
                cost = { Q = 1, R = 1 }
                """
                    .formatted(coupled ? 1 : 0)));
    assertEquals(!coupled, new InformationStructure(problem, problem.model(), List.of()).isFull());
  }

  @Test
  void keepsLoopsSeparateUnlessComparedControllerCouplesThem() {
    Problem problem =
        Problem.of(
            Tasks.parseTask(
                "loops",
                """
                states = { a.range = 1, b.range = 1 }
                inputs = { u = {}, w = {} }
                dynamics = { a = "-a + 3 * b + u", b = "-b + w" }
                loops = [{ states = ["a"], inputs = ["u"] }, { states = ["b"], inputs = ["w"] }]
                cost = { Q = [1, 1], R = [1, 1] }
                """));
    var separate =
        new InformationStructure(problem, problem.model(), List.of(problem.createLqrPolicy()));
    assertFalse(separate.isFull());
    assertFalse(separate.allowsFeedback(0, 1));
    var estimator = new OptimalCostEstimator(problem, problem.model());
    List<double[]> starts = List.of(new double[] {0, 1});
    var centralized = new Policy(problem.frame(), new LinearLaw(problem.centralizedLqr().K()));
    double optimum = problem.centralizedLqr().P()[1][1];
    assertEquals(optimum, estimator.estimateCosts(starts, List.of(centralized), 1)[0], 1e-6);
    assertBetween(1.001 * optimum, 1.1 * optimum, estimator.estimateCosts(starts, List.of(), 1)[0]);
  }

  @ParameterizedTest
  @CsvSource({"25, 0.077977", "27, 0.113337", "30, 0.205779"})
  void matchesPontryaginCostOfF8(double degrees, double expected) {
    // Garrard and Jordan (1977). LQR fails above 26.05°.
    Task task =
        Tasks.parseTask(
            "f8",
            """
            states = { x1.range = 0.45, x2.range = 0.3, x3.range = 0.3 }
            inputs.u = {}
            cost = { Q = [0.25, 0.25, 0.25], R = [1] }
            [dynamics]
            x1 = "-0.877*x1 + x3 - 0.088*x1*x3 + 0.47*x1^2 - 0.019*x2^2 - x1^2*x3 + 3.846*x1^3 - 0.215*u + 0.28*x1^2*u"
            x2 = "x3"
            x3 = "-4.208*x1 - 0.396*x3 - 0.47*x1^2 - 3.564*x1^3 - 20.967*u + 6.265*x1^2*u"
            """);
    assertEquals(expected, estimateCost(task, Math.toRadians(degrees), 0, 0), 1e-3 * expected);
  }
}
