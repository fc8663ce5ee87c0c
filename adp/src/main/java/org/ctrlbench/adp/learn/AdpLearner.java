package org.ctrlbench.adp.learn;

import java.util.List;
import java.util.stream.Stream;
import org.ctrlbench.adp.algorithm.AdpAlgorithm;
import org.ctrlbench.adp.algorithm.PolicyIterate;
import org.ctrlbench.adp.algorithm.RankDeficiencyException;
import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.AdpLearningError;
import org.ctrlbench.adp.data.Allowance;
import org.ctrlbench.adp.data.DataRequest;
import org.ctrlbench.adp.data.DivergenceException;
import org.ctrlbench.adp.data.ExcitationSignal;
import org.ctrlbench.adp.data.LogDataSource;
import org.ctrlbench.adp.data.LqrValueMetric;
import org.ctrlbench.adp.data.Observation;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.RestartDataSource;
import org.ctrlbench.adp.data.SingleRunDataSource;
import org.ctrlbench.adp.data.SolverLimitException;
import org.ctrlbench.adp.data.TrainingDataSource;
import org.ctrlbench.adp.data.WeightedInterval;
import org.ctrlbench.adp.rollout.ClosedLoopTrimEstimator;
import org.ctrlbench.adp.rollout.RolloutDataSource;
import org.ctrlbench.adp.rollout.RolloutPlan;
import org.ctrlbench.adp.rollout.RolloutRunner;
import org.ctrlbench.adp.rollout.TrimEstimator;
import org.ctrlbench.adp.selection.PolicyEvaluator;
import org.ctrlbench.adp.settings.AdpSettings;
import org.ctrlbench.adp.settings.DataSettings;
import org.ctrlbench.adp.settings.SpiSettings;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.sim.PlantUsage;
import org.ctrlbench.models.identification.ModelCalibrator;
import org.ctrlbench.models.identification.SlidingDetector;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.Learner;
import org.ctrlbench.models.method.LearningContext;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.LoggedDataset;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.problem.Problem;

/// The learner of all four methods. It estimates the trim, calibrates the model, selects the data
/// source, and runs an iteration loop.
public final class AdpLearner implements Learner {
  /// Calibration runs the equivalent of this many transients, and samples at most so many
  /// observations.
  private static final int CALIBRATION_TRANSIENT_COUNT = 8;

  private static final int MAX_CALIBRATION_SAMPLE_COUNT = 300;

  /// Newton's method for the trim needs a budget of this many episodes for each state and input.
  private static final int MIN_TRIM_EPISODES_PER_VARIABLE = 30;

  /// A fixed design uses this share of the plant seconds, which leaves room for rounding to
  /// samples.
  private static final double FIXED_DESIGN_SHARE = 0.99;

  /// Pulses are shortened until this many fit a budget of plant seconds.
  private static final int MIN_PULSE_COUNT = 1000;

  private final Problem problem;
  private final AdpSettings settings;
  private final AdpInitialization initialization;
  private final AlgorithmSpec algorithmSpec;
  private final LqrValueMetric valueMetric;
  private final DesignModel zeroDynamicsModel;

  /// Used only for the diagnostics.
  private final Linearization nominalLinearization;

  /// Reads all that learning needs of the nominal model, which is inaccessible afterwards.
  public AdpLearner(
      Problem problem,
      AdpSettings settings,
      AdpInitialization initialization,
      AlgorithmSpec algorithmSpec) {
    this.problem = problem;
    this.settings = settings;
    this.initialization = initialization;
    this.algorithmSpec = algorithmSpec;
    this.valueMetric = new LqrValueMetric(problem);
    this.zeroDynamicsModel = problem.model().createZeroDynamicsModel();
    this.nominalLinearization = problem.model().linearize();
  }

