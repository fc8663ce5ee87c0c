package org.ctrlbench.ipa;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.scenario.ResetRule;
import org.ctrlbench.envs.sim.EnvironmentSpec;
import org.ctrlbench.envs.sim.Episode;
import org.ctrlbench.ipa.ExcitationStage.Termination;
import org.ctrlbench.ipa.SampledExcitationRunner.LoggedEpisode;
import org.ctrlbench.models.logged.LogAnalysis;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.method.LearningContext;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.LoggedDataset;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scenarios;
import org.ctrlbench.numerics.linalg.LyapunovSolver;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// Obtains IPA's data from logs, from a sampled episode or from a continuous-time one.
///
/// A sampled episode is treated as a log: the shared identification gives the model, and windows
/// give the integrals. A continuous-time episode has exact integrals, and is treated as a log only
/// if a calibration does not explain it.
final class DataCollector {
  /// The plant is controllable if its Gramian, scaled to a unit diagonal, has no smaller
  /// eigenvalue.
  private static final double MIN_GRAMIAN_EIGENVALUE = 1e-12;

  private static final int MAX_STAGE_ROW_COUNT = 10_000;

  private final Problem problem;
  private final IpaSettings settings;
  private final ExcitationRunner continuousRunner;
  private final SampledExcitationRunner sampledRunner;

  DataCollector(Problem problem, IpaSettings settings) {
    this.problem = problem;
    this.settings = settings;
    var signals = new EpisodeSignals(settings, problem.coordinates());
    this.continuousRunner = new ExcitationRunner(problem, settings, signals);
    this.sampledRunner =
        new SampledExcitationRunner(
            problem, settings, signals, continuousRunner.getBoundaryTimes());
  }

  /// @throws LearningFailure if the data give no model
  TrainingData collectData(LearningContext context) {
    if (context.loggedDataset().isPresent()) {
      return convertDataset(context.loggedDataset().get(), problem.model(), Optional.empty());
    }
    DesignModel model = context.actualPlant().orElse(problem.model());
    if (model.getFrame().getCoordinates().size() != problem.coordinates().size()) {
      throw new LearningFailure(Status.NOT_APPLICABLE, IpaError.ACTUAL_PLANT_HAS_FURTHER_STATES);
    }
    Budget budget = context.meter().getRemainingBudget();
    if (budget.maxPlantSeconds() == 0) {
      throw new LearningFailure(Status.INSUFFICIENT_DATA, IpaError.NO_PLANT_TIME);
    }
    return context.environmentSpec().isSampled() || !continuousRunner.fitsMeasurementBudget(budget)
        ? runSampledEpisode(context, model, budget)
        : runContinuousEpisode(context, model, budget);
  }

  /// @param givenModel the model for the actual plant, unless the settings fit one
  private TrainingData convertDataset(
      LoggedDataset dataset, DesignModel givenModel, Optional<Termination> termination) {
    boolean isFitted = settings.modelSource().isFitted();
    int minWindowCount = Arrays.stream(settings.intervalCounts()).max().orElseThrow();
    return new TrainingData(
        ExcitationStage.groupWindows(
            dataset.windows(), settings.stageAmplitudes(), minWindowCount, problem),
        dataset.model().getFrame(),
        isFitted
            ? new ModelEstimate(dataset.model(), dataset.relativeResidual())
            : new ModelEstimate(givenModel, null),
        dataset.relativeResidual(),
        termination,
        Optional.of(dataset.plantEstimate()).filter(_ -> isFitted));
  }

  private TrainingData runSampledEpisode(
      LearningContext context, DesignModel model, Budget budget) {
    LoggedEpisode episode =
        sampledRunner.runEpisode(
            context.environment().getPhysicalEnvironment(),
            problem.frame().toPhysicalState(selectInitialState(context)),
            budget,
            context.random("probe"));
    Optional<Termination> termination = episode.termination();
    requireCompleteUnlessFitted(termination);
    try {
      return convertDataset(
          LogAnalysis.analyzeEpisodes(problem, List.of(episode.log())), model, termination);
    } catch (LearningFailure failure) {
      throw termination
          .map(cause ->
              cause.createFailure(
                  ErrorDetail.of(
                      IpaError.EPISODE_TOO_SHORT, episode.log().getRowCount() - 1, cause.reason())))
          .orElse(failure);
    }
  }

