package org.ctrlbench.models.optimum;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.Environment;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.TestTasks;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.models.score.PolicyController;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// The environment, the evaluator and iLQR must give one cost for one policy. They use different
/// solvers, and the environment also different coordinates and quadrature. The `fvi` module tests
/// its compiled loop against the same evaluator.
class ClosedLoopParityTest {
  private static final Recording RECORDING = Recording.integrals(Accuracy.of(1e-10, 1e-12));
  private static final int INITIAL_STATE_COUNT = 3;

  private static List<double[]> selectInitialStates(Problem problem) {
    return problem.scales().initialStates().stream().limit(INITIAL_STATE_COUNT).toList();
  }

  private static double computeEvaluatorCost(
      Task task, Problem problem, Scenario scenario, double[] x) {
    return Evaluator.of(task, problem, scenario, 1)
        .score(problem.createLqrPolicy(), List.of(x))
        .getCostsOrNaN()[0];
  }

  private static double computeEnvironmentCost(
      Task task, Problem problem, Scenario scenario, double[] x) {
    var controller = new PolicyController(problem.createLqrPolicy(), scenario);
    double horizon = problem.scales().horizon();
    double[] controllerState = controller.createInitialState(x);
    Interval interval =
        task.createEnvironment(scenario)
            .start(x)
            .advance(controller, controllerState, horizon + scenario.getSampleTime(), RECORDING);
    assertTrue(interval.completed());
    if (!scenario.isSampled()) {
      return integrateCost(task, scenario, interval);
    }
    // A sampled interval has only measurements, so each period is replayed in continuous time.
    Environment replay = task.createEnvironment(Scenario.of(scenario.parameters()));
    double cost = 0;
    for (int k = 0; k * scenario.getSampleTime() < horizon * (1 - 1e-9); k++) {
      Sample midpoint = interval.nodes().get(k);
      double[] initialState = controllerState;
      Controller held =
          (_, _, _, u, rates) -> {
            Arrays.setAll(u, j -> midpoint.input()[j]);
            Arrays.setAll(
                rates,
                i -> 2 * (midpoint.controllerState()[i] - initialState[i]) / midpoint.weight());
          };
      double seconds = Math.min(midpoint.weight(), horizon - k * midpoint.weight());
      Interval period =
          replay
              .start(interval.measurements().get(k).state())
              .advance(held, initialState, seconds, RECORDING);
      cost += integrateCost(task, scenario, period);
      controllerState = period.end().controllerState();
    }
    return cost;
  }

  private static double integrateCost(Task task, Scenario scenario, Interval interval) {
    Frame actualFrame = task.createActualModel(scenario.parameters()).getFrame();
    List<IntegralState> integrators = task.getCoordinates().integrators();
    return interval.integral(node -> {
      double[] y = actualFrame.toDesignState(node.state());
      for (int k = 0; k < integrators.size(); k++) {
        y[integrators.get(k).index()] = node.controllerState()[k];
      }
      return task.cost().rate(y, actualFrame.toDesignInput(node.input()));
    });
  }

  @Test
  void allMatchClosedFormOnLinearPlant() {
    // LQR on dx/dt = x + u has P = 1 + √2 and the pole −√2, so J = P x₀² (1 − exp(−2√2 T)).
    Task task = TestTasks.createScalarTask("x + u", "cost.horizon = 1");
    Problem problem = Problem.of(task);
    double[] x = {2};
    double expected = 4 * (1 + Math.sqrt(2)) * -Math.expm1(-2 * Math.sqrt(2));
    assertEquals(expected, computeEnvironmentCost(task, problem, Scenario.NOMINAL, x), 1e-8);
    assertEquals(expected, computeEvaluatorCost(task, problem, Scenario.NOMINAL, x), 1e-6);
    var estimator = new OptimalCostEstimator(problem, problem.model());
    assertEquals(expected, estimator.computeGuessCost(x, problem.createLqrPolicy()), 1e-5);
  }

  /// `hsv` has integrators, prefilters, a hidden state and a trim that moves with nu. `pendulum`
  /// has an angle and an input limit. A sample time of 0 is continuous time.
  @ParameterizedTest
  @CsvSource({
    "hsv, 1, 0",
    "hsv, 0.75, 0",
    "hsv, 0.75, 0.07",
    "pendulum, , 0",
    "pendulum, , 0.03",
    "cart-pendulum, , 0"
  })
  void environmentMatchesEvaluator(String taskName, Double nu, double sampleTime) {
    Task task = Tasks.load(taskName);
    Problem problem = Problem.of(task);
    Scenario continuous = nu == null ? Scenario.NOMINAL : Scenario.of(Map.of("nu", nu));
    Scenario scenario = sampleTime == 0 ? continuous : continuous.withSampleTime(sampleTime);
    for (double[] x : selectInitialStates(problem)) {
      double expected = computeEvaluatorCost(task, problem, scenario, x);
      assertEquals(expected, computeEnvironmentCost(task, problem, scenario, x), 1e-6 * expected);
    }
  }

  /// iLQR represents v = −K y exactly, which leaves only the error of RK4. It does not apply to a
  /// task with prefilters, so those of `hsv` are removed.
  @ParameterizedTest
  @ValueSource(strings = {"sos", "cart-pendulum", "hsv"})
  void ilqrMatchesEvaluator(String taskName) {
    String text = Tasks.load(taskName).source().text().replaceAll(", prefilter = [0-9.]+", "");
    Problem problem = Problem.of(Tasks.parseTask(taskName, text));
    var lqr = new LinearLaw(problem.centralizedLqr().K());
    var policy = new Policy(problem.frame(), (_, y, v) -> lqr.act(y, y, v));
    List<double[]> initialStates = selectInitialStates(problem);
    double[] expected =
        new Evaluator(problem, problem.model(), 1).score(policy, initialStates).getCostsOrNaN();
    var estimator = new OptimalCostEstimator(problem, problem.model());
    for (int k = 0; k < expected.length; k++) {
      assertEquals(
          expected[k],
          estimator.computeGuessCost(initialStates.get(k), policy),
          1e-5 * expected[k]);
    }
  }
}