  @Override
  public Learned learn(LearningContext context) {
    new EnvironmentRequirements(problem, settings, zeroDynamicsModel.getEquations().getStateNames())
        .checkEnvironment(context);
    RolloutRunner runner = locateTrim(createRunner(createPlant(context), context), context);
    ValidationPlan plan = ValidationPlan.of(runner.getPlant());
    // Batch SPI learns on its model, so under a small budget all episodes calibrate that model.
    boolean runsOnModel =
        validatesPolicies() && !plan.validatesOnPlant() && settings instanceof SpiSettings;
    double budgetShare =
        plan.validatesOnPlant()
            ? ValidatedIterationLoop.BUDGET_SHARE
            : runsOnModel ? 1 : OffPolicyIterationLoop.BUDGET_SHARE;
    var rollouts = new RolloutDataSource(runner, context.random("cloud"), budgetShare);
    DesignModel model = problem.model().withTrim(runner.getPlant().getFrame().getTrim());
    if (settings.calibrate()) {
      model = calibrateModel(model, runner.getPlant(), rollouts);
    }
    if (!runsOnModel) {
      return runLoop(runner, rollouts, plan, model, context);
    }
    PlantContext simulated = runner.getPlant().simulateModel(model);
    RolloutRunner modelRunner = createRunner(simulated, context);
    try {
      var modelRollouts = new RolloutDataSource(modelRunner, context.random("model"), 1);
      return runLoop(modelRunner, modelRollouts, ValidationPlan.of(simulated), model, context);
    } finally {
      PlantUsage usage = simulated.meter().getUsage();
      model.countRollouts(usage.episodes(), usage.samples());
    }
  }

  private Learned runLoop(
      RolloutRunner runner,
      RolloutDataSource rollouts,
      ValidationPlan plan,
      DesignModel model,
      LearningContext context) {
    PlantContext plant = runner.getPlant();
    PolicyIterate initialIterate = algorithmSpec.initialIterate();
    TrainingDataSource dataSource = selectDataSource(plant, rollouts, context);
    AdpAlgorithm algorithm = algorithmSpec.factory().createAlgorithm(plant, model, dataSource);
    var recorder =
        new DiagnosticsRecorder(
            plant, nominalLinearization, algorithm, initialIterate, context.progress());
    recorder.publishInitialPolicy(initialIterate);
    var run = new LearningRun(plant, settings, algorithm, dataSource, recorder);
    List<BasisSet> stages = initialization.stages();
    try {
      LoopResult result;
      if (!validatesPolicies()) {
        result =
            new FixedIterationLoop(run, context.progress())
                .runStages(stages, initialIterate, initialization.initialIterate().law());
      } else if (plan.validatesOnPlant()) {
        // Under logs the environment is an identified model, whose episodes must not become data.
        PolicyEvaluator evaluator =
            context.loggedDataset().isPresent()
                    || algorithm.getRequiredContent() == DataRequest.Content.INITIAL_STATES
                ? (law, y, maxCost) ->
                    runner.runRollout(law, y, plan.createSpec(maxCost), false).result()
                : (law, y, maxCost) ->
                    rollouts.runValidationEpisode(law, y, plan.createSpec(maxCost));
        result =
            new ValidatedIterationLoop(run, context, plan, evaluator, initialIterate)
                .runStages(stages);
      } else {
        result =
            new OffPolicyIterationLoop(run, context.progress(), initialIterate).runStages(stages);
      }
      return recorder.createLearned(
          result.iterate(),
          Stream.concat(result.warning().stream(), dataSource.findWarning().stream()).toList());
    } catch (DivergenceException e) {
      throw recorder.createFailure(e);
    } catch (SolverLimitException e) {
      throw recorder.createFailure(e);
    } catch (RankDeficiencyException e) {
      throw recorder.createFailure(e);
    }
  }

  private boolean validatesPolicies() {
    return settings.data().mode() == DataSettings.SamplingMode.SAMPLED_STATES;
  }

  private boolean estimatesTrim() {
    return settings.search().estimateTrim()
        && settings.data().mode() != DataSettings.SamplingMode.SINGLE_RUN;
  }

  private PlantContext createPlant(LearningContext context) {
    return new PlantContext(
        context.environment(),
        context.meter(),
        zeroDynamicsModel,
        problem.scenario(),
        problem.frame(),
        problem.cost(),
        problem.scales(),
        valueMetric,
        context.threadCount());
  }