  private TrainingData runContinuousEpisode(
      LearningContext context, DesignModel model, Budget budget) {
    Frame frame = model.getFrame();
    List<ExcitationStage> stages =
        continuousRunner.runEpisode(
            startEpisode(context, frame), frame, budget, context.random("probe"));
    Optional<Termination> termination = stages.getLast().termination();
    requireCompleteUnlessFitted(termination);
    ModelEstimate estimate =
        settings.modelSource().isFitted()
            ? ModelEstimate.fitEpisode(stages, problem, settings)
            : new ModelEstimate(model, null);
    var data = new TrainingData(stages, frame, estimate, 0, termination, Optional.empty());
    return estimate.explainsEpisode() || !settings.calibrate() ? data : identifyEpisode(data);
  }

  /// Treats a continuous-time episode as a log, because neither parameters nor an affine term
  /// explain it: the plant has a disturbance, a lag or a further term. If that gives no model
  /// either, `data` remain.
  private TrainingData identifyEpisode(TrainingData data) {
    double rowSeconds = Scenarios.getDefaultSampleTime(problem.scales());
    List<Log> logs =
        data.stages().stream()
            .map(stage ->
                StageResampler.resampleStage(stage, data.frame(), rowSeconds, MAX_STAGE_ROW_COUNT))
            .toList();
    try {
      return convertDataset(
          LogAnalysis.analyzeEpisodes(problem, logs), problem.model(), data.termination());
    } catch (LearningFailure _) {
      return data;
    }
  }

  private void requireCompleteUnlessFitted(Optional<Termination> termination) {
    if (termination.isPresent() && !settings.modelSource().isFitted()) {
      throw termination
          .get()
          .createFailure(ErrorDetail.of(IpaError.EPISODE_DIVERGED, termination.get().reason()));
    }
  }

  /// Starts the episode in `frame`, at an initial state that is given in the nominal frame.
  private Episode startEpisode(LearningContext context, Frame frame) {
    double[] nominalState = selectInitialState(context);
    double[] state = frame.toDesignState(problem.frame().toPhysicalState(nominalState));
    for (IntegralState integrator : problem.coordinates().integrators()) {
      state[integrator.index()] = nominalState[integrator.index()];
    }
    // The regression needs plain integrals, so the episode's controller applies the anti-windup.
    return context.environment().withFrame(frame.withoutAntiWindup()).start(state);
  }

  /// Returns the design state at which the episode starts. If the plant can be reset only to the
  /// trim and the task's starts, it is the trim, or the nearest start if the probe would leave a
  /// mode at rest.
  private double[] selectInitialState(LearningContext context) {
    if (context.initialState().isPresent()) {
      return context.initialState().get();
    }
    EnvironmentSpec spec = context.environmentSpec();
    if (spec.resetRule() == ResetRule.ANY) {
      return Arrays.copyOf(settings.initialState(), problem.coordinates().size());
    }
    List<double[]> starts = spec.allowedStarts();
    if (isControllable()) {
      return starts.getFirst();
    }
    return starts.stream()
        .filter(y -> problem.scales().region().computeNormalizedDistance(y) > 0)
        .min(Comparator.comparingDouble(problem.scales().region()::computeNormalizedDistance))
        .orElse(starts.getFirst());
  }

  private boolean isControllable() {
    Linearization linearization = problem.model().linearize();
    SimpleMatrix A = Lqr.computeClosedLoopMatrix(linearization, settings.initialGain());
    SimpleMatrix B = Matrices.fromRows(linearization.B());
    // A W + W Aᵀ + B Bᵀ = 0
    SimpleMatrix W = LyapunovSolver.solve(A.transpose(), B.mult(B.transpose()));
    return W.diag().elementMin() > 0
        && Matrices.computeMinScaledEigenvalue(W) > MIN_GRAMIAN_EIGENVALUE;
  }
}
