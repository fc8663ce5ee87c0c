package org.ctrlbench.models.run;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.sim.Environment;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.estimation.OutputFeedback;
import org.ctrlbench.models.method.Checkpoint;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.method.Require;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scenarios;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.models.score.Score;
import org.ctrlbench.models.score.StabilityCheck;

/// Trains methods on one task, and evaluates the learned policies. Instances are thread-safe.
///
/// Each `train` method throws [BadInputException] if the request is invalid, and
/// [java.util.concurrent.CancellationException] if an interrupt of the calling thread stops the
/// run. Any other failure is returned as a [Run] with its status.
public final class Trainer {
  private static final int MAX_THREAD_COUNT = 1024;
  private static final int MAX_CACHED_EVALUATOR_COUNT = 64;

  private final Task task;
  private final Problem problem;
  private final ProgressListener progress;
  private final WarmTimer timer;

  /// The evaluators of earlier runs, each of which caches the score of nominal LQR.
  private final Map<EvaluatorKey, Evaluator> evaluators;

  /// The resolved scenarios, since one with a `plant` file compiles that file.
  private final Map<ScenarioSpec, Scenario> scenarios;

  private record EvaluatorKey(Scenario scenario, int threadCount) {}

  /// Designs nominal LQR for `task` and derives its scales.
  ///
  /// @throws BadInputException if the linearization is not stabilizable or not detectable
  public Trainer(Task task) {
    this(
        task,
        Problem.of(task),
        ProgressListener.SILENT,
        WarmTimer.DISABLED,
        new ConcurrentHashMap<>(),
        new ConcurrentHashMap<>());
  }

  private Trainer(
      Task task,
      Problem problem,
      ProgressListener progress,
      WarmTimer timer,
      Map<EvaluatorKey, Evaluator> evaluators,
      Map<ScenarioSpec, Scenario> scenarios) {
    this.task = task;
    this.problem = problem;
    this.progress = progress;
    this.timer = timer;
    this.evaluators = evaluators;
    this.scenarios = scenarios;
  }

  /// Returns a trainer that reports to `listener`.
  public Trainer withProgress(ProgressListener listener) {
    return new Trainer(task, problem, listener, timer, evaluators, scenarios);
  }

  /// Returns a trainer that measures the time of short simulated runs with `warmTimer`.
  public Trainer withWarmTiming(WarmTimer warmTimer) {
    return new Trainer(task, problem, progress, warmTimer, evaluators, scenarios);
  }

  /// Returns the task.
  public Task getTask() {
    return task;
  }

  /// Returns the task as methods see it.
  public Problem getProblem() {
    return problem;
  }

  /// Creates an evaluator for the plant that differs from the nominal model in `actual`.
  public Evaluator evaluator(Map<String, Double> actual, int threadCount) {
    return createEvaluator(new PlantSpec(actual, ScenarioSpec.EMPTY), threadCount);
  }

  /// Creates an evaluator for `plant`. The task's declared scenario holds unless it is overridden.
  public Evaluator createEvaluator(PlantSpec plant, int threadCount) {
    return getCachedEvaluator(resolveScenario(plant), threadCount);
  }

  /// Resolves `plant` against the task.
  ///
  /// @throws BadInputException if its scenario does not fit the task, or its sensors leave an
  ///   unstable mode undetectable
  public Scenario resolveScenario(PlantSpec plant) {
    if (scenarios.size() >= MAX_CACHED_EVALUATOR_COUNT) {
      scenarios.clear();
    }
    return scenarios
        .computeIfAbsent(plant.scenario(), this::resolveKeys)
        .withParameters(plant.actual());
  }

  private Scenario resolveKeys(ScenarioSpec keys) {
    Scenario scenario = Scenarios.resolve(task, problem.scales(), keys, Map.of());
    // Nominal LQR is the reference on every plant, and needs an estimator for these sensors.
    OutputFeedback.requireDetectable(problem.withScenario(scenario), scenario);
    return scenario;
  }

  /// Rejects `plant` if its scenario does not fit the task, a parameter is unknown, or it has no
  /// trim.
  public void checkPlant(PlantSpec plant) {
    task.createActualModel(resolveScenario(plant));
  }

  /// Returns whether `plant` differs from what a method may design for: in the value of a
  /// parameter, in its equations, or in a scenario key that only data can reveal.
  public boolean hasModelError(PlantSpec plant) {
    Scenario scenario = resolveScenario(plant);
    return !scenario.getSpec().equals(scenario.getDesignScenario().getSpec())
        || !Arrays.equals(
            task.createPlant(plant.actual()).getParameterValues(),
            task.createPlant(Map.of()).getParameterValues());
  }

  /// Resolves the settings of `request`, without training.
  ///
  /// @throws BadInputException if the method, a setting, the scenario or the initial state is
  ///   invalid
  public Trial trial(Request request) {
    return trial(Methods.named(request.method()), request);
  }

  /// Resolves the settings of `request` for `method`, which need not be registered as a service.
  /// The method name in `request` is ignored.
  public Trial trial(Method<?> method, Request request) {
    request.initialState().ifPresent(task::requireState);
    Require.between("threads", request.threadCount(), 1, MAX_THREAD_COUNT);
    return new Trial(task, problem, method, request, resolveScenario(request.getPlant()));
  }

