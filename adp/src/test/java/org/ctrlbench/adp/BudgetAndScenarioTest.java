package org.ctrlbench.adp;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import java.util.List;
import java.util.Map;
import org.ctrlbench.adp.data.AdpLearningError;
import org.ctrlbench.adp.settings.AdpSettingError;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.LearningOutcome;
import org.ctrlbench.models.run.MeteredOutcome;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.score.Evaluator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Learning under budgets and scenarios, against Riccati solutions and a closed-form optimum.
class BudgetAndScenarioTest {
  private static final Trainer CUBIC = AdpTestTasks.loadSuiteTrainer("cubic");

  private static final String LINEAR_TASK =
      """
      parameters.a = 1.0
      states = { x.range = 1, v.range = 1 }
      inputs.u = {}
      dynamics = { x = "v", v = "a * x + u" }
      cost = { Q = [1, 1], R = 1 }
      """;

  private static final Trainer LINEAR = AdpTestTasks.createTrainer(LINEAR_TASK);

  private static Request createRequest(String method, String budgetKey, double limit) {
    return Request.of(method)
        .withActual("a", 1.6)
        .withBudget(Budget.UNLIMITED.with(budgetKey, limit));
  }

  /// Returns the cost of the learned policy without any scenario, divided by that of the actual
  /// plant's LQR.
  private static double computeIdealCostRatio(Policy policy) {
    DesignModel actual = LINEAR.getTask().createActualModel(Map.of("a", 1.6));
    var optimal =
        new Policy(
            actual.getFrame(),
            new LinearLaw(Lqr.solveCentralized(actual.linearize(), LINEAR.getTask().cost()).K()));
    Evaluator evaluator = LINEAR.evaluator(Map.of("a", 1.6), 1);
    return evaluator.score(policy).meanCost() / evaluator.score(optimal).meanCost();
  }

  private static MeteredOutcome learn(Trainer trainer, Request request) {
    return trainer.trial(request).learn(ProgressListener.SILENT);
  }

  @AdpMethodTest
  void completesWithinEachKindOfBudget(String method) {
    for (Request request :
        List.of(
            createRequest(method, Budget.EPISODES, 1),
            createRequest(method, Budget.EPISODES, 50),
            createRequest(method, Budget.SECONDS, 10),
            createRequest(method, Budget.MEASUREMENTS, 2000))) {
      LearningOutcome outcome = learn(LINEAR, request).outcome();
      assertInstanceOf(LearningOutcome.Completed.class, outcome, request.budget().toString());
      assertEquals(
          1,
          computeIdealCostRatio(outcome.getLearnedOrThrow().policy()),
          1e-4,
          request.budget().toString());
    }
  }

  @AdpMethodTest
  void reportsInsufficientDataUnderTinyBudget(String method) {
    for (Request request :
        List.of(
            createRequest(method, Budget.EPISODES, 0),
            createRequest(method, Budget.SECONDS, 0.01),
            createRequest(method, Budget.MEASUREMENTS, 3),
            createRequest(method, Budget.MEASUREMENTS, 12)
                .withScenario(ScenarioSpec.parse("measurement_noise=0.05")))) {
      RunRecord record = LINEAR.train(request).record();
      assertEquals(Status.INSUFFICIENT_DATA, record.status(), request.budget() + record.message());
    }
  }

  @AdpMethodTest
  void approachesOptimumOfNonlinearPlantUnderNoise(String method) {
    Request request =
        Request.of(method)
            .withActual("a", 0.75)
            .withBudget(Budget.UNLIMITED.with(Budget.EPISODES, 60))
            .withScenario(ScenarioSpec.parse("measurement_noise=0.005"));
    Policy policy = learn(CUBIC, request).outcome().getLearnedOrThrow().policy();
    double optimum =
        CUBIC.getProblem().scales().initialStates().stream()
            .mapToDouble(x -> CUBIC.getTask().computeOptimalCost(x, request.actual()).orElseThrow())
            .average()
            .orElseThrow();
    // Nominal LQR costs 1.53 times the optimum.
    assertEquals(1, CUBIC.evaluator(request.actual(), 1).score(policy).meanCost() / optimum, 0.05);
  }

