package org.ctrlbench.models.run;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.budget.BudgetExhaustedException;
import org.ctrlbench.envs.budget.MeteredEnvironment;
import org.ctrlbench.envs.design.ModelAccessGuard;
import org.ctrlbench.envs.design.ModelUsage;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.sim.DesignEnvironment;
import org.ctrlbench.envs.sim.Environment;
import org.ctrlbench.envs.sim.SimulatedEnvironment;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.estimation.OutputFeedback;
import org.ctrlbench.models.method.Checkpoint;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.Learner;
import org.ctrlbench.models.method.LearningContext;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.LoggedDataset;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.PlantEstimate;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.problem.Problem;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/// A method with resolved settings, ready to learn. It enforces the method contract: after
/// preparation, the nominal model answers only within the declared [Knowledge], and the plant is
/// reachable only through a metered environment. Instances are not thread-safe.
public final class Trial {
  private static final int MAX_CAUSE_DEPTH = 10;

  private final Task task;
  private final Request request;
  private final Scenario scenario;
  private final ModelAccessGuard modelGuard = new ModelAccessGuard();

  /// The problem with an unrestricted model, for the design of the estimator.
  private final Problem designProblem;

  private final String methodName;
  private final Record settings;
  private final Knowledge knowledge;
  private final List<String> departures;
  private final boolean isApplicable;
  private final Optional<String> logUnsupportedReason;
  private final Supplier<Learner> learnerFactory;
  private final Supplier<Optional<String>> backendNameSupplier;
  private @Nullable Learner learner;

  /// @param scenario that of `request`, resolved against `task`
  <S extends Record> Trial(
      Task task, Problem sharedProblem, Method<S> method, Request request, Scenario scenario) {
    this.scenario = scenario;
    this.task = task;
    this.request = request;
    this.methodName = method.name();
    this.designProblem = sharedProblem.withScenario(scenario);

    Problem problem = designProblem.withModel(task.createNominalModel(modelGuard));
    List<TomlNode> tables =
        Stream.concat(method.getBaseMethodName().stream(), Stream.of(methodName))
            .flatMap(name -> task.findSettings(request.preset().getSectionName(), name).stream())
            .toList();
    S taskSettings =
        applyTables(method.defaults(problem, request.preset()), method.settingsType(), tables);
    ErrorLocation location = ErrorLocation.ofContext(methodName);
    S resolved =
        BadInputException.at(
            location,
            () ->
                SettingsBinder.applyOverrides(
                    taskSettings, method.settingsType(), request.settings()));
    this.settings = resolved;
    this.knowledge = method.knowledge(resolved);
    this.departures = List.copyOf(method.departures(resolved));
    this.logUnsupportedReason = method.whyNotFromLog(resolved);
    this.isApplicable =
        request.preset() == Preset.DEFAULT || !tables.isEmpty() || !method.paperNeedsTaskSettings();
    this.backendNameSupplier = () -> method.getBackendName(problem, resolved, request.device());
    this.learnerFactory =
        () ->
            BadInputException.at(
                location, () -> method.prepare(problem, resolved, request.device()));
  }

  /// Returns the resolved value of every setting.
  public JsonNode settings() {
    return Json.toTree(settings);
  }

  /// Returns the scenario of the actual plant, with the seed of the request.
  public Scenario getScenario() {
    return scenario.withSeed(request.seed());
  }

  /// Returns the scenario keys that the method and its state estimator are designed for.
  public ScenarioSpec getKnownScenario() {
    return scenario.getDesignScenario().getSpec();
  }

  /// Returns the parts of the plant's equations that learning may read.
  public Knowledge getKnowledge() {
    return knowledge;
  }

  /// Returns the differences between these settings and the published algorithm.
  public List<String> getDepartures() {
    return departures;
  }

  /// Returns false for the paper preset on a task that has no published settings.
  public boolean isApplicable() {
    return isApplicable;
  }

  /// Prepares the method now, to report settings that do not fit the task before training starts.
  ///
  /// @throws BadInputException if a setting does not fit the task
  public void validateSettings() {
    try {
      getLearner();
    } catch (BadInputException | CancellationException e) {
      throw e;
    } catch (RuntimeException | LinkageError | OutOfMemoryError | StackOverflowError _) {
      // Learning repeats the preparation, and records this exception as its failure.
    }
  }

  /// Learns on a simulation of the request's actual plant.
  public MeteredOutcome learn(ProgressListener progress) {
    return learn(progress, Checkpoint.NONE);
  }

  /// Learns on `plant`, an environment in physical units. The first call prepares the method. An
  /// unexpected exception gives a failed outcome.
  ///
  /// @throws BadInputException if a setting does not fit the task
  /// @throws CancellationException if an interrupt of the calling thread stopped the method
  public MeteredOutcome learn(Environment plant, ProgressListener progress) {
    return runLearner(plant, progress, Checkpoint.NONE, Optional.empty());
  }

  MeteredOutcome learn(ProgressListener progress, Checkpoint checkpoint) {
    return runLearner(
        task.createEnvironment(getScenario()), progress, checkpoint, Optional.empty());
  }

  /// Learns from logs. Any episode that the method starts runs on the identified model.
  MeteredOutcome learn(LoggedDataset dataset, ProgressListener progress) {
    var identifiedPlant =
        new SimulatedEnvironment(
            dataset.model().getPlant(), dataset.model().getFrame().getTrim().x());
    return runLearner(identifiedPlant, progress, Checkpoint.NONE, Optional.of(dataset));
  }

  String getMethodName() {
    return methodName;
  }