  /// Trains on a simulation of the actual plant, and evaluates the policy on that plant.
  public Run train(Request request) {
    return train(Methods.named(request.method()), request);
  }

  /// Trains `method`, which need not be registered as a service. The method name in `request` is
  /// ignored.
  public Run train(Method<?> method, Request request) {
    return train(method, request, Checkpoint.NONE);
  }

  /// Trains `method`, resuming from `checkpoint` if it holds a state, and updating it.
  public Run train(Method<?> method, Request request, Checkpoint checkpoint) {
    Trial trial = trial(method, request);
    Evaluator evaluator = createEvaluator(request);
    MeteredOutcome result = trial.learn(progress, checkpoint);
    WarmTimer.Timing timing =
        timer.measureTime(
            result.elapsedSeconds(), () -> trial.learn(ProgressListener.SILENT).elapsedSeconds());
    return completeRun(
        createBuilder(request, trial).setUsage(result.counts(), timing),
        result.outcome(),
        evaluator);
  }

  /// Trains on a user-supplied simulator or physical plant. The policy is evaluated on the task's
  /// equations with the request's actual parameters, not on `plant`.
  public Run train(Request request, Environment plant) {
    Trial trial = trial(request);
    if (trial.getKnowledge() == Knowledge.ACTUAL_PLANT) {
      throw new BadInputException(RunError.ACTUAL_PLANT_REQUIRED, trial.getMethodName());
    }
    Evaluator evaluator = createEvaluator(request);
    MeteredOutcome result = trial.learn(plant, progress);
    var timing = new WarmTimer.Timing(result.elapsedSeconds(), 0);
    return completeRun(
        createBuilder(request, trial).setUsage(result.counts(), timing),
        result.outcome(),
        evaluator);
  }

  /// Evaluates a trained model with other parameter values, in the scenario of its record.
  public Run evaluateModel(Model model, Map<String, Double> actual, int threadCount) {
    return evaluateModel(model, new PlantSpec(actual, model.record().scenario()), threadCount);
  }

  /// Evaluates a model on `plant`, and records it as if it had been trained there. That is correct
  /// for a model that was trained without the plant; otherwise see [#testModel].
  public Run evaluateModel(Model model, PlantSpec plant, int threadCount) {
    return scoreModel(
        new RunRecordBuilder(model.record()).setPlant(plant), model, plant, threadCount);
  }

  /// Evaluates a model on `testPlant`. The record keeps the training plant, as `trainedOn`.
  public Run testModel(Model model, PlantSpec testPlant, int threadCount) {
    return scoreModel(
        new RunRecordBuilder(model.record()).setTestPlant(testPlant),
        model,
        testPlant,
        threadCount);
  }

  private Run scoreModel(RunRecordBuilder builder, Model model, PlantSpec plant, int threadCount) {
    builder.setSampleTime(resolveScenario(plant).getSampleTime());
    return evaluatePolicy(
        builder, model.task(), model.policy(), createEvaluator(plant, threadCount));
  }

  /// Starts the record of a trial that has finished learning.
  RunRecordBuilder createBuilder(Request request, Trial trial) {
    return new RunRecordBuilder(task.name(), request).setTrial(trial);
  }

  /// Adds `outcome` to `builder`, after evaluating its policy if it has one.
  Run completeRun(RunRecordBuilder builder, LearningOutcome outcome, Evaluator evaluator) {
    Learned learned;
    try {
      learned = outcome.getLearnedOrThrow();
    } catch (LearningFailure failure) {
      return Run.createFailed(builder, failure);
    }
    builder.setLearned(learned, problem.computeGainAtTrim(learned.policy()));
    return evaluatePolicy(builder, task, learned.policy(), evaluator);
  }

  private Evaluator createEvaluator(Request request) {
    return createEvaluator(request.getPlant(), request.threadCount());
  }

  private Evaluator getCachedEvaluator(Scenario scenario, int threadCount) {
    if (evaluators.size() >= MAX_CACHED_EVALUATOR_COUNT) {
      evaluators.clear();
    }
    return evaluators.computeIfAbsent(
        new EvaluatorKey(scenario, threadCount),
        _ -> Evaluator.of(task, problem, scenario, threadCount));
  }

  private Run evaluatePolicy(
      RunRecordBuilder builder, Task modelTask, Policy policy, Evaluator evaluator) {
    StabilityCheck check = evaluator.check(policy);
    Score lqrScore = isNominalLqr(policy, evaluator) ? check.score() : evaluator.scoreNominalLqr();
    RunRecord record =
        builder
            .setCheckResult(check)
            .setLqrComparison(LqrComparison.of(check.score(), lqrScore))
            .build();
    return new Run(
        record,
        Optional.of(new Model(modelTask, policy, record)),
        Optional.of(check.score()),
        Optional.empty());
  }

  private boolean isNominalLqr(Policy policy, Evaluator evaluator) {
    return policy.law() instanceof LinearLaw law
        && evaluator.createNominalLqr().law() instanceof LinearLaw lqr
        && Arrays.deepEquals(law.K(), lqr.K())
        && Arrays.equals(policy.frame().getTrim().x(), problem.frame().getTrim().x())
        && Arrays.equals(policy.frame().getTrim().u(), problem.frame().getTrim().u());
  }
}
