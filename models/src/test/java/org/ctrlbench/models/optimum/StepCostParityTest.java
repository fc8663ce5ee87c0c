package org.ctrlbench.models.optimum;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.budget.BudgetMeter;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.step.StepEnvironment;
import org.ctrlbench.envs.step.StepPlant;
import org.ctrlbench.envs.step.StepResult;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scenarios;
import org.ctrlbench.models.score.Evaluator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StepCostParityTest {
  /// `hsv` has integrators with prefilters and a trim that moves; `pendulum` an angle and a limit.
  @ParameterizedTest
  @CsvSource({"hsv, 0.05, nu, 0.9", "pendulum, 0.01, nu, 1.1", "cart-pendulum, 0.02, mp, 0.2"})
  void stepCostsSumToEvaluatorCost(String name, double h, String parameter, double value) {
    Task task = Tasks.load(name);
    Problem problem = Problem.of(task);
    String input = task.equations().getInputNames().getFirst();
    var spec =
        ScenarioSpec.parse(
            "sample_time=" + h,
            "input_delay=" + 0.7 * h,
            "measurement_delay=" + 0.4 * h,
            "actuator_time_constant=" + h,
            "input_gain=0.95",
            "disturbances={shape=sine, amplitude=0.01, start=0.123, duration=1, input=%s}"
                .formatted(input));
    Scenario scenario = Scenarios.resolve(task, problem.scales(), spec, Map.of(parameter, value));
    Policy policy = problem.createLqrPolicy();
    double[] x = problem.scales().initialStates().getFirst();
    double expected =
        Evaluator.of(task, problem, scenario, 1).score(policy, List.of(x)).getCostsOrNaN()[0];

    StepEnvironment environment =
        new StepPlant(task, scenario, new BudgetMeter(Budget.UNLIMITED)).createEnvironment();
    double[] observation = environment.resetEpisode(0, x);
    double cost = 0;
    for (long k = Math.round(problem.scales().horizon() / h); k > 0; k--) {
      StepResult result = environment.applyInput(computeInput(policy, observation));
      cost += result.cost();
      observation = result.observation();
    }
    assertEquals(expected, cost, 1e-5 * expected);
  }

  /// Evaluates `policy` on (x, z, r), where every integrator has a prefilter.
  private static double[] computeInput(Policy policy, double[] observation) {
    List<IntegralState> integrators = policy.frame().getCoordinates().integrators();
    int n = policy.frame().getTrim().getStateCount();
    double[] error = policy.frame().toDesignState(observation);
    for (int k = 0; k < integrators.size(); k++) {
      error[integrators.get(k).index()] = observation[n + k];
      error[integrators.get(k).outputIndex()] -= observation[n + integrators.size() + k];
    }
    double[] v = new double[policy.frame().getTrim().getInputCount()];
    policy.act(error, v);
    return policy.frame().toPhysicalInput(v);
  }
}