  private RolloutRunner createRunner(PlantContext plant, LearningContext context) {
    // Exact measurements make a short pulse as informative as a long one.
    double intervalSeconds =
        Math.min(
            settings.search().intervalSeconds(),
            plant.isSampled()
                ? Double.POSITIVE_INFINITY
                : plant.meter().getBudget().maxPlantSeconds() / MIN_PULSE_COUNT);
    // A stream's name is part of its seed, so renaming it changes the results.
    return new RolloutRunner(
        plant, context.random("excitation"), intervalSeconds, settings.data().tolerance());
  }

  /// Returns `runner` about the actual plant's trim. The first episode starts at the request's
  /// initial state; a single run, and restarts that nothing precedes, start there themselves.
  private RolloutRunner locateTrim(RolloutRunner runner, LearningContext context) {
    PlantContext plant = runner.getPlant();
    if (context.loggedDataset().isPresent()) {
      return runner.withPlant(
          plant.withTrim(context.loggedDataset().get().model().getFrame().getTrim()));
    }
    Law law = initialization.initialIterate().law();
    Coordinates coordinates = plant.getCoordinates();
    boolean allowsShortEpisodes =
        !plant.isSampled()
            && plant.listAllowedStarts().isEmpty()
            && plant.getRemainingAllowance().episodeCount()
                >= MIN_TRIM_EPISODES_PER_VARIABLE
                    * (coordinates.size() + coordinates.getInputCount());
    if (estimatesTrim() && !allowsShortEpisodes) {
      double[] start = context.initialState().orElseGet(plant::getTrimStart);
      return ClosedLoopTrimEstimator.estimateTrim(runner, law, start);
    }
    if (validatesPolicies() || estimatesTrim() || settings.calibrate()) {
      var spec =
          RolloutPlan.createUnexcited(
              settings.search().intervalSeconds() * 2, Double.POSITIVE_INFINITY);
      context.initialState().ifPresent(y -> runner.runRollout(law, y, spec, false));
    }
    return estimatesTrim() ? runner.withPlant(TrimEstimator.estimateTrim(plant)) : runner;
  }

  private TrainingDataSource selectDataSource(
      PlantContext plant, RolloutDataSource rollouts, LearningContext context) {
    if (context.loggedDataset().isPresent()) {
      LoggedDataset log = context.loggedDataset().get();
      return new LogDataSource(
          plant,
          log.windows(),
          log.noiseStandardDeviations().stream().mapToDouble(Double::doubleValue).toArray(),
          validatesPolicies());
    }
    Allowance allowance = plant.getRemainingAllowance();
    DataSettings data =
        settings
            .data()
            .limitEpisodes(allowance.episodeCount(), FIXED_DESIGN_SHARE * allowance.seconds());
    ExcitationSignal excitation = initialization.excitation();
    return switch (data.mode()) {
      case SAMPLED_STATES -> rollouts;
      case RESTARTS -> new RestartDataSource(plant, data, context.initialState(), excitation);
      case SINGLE_RUN -> new SingleRunDataSource(plant, data, context.initialState(), excitation);
    };
  }

  private DesignModel calibrateModel(
      DesignModel model, PlantContext plant, RolloutDataSource rollouts) {
    List<Observation> observations =
        rollouts.exploreRanges(
            initialization.initialIterate().law(),
            CALIBRATION_TRANSIENT_COUNT,
            /* excited= */ true);
    if (observations.isEmpty()) {
      throw new LearningFailure(
          Status.INSUFFICIENT_DATA, AdpLearningError.CALIBRATION_WITHOUT_DATA);
    }
    var slidingDetector = new SlidingDetector(model);
    List<WeightedInterval> intervals =
        Observation.sampleByPriority(observations, MAX_CALIBRATION_SAMPLE_COUNT).stream()
            .flatMap(observation -> observation.intervals().stream())
            .filter(weighted -> !slidingDetector.isSliding(weighted.interval()))
            .toList();
    if (intervals.isEmpty()) {
      throw new LearningFailure(Status.INSUFFICIENT_DATA, AdpLearningError.CALIBRATION_SLIDES);
    }
    return new ModelCalibrator(
            plant.getCoordinates(),
            intervals.stream().map(WeightedInterval::interval).toList(),
            plant.getHalfRanges())
        .fitBestModel(model)
        .model();
  }
}
