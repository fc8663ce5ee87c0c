package org.ctrlbench.models.optimum;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.TestTasks;
import org.ctrlbench.models.problem.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class OptimalCostEstimatorTest {
  private static double[] estimateCosts(Task task, List<double[]> initialStates) {
    Problem problem = Problem.of(task);
    return new OptimalCostEstimator(problem, problem.model())
        .estimateCosts(initialStates, List.of(), 2);
  }

  private static void assertCostsEqual(
      double[] expected, double[] actual, double relativeTolerance) {
    for (int k = 0; k < expected.length; k++) {
      assertEquals(expected[k], actual[k], relativeTolerance * expected[k] + 1e-12);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"sos", "vrabie"})
  void findsClosedFormOptimum(String taskName) {
    Task task = Tasks.load(taskName);
    double[] expected =
        task.initialStates().stream()
            .mapToDouble(x -> task.computeOptimalCost(x, Map.of()).orElseThrow())
            .toArray();
    assertCostsEqual(expected, estimateCosts(task, task.initialStates()), 1e-3);
  }

  @Test
  void findsOptimumOfCubicPlant() {
    List<double[]> initialStates = List.of(new double[] {0.5}, new double[] {1}, new double[] {2});
    double[] actual = estimateCosts(TestTasks.createScalarTask("x - x^3 + u", ""), initialStates);
    assertCostsEqual(new double[] {0.551220, 1.647794, 2.800433}, actual, 2e-4);
  }

  @Test
  void matchesPontryaginBoundaryValueSolutionOnCartPendulum() {
    Task task = Tasks.load("cart-pendulum");
    assertCostsEqual(
        new double[] {13.16414, 34.43944, 3.019421, 8.563008},
        estimateCosts(task, task.initialStates()),
        2e-5);
  }

  @Test
  void createsNoEstimatorForUnstabilizablePlant() {
    Task task = TestTasks.createScalarTask("x + a * u", "");
    Problem problem = Problem.of(task);
    assertTrue(OptimalCostEstimator.createIfStabilizable(problem, problem.model()).isPresent());
    assertTrue(
        OptimalCostEstimator.createIfStabilizable(
                problem, problem.model().withParameters(new double[] {0}))
            .isEmpty());
  }

  @Test
  void enforcesInputLimit() {
    // dx/dt = u with |u| ≤ 1 from 2: u = −1 for 1 s costs 7/3 + 1, and LQR from 1 costs 1.
    Task task = TestTasks.createScalarTask("u", "inputs.u.limit = 1");
    assertCostsEqual(new double[] {13.0 / 3}, estimateCosts(task, List.of(new double[] {2})), 1e-3);
  }

  @Test
  void matchesIndependentOptimizerOnPendulum() {
    Path file = Path.of(System.getProperty("ctrlbench.reference", ""), "fvi", "policy_costs.json");
    assumeTrue(Files.exists(file), "needs ../shared");
    JsonNode reference = Json.MAPPER.readTree(file.toFile()).path("pendulum");
    double[] expected = Json.MAPPER.treeToValue(reference.required("cost_optimal"), double[].class);
    double[][] initialStates = Json.MAPPER.treeToValue(reference.path("starts"), double[][].class);
    double[] actual = estimateCosts(Tasks.load("pendulum"), List.of(initialStates));
    double totalExcess = 0;
    for (int k = 0; k < actual.length; k++) {
      totalExcess += actual[k] - 1.005 * expected[k];
    }
    assertTrue(totalExcess < 0, "mean cost exceeds the bound by " + totalExcess / actual.length);
  }
}