  /// Returns the method's back end on this machine, if it has several.
  ///
  /// @throws BadInputException if the request's device is not available
  public Optional<String> findBackendName() {
    return isApplicable ? backendNameSupplier.get() : Optional.empty();
  }

  boolean isPrepared() {
    return learner != null;
  }

  /// Returns why the method cannot learn from logs with these settings; empty if it can.
  public Optional<String> getLogUnsupportedReason() {
    return logUnsupportedReason;
  }

  private MeteredOutcome runLearner(
      Environment plant,
      ProgressListener progress,
      Checkpoint checkpoint,
      Optional<LoggedDataset> dataset) {
    // Each call has its own meter, so a timing repeat does not spend the budget of the run. With
    // logs, `plant` is a model, which no budget limits.
    Budget budget = dataset.isPresent() ? Budget.UNLIMITED : request.budget();
    var meteredPlant = new MeteredEnvironment(plant, budget);
    UnaryOperator<Learned> designer = learned -> designController(learned, dataset);
    var publisher = new PolicyPublisher(progress, designer, !budget.isUnlimited());
    long endNanos = 0;
    OptionalLong startNanos = OptionalLong.empty();
    ModelUsage modelUsage = modelGuard.getUsage();
    LearningOutcome outcome;
    try {
      Learner preparedLearner = getLearner();
      LearningContext context = createContext(meteredPlant, publisher, checkpoint, dataset);
      boolean mayReadDrift = knowledge == Knowledge.MODEL || knowledge == Knowledge.ACTUAL_PLANT;
      modelGuard.restrictAccess(mayReadDrift, knowledge != Knowledge.NOTHING);
      startNanos = OptionalLong.of(System.nanoTime());
      try {
        outcome =
            new LearningOutcome.Completed(
                Objects.requireNonNull(
                    preparedLearner.learn(context), "the learner returned null"));
      } catch (RuntimeException e) {
        ErrorDetail cause = findExhaustion(e).orElseThrow(() -> e).getDetail();
        outcome = new LearningOutcome.BudgetExhausted(Optional.empty(), cause);
      } finally {
        // The design of the estimator is the trainer's work, and is not charged to the method.
        endNanos = System.nanoTime();
        modelUsage = modelGuard.getUsage();
      }
      outcome = completeOutcome(outcome, publisher, designer);
    } catch (BadInputException | CancellationException e) {
      throw e;
    } catch (LearningFailure failure) {
      outcome = new LearningOutcome.Failed(failure);
    } catch (RuntimeException | LinkageError | OutOfMemoryError | StackOverflowError e) {
      var failure =
          new LearningFailure(Status.FAILED, RunError.METHOD_CRASHED, methodName, e.toString());
      failure.initCause(e);
      outcome = new LearningOutcome.Failed(failure);
    }
    if (startNanos.isEmpty()) {
      return new MeteredOutcome(outcome, Counts.createEmpty(Counts.DataSource.MODEL), 0);
    }
    double elapsedSeconds =
        (endNanos - startNanos.getAsLong()) / 1e9 + checkpoint.getPreviousSeconds();
    Counts counts = Counts.of(outcome.getIterationCount(), meteredPlant.getUsage(), modelUsage);
    return new MeteredOutcome(outcome, counts, elapsedSeconds);
  }

  /// Gives `outcome` its complete controller.
  private static LearningOutcome completeOutcome(
      LearningOutcome outcome, PolicyPublisher publisher, UnaryOperator<Learned> designer) {
    return switch (outcome) {
      case LearningOutcome.Completed(Learned learned) ->
          new LearningOutcome.Completed(designer.apply(learned));
      case LearningOutcome.BudgetExhausted exhausted ->
          new LearningOutcome.BudgetExhausted(publisher.findLastPublished(), exhausted.cause());
      case LearningOutcome.Failed failed -> failed;
    };
  }

  private Learned designController(Learned learned, Optional<LoggedDataset> dataset) {
    Optional<PlantEstimate> estimate =
        learned.plantEstimate().or(() -> dataset.map(LoggedDataset::plantEstimate));
    return learned.withPolicy(OutputFeedback.design(designProblem, learned.policy(), estimate));
  }

  /// A learner's own executor may have wrapped the exception.
  private static Optional<BudgetExhaustedException> findExhaustion(RuntimeException error) {
    return Stream.<Throwable>iterate(error, Objects::nonNull, Throwable::getCause)
        .limit(error instanceof LearningFailure ? 0 : MAX_CAUSE_DEPTH)
        .filter(BudgetExhaustedException.class::isInstance)
        .map(BudgetExhaustedException.class::cast)
        .findFirst();
  }

  private static <S extends Record> S applyTables(
      S defaults, Class<S> type, List<TomlNode> tables) {
    S result = defaults;
    for (TomlNode table : tables) {
      result = SettingsBinder.applyOverrides(result, type, table);
    }
    return result;
  }

  private Learner getLearner() {
    if (!isApplicable) {
      throw new LearningFailure(
          Status.NOT_APPLICABLE, RunError.NO_PUBLISHED_SETTINGS, methodName, task.name());
    }
    if (learner == null) {
      learner = learnerFactory.get();
    }
    return learner;
  }

  private LearningContext createContext(
      MeteredEnvironment plant,
      ProgressListener progress,
      Checkpoint checkpoint,
      Optional<LoggedDataset> dataset) {
    return new LearningContext(
        new DesignEnvironment(plant, task.frame()),
        plant,
        knowledge == Knowledge.ACTUAL_PLANT
            ? Optional.of(task.createActualModel(scenario))
            : Optional.empty(),
        request.initialState().map(task.frame()::toDesignState),
        request.seed(),
        request.threadCount(),
        progress,
        dataset,
        checkpoint);
  }
}
