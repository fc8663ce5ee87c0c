package org.ctrlbench.models.score;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.TestTasks;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scenarios;

/// A task with its evaluator, on two threads.
record ScoringFixture(Problem problem, Evaluator evaluator) {
  /// The arguments are those of [TestTasks#createScalarTask].
  static ScoringFixture of(String derivative, String extraToml) {
    Task task = TestTasks.createScalarTask(derivative, extraToml);
    Problem problem = Problem.of(task);
    return new ScoringFixture(problem, Evaluator.of(task, problem, Scenario.NOMINAL, 2));
  }

  /// Returns the fixture of a task file's text, on the plant with the parameter values `actual`.
  static ScoringFixture parseTask(String toml, Map<String, Double> actual) {
    Task task = Tasks.parseTask("test", toml);
    Problem problem = Problem.of(task);
    return new ScoringFixture(problem, Evaluator.of(task, problem, Scenario.of(actual), 2));
  }

  /// Returns the fixture of a task file's text, with actual-only keys in the form of `--scenario`.
  static ScoringFixture parseScenario(String toml, String... scenarioArguments) {
    Task task = Tasks.parseTask("test", toml);
    Problem problem = Problem.of(task);
    Scenario scenario =
        Scenarios.resolve(task, problem.scales(), ScenarioSpec.parse(scenarioArguments), Map.of());
    return new ScoringFixture(problem, Evaluator.of(task, problem, scenario, 2));
  }

  StabilityCheck checkLinearPolicy(double... gains) {
    return evaluator.check(createLinearPolicy(gains));
  }

  StabilityCheck checkLqr() {
    return evaluator.check(problem.createLqrPolicy());
  }

  static List<double[]> createStates(double... values) {
    return Arrays.stream(values).mapToObj(value -> new double[] {value}).toList();
  }

  Policy createPolicy(Law law) {
    return new Policy(problem.frame(), law);
  }

  /// Returns the policy u = −`gains` · x of a task with one input.
  Policy createLinearPolicy(double... gains) {
    return createPolicy(new LinearLaw(new double[][] {gains}));
  }
}
