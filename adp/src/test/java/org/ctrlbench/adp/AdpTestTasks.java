package org.ctrlbench.adp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.ctrlbench.adp.data.LqrValueMetric;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.learn.AdpDiagnostics;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.budget.MeteredEnvironment;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.sim.DesignEnvironment;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.optimum.OptimalCostEstimator;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scenarios;
import org.ctrlbench.models.run.LearningOutcome;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// Small tasks with known solutions, and helpers that train on them.
public final class AdpTestTasks {
  /// dx/dt = u with Q = R = 1 and the range 1. LQR has P = K = 1, and under u = −K x the value is
  /// (1 + K²) x² / 2K.
  public static final String INTEGRATOR =
      """
      states.x.range = 1
      inputs.u = {}
      dynamics.x = "u"
      cost = { Q = 1, R = 1 }
      """;

  private AdpTestTasks() {}

  public static Problem createProblem(String taskText) {
    return Problem.of(Tasks.parseTask("plant", taskText));
  }

  /// Returns the context of the plant with the parameter values `actual`, on one thread.
  public static PlantContext createPlant(String taskText, Map<String, Double> actual) {
    return createPlant(taskText, actual, Budget.UNLIMITED);
  }

  /// Returns the same under `budget` and the actual-only `scenarioKeys`.
  public static PlantContext createPlant(
      String taskText, Map<String, Double> actual, Budget budget, String... scenarioKeys) {
    Task task = Tasks.parseTask("plant", taskText);
    Problem problem = Problem.of(task);
    Scenario scenario =
        Scenarios.resolve(task, problem.scales(), ScenarioSpec.parse(scenarioKeys), actual);
    var meter = new MeteredEnvironment(task.createEnvironment(scenario), budget);
    return new PlantContext(
        new DesignEnvironment(meter, problem.frame()),
        meter,
        problem.model().createZeroDynamicsModel(),
        scenario.getDesignScenario(),
        problem.frame(),
        problem.cost(),
        problem.scales(),
        new LqrValueMetric(problem),
        1);
  }

  public static PlantContext createPlant(String taskText) {
    return createPlant(taskText, Map.of());
  }

  /// Returns u = −`gain` x, for a plant with one state.
  public static Law createScalarLaw(double gain) {
    return new LinearLaw(new double[][] {{gain}});
  }

  static Trainer createTrainer(String taskText) {
    return new Trainer(Tasks.parseTask("plant", taskText));
  }

  static Trainer loadSuiteTrainer(String name) {
    return new Trainer(
        Tasks.readTask(Path.of(System.getProperty("ctrlbench.root"), "suite", name + ".toml")));
  }

  /// Trains, and asserts that the status is `ok`.
  static Model trainModel(Trainer trainer, Request request) {
    Run run = trainer.train(request);
    assertEquals(Status.OK, run.record().status(), run.record().message());
    return run.model().orElseThrow();
  }

  /// Learns without evaluating the policy.
  static LearningOutcome runLearner(Trainer trainer, Request request) {
    return trainer.trial(request).learn(ProgressListener.SILENT).outcome();
  }

  static AdpDiagnostics getDiagnostics(LearningOutcome outcome) {
    return (AdpDiagnostics)
        switch (outcome) {
          case LearningOutcome.Completed(Learned learned) -> learned.diagnostics();
          case LearningOutcome.BudgetExhausted _ -> outcome.getLearnedOrThrow().diagnostics();
          case LearningOutcome.Failed(LearningFailure failure) -> failure.getDiagnostics();
        };
  }

  /// Asserts that `outcome` is a failure, and returns it.
  static LearningFailure getFailure(LearningOutcome outcome) {
    return assertInstanceOf(LearningOutcome.Failed.class, outcome).failure();
  }

  /// Returns the mean cost divided by the mean of the task's closed-form optimum.
  static double computeCostOverOptimum(Trainer trainer, Request request) {
    double optimum =
        trainer.getProblem().scales().initialStates().stream()
            .mapToDouble(
                x -> trainer.getTask().computeOptimalCost(x, request.actual()).orElseThrow())
            .average()
            .orElseThrow();
    return trainModel(trainer, request).record().meanCost() / optimum;
  }

  /// Returns the mean cost divided by that of trajectory optimization on the actual plant.
  static double computeCostOverBestKnown(Trainer trainer, Request request) {
    Model model = trainModel(trainer, request);
    Problem problem = trainer.getProblem();
    double[] bestCosts =
        new OptimalCostEstimator(problem, trainer.getTask().createActualModel(request.actual()))
            .estimateCosts(problem.scales().initialStates(), List.of(model.policy()), 2);
    return model.record().meanCost() / Arrays.stream(bestCosts).average().orElseThrow();
  }

  /// Returns ‖K − K*‖ / ‖K*‖, where K* is the actual plant's Riccati gain.
  static double computeGainError(Trainer trainer, Request request) {
    Linearization actual = trainer.getTask().createActualModel(request.actual()).linearize();
    SimpleMatrix expected =
        Matrices.fromRows(Lqr.solveCentralized(actual, trainer.getTask().cost()).K());
    return Matrices.fromRows(trainModel(trainer, request).record().gain()).minus(expected).normF()
        / expected.normF();
  }
}