  @Test
  void reportsInsufficientDataInsteadOfWorsePolicy() {
    // This actor cannot represent the optimal gain on v, which nominal LQR has.
    Request request =
        Request.of("radp")
            .withBudget(Budget.UNLIMITED.with(Budget.EPISODES, 60))
            .withSettings(List.of("actor=['x', 'v^3']", "search.degrees=[]"));
    Run run = LINEAR.train(request);
    assertEquals(Status.INSUFFICIENT_DATA, run.record().status());
    assertEquals(AdpLearningError.NO_COMPARABLE_POLICY, run.failure().orElseThrow().getCode());
  }

  @Test
  void repeatsNoisyResultOnAnyThreadCount() {
    Request request =
        createRequest("radp", Budget.EPISODES, 45)
            .withScenario(ScenarioSpec.parse("measurement_noise=0.01"));
    MeteredOutcome serial = learn(LINEAR, request.withThreadCount(1));
    MeteredOutcome parallel = learn(LINEAR, request.withThreadCount(2));
    assertEquals(serial.counts(), parallel.counts());
    assertArrayEquals(
        AdpTestTasks.getDiagnostics(serial.outcome()).actorWeights(),
        AdpTestTasks.getDiagnostics(parallel.outcome()).actorWeights());
  }

  @AdpMethodTest
  void learnsFromOneAllowedStart(String method) {
    Trainer trainer = AdpTestTasks.createTrainer(LINEAR_TASK + "starts.points = [[0.8, 0.5]]");
    Request request =
        Request.of(method).withActual("a", 1.6).withScenario(ScenarioSpec.parse("reset=starts"));
    assertEquals(0, AdpTestTasks.computeGainError(trainer, request), 1e-4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          radp | sample_time = 0.02, input_delay = 0.07, actuator_time_constant = 0.05
          ctvi | sample_time = 0.02, measurement_delay = 0.07
          radp | actuator_time_constant = 0.1, input_gain = 0.8
          irl  | actuator_time_constant = 0.1
          """)
  void learnsPlantBehindDeclaredActuator(String method, String keys) {
    Trainer trainer = AdpTestTasks.createTrainer(LINEAR_TASK + "scenario = { %s }".formatted(keys));
    double[] weights =
        AdpTestTasks.getDiagnostics(
                learn(
                        trainer,
                        createRequest(method, Budget.EPISODES, 4).withSetting("search.degrees=[]"))
                    .outcome())
            .criticWeights();
    // The Riccati solution of the plant without them has p₁₂ = a + √(a² + 1) and p₂₂ = √(1 + 2
    // p₁₂).
    double p12 = 1.6 + Math.hypot(1.6, 1);
    assertEquals(2 * p12, weights[1], 0.07);
    assertEquals(Math.sqrt(1 + 2 * p12), weights[2], 0.03);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          irl  | measured=['x']   | iterations=20                   | STATES_NOT_MEASURED
          radp | measured=['x']   | iterations=20                   | STATES_NOT_MEASURED
          radp | reset=starts     | data.source=restarts            | START_NOT_ALLOWED
          radp | reset=starts     | data.source=run; data.start=[0.3, 0.1] | START_NOT_ALLOWED
          ctvi | sample_time=0.01 | data.source=run; implicit=false | DERIVATIVES_NOT_MEASURED
          """)
  void reportsUnsupportedScenarioBeforeAnyEpisode(
      String method, String scenarioKey, String settings, AdpSettingError expectedCode) {
    Run run =
        LINEAR.train(
            Request.of(method)
                .withScenario(ScenarioSpec.parse(scenarioKey))
                .withSettings(List.of(settings.split("; "))));
    assertEquals(Status.NOT_APPLICABLE, run.record().status());
    assertEquals(expectedCode, run.failure().orElseThrow().getCode());
    assertEquals(0, run.record().counts().episodeCount());
  }

  @Test
  void shortensSingleRunToBudget() {
    Request request = createRequest("radp", Budget.SECONDS, 8).withSetting("data.source=run");
    assertEquals(0, AdpTestTasks.computeGainError(LINEAR, request), 1e-4);
  }
}
