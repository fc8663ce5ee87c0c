package org.ctrlbench.fvi.training;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.fvi.backend.FviSession;
import org.ctrlbench.fvi.backend.OptimizerSpec;
import org.ctrlbench.fvi.backend.RolloutSpec;
import org.ctrlbench.fvi.backend.TargetBatch;
import org.ctrlbench.fvi.backend.TargetSpec;
import org.ctrlbench.fvi.backend.TrainingResult;
import org.ctrlbench.fvi.critic.NetworkCritic;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.problem.FeatureMap;
import org.ctrlbench.fvi.settings.FitSettings;
import org.ctrlbench.fvi.settings.FviSettings;
import org.ctrlbench.fvi.settings.SamplingSettings;
import org.ctrlbench.fvi.settings.SamplingSettings.Mode;
import org.ctrlbench.fvi.training.PolicyValidator.Validation;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.LearningContext;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.Policy;

/// One run of fitted value iteration. Each iteration simulates the greedy policy of the current
/// network from a set of states, and fits the network to the resulting returns.
///
/// The main iterations are numbered from 1; warm-start iterations have indices of 0 or less.
final class ValueIteration {
  /// A target exceeds the quadratic value by at most this multiple of the highest validation cost.
  private static final double MAX_EXCESS_COST_RATIO = 3;

  private final FviComponents components;
  private final FviSession session;
  private final LearningContext context;
  private final FviSettings settings;
  private final Mode mode;
  private final PolicyValidator validator;
  private final TrainingState initialState;
  private final StateBox clipBox;
  private final RolloutSpec rtdpRollout;
  private final Map<String, List<double[]>> uniformStatesByStream = new HashMap<>();

  /// Computes the state before the first iteration. In on-policy mode this validates the initial
  /// network, whose trajectories determine the clip box, so it also runs before a resumption.
  ValueIteration(FviComponents components, FviSession session, LearningContext context) {
    this.components = components;
    this.session = session;
    this.context = context;
    settings = components.settings;
    mode = settings.sampling().mode();
    validator = new PolicyValidator(components);
    EnsembleWeights weights = session.getWeights();
    List<double[]> storedStates = mode == Mode.RTDP ? sampleUniformStates("states") : List.of();
    var state = new TrainingState(weights, weights, storedStates, TrainingHistory.EMPTY);
    List<double[]> visitedStates = List.of();
    if (mode == Mode.ON_POLICY) {
      Validation validation = validator.validatePolicy(session, 0);
      visitedStates = validation.successfulStates();
      state = recordValidation(state, validation);
    }
    initialState = state;
    clipBox = components.selectClipBox(visitedStates);
    rtdpRollout = components.createRtdpRollout(clipBox);
  }

  /// Runs the iterations that the checkpoint does not contain.
  ///
  /// @throws LearningFailure if a target, a weight or the loss is not finite
  Learned trainNetwork(Optional<String> backendWarning) {
    Optional<TrainingState> savedState =
        context
            .checkpoint()
            .loadState(content ->
                TrainingState.fromBytes(
                    content, initialState.weights(), components.loop.getStateCount()));
    savedState.map(TrainingState::weights).ifPresent(session::setWeights);
    TrainingState state = savedState.orElse(initialState);
    state = runIterations(state, 0, components.createWarmStartRollout(clipBox));
    if (getIteration(state) == 0) {
      EnsembleWeights startWeights = state.weights();
      context.progress().publishInitialPolicy(() -> createPolicy(startWeights));
    } else {
      publishPolicy(state);
    }
    state =
        runIterations(state, settings.iterationCount(), components.createTrainingRollout(clipBox));
    recordModelUsage(state.history());
    var warnings = new ArrayList<String>();
    savedState.ifPresent(saved ->
        warnings.add(
            "Resumed after %s."
                .formatted(MessageFormats.formatCount(saved.getCompletedCount(), "iteration"))));
    state.history().formatRegressionWarning(getIteration(state)).ifPresent(warnings::add);
    backendWarning.ifPresent(warnings::add);
    session.getWarning().ifPresent(warnings::add);
    return new Learned(
        createPolicy(state.selectedWeights()),
        getIteration(state),
        state.history(),
        String.join(" ", warnings));
  }

  /// Returns the index of the last completed iteration.
  private int getIteration(TrainingState state) {
    return state.getCompletedCount() - components.getWarmStartIterationCount();
  }

  private TrainingState runIterations(
      TrainingState firstState, int lastIteration, RolloutSpec rollout) {
    int totalCount = components.getWarmStartIterationCount() + settings.iterationCount();
    TrainingState state = firstState;
    while (getIteration(state) < lastIteration) {
      state = fitNetwork(state, rollout);
      if (getIteration(state) > 0) {
        state = selectBestNetwork(mode == Mode.RTDP ? collectRtdpStates(state) : state);
        publishPolicy(state);
      }
      context.checkpoint().saveState(state::toBytes);
      context.progress().reportProgress(state.getCompletedCount(), totalCount);
    }
    return state;
  }

  private TrainingState fitNetwork(TrainingState state, RolloutSpec rollout) {
    long startNanos = System.nanoTime();
    boolean isWarmStart = getIteration(state) < 0;
    SplittableRandom random = createRandom("iteration", state);
    List<double[]> states =
        switch (mode) {
          case DP -> sampleUniformStates(isWarmStart ? "warm states" : "states");
          case RTDP -> state.storedStates();
          case ON_POLICY ->
              new OnPolicyStateSampler(components.samplingBox, clipBox, components.halfRanges)
                  .sampleStates(settings.sampling().stateCount(), state.storedStates(), random);
        };
    TargetSpec target = components.createTargetSpec(computeMaxExcessValue(state.history()));
    TargetBatch targets = session.computeTargets(states, rollout, target, random.nextLong());
    OptionalInt invalidIndex = targets.findNonFiniteTarget();
    if (invalidIndex.isPresent()) {
      throw createDivergenceFailure(
          state,
          ErrorDetail.of(
              FviTrainingError.NON_FINITE_TARGET,
              formatIteration(state),
              states.get(invalidIndex.getAsInt())));
    }
    FitSettings fit = settings.fit();
    double learningRate =
        isWarmStart
            ? settings.warmStart().learningRate()
            : fit.computeLearningRate(getIteration(state), settings.iterationCount());
    var optimizer = new OptimizerSpec(fit.epochCount(), fit.batchSize(), learningRate);
    TrainingResult result = session.fitNetwork(targets, optimizer, random.nextLong());
    EnsembleWeights weights = session.getWeights();
    FeatureMap featureMap = components.loop.getFeatureMap();
    if (featureMap.hasFastFeatures()) {
      weights = WeightInitializer.resetFastRows(weights, featureMap);
      session.setWeights(weights);
    }
    if (!weights.isFinite() || !Double.isFinite(result.meanLoss())) {
      throw createDivergenceFailure(
          state,
          ErrorDetail.of(
              FviTrainingError.NON_FINITE_WEIGHTS, formatIteration(state), learningRate));
    }
    long transitionCount = (long) states.size() * target.stepCount();
    WorkCounts work =
        WorkCounts.of(rollout, states.size(), transitionCount, result.stepCount(), startNanos);
    return state
        .withWeights(weights)
        .withHistory(state.history().withFit(isWarmStart, work, result.meanLoss()));
  }

  /// Without discounting, the value of an unrecoverable state would grow without bound.
  private double computeMaxExcessValue(TrainingHistory history) {
    return history
        .findValidation(history.selectedIteration())
        .or(() -> history.findValidation(0))
        .filter(result -> mode == Mode.ON_POLICY && result.maxCost() > 0)
        .map(result -> MAX_EXCESS_COST_RATIO * result.maxCost())
        .orElse(Double.POSITIVE_INFINITY);
  }

  /// Replaces the oldest states of the RTDP buffer by those of new exploration rollouts.
  private TrainingState collectRtdpStates(TrainingState state) {
    long startNanos = System.nanoTime();
    SamplingSettings.Rtdp rtdp = settings.sampling().rtdp();
    int stepInterval = components.getRtdpStepInterval();
    SplittableRandom random = createRandom("replay", state);
    List<double[]> initialStates =
        components.rtdpBox.sampleUniformStates(rtdp.rolloutCount(), random);
    List<double[]> newStates =
        session.collectStates(
            initialStates, rtdpRollout, rtdp.statesPerRollout(), stepInterval, random.nextLong());
    List<double[]> buffer =
        Stream.concat(state.storedStates().stream(), newStates.stream())
            .skip(newStates.size())
            .toList();
    long transitionCount = (rtdp.statesPerRollout() - 1L) * stepInterval * rtdp.rolloutCount();
    WorkCounts work =
        WorkCounts.of(rtdpRollout, rtdp.rolloutCount(), transitionCount, 0, startNanos);
    return state.withStoredStates(buffer).withHistory(state.history().withEvaluation(work));
  }

  /// Validates the network if a validation is due, and updates the selected network.
  private TrainingState selectBestNetwork(TrainingState state) {
    int iteration = getIteration(state);
    int interval = settings.validation().iterationInterval();
    // The schedule counts back from the last iteration, so the last network is always validated.
    boolean isDue = interval > 0 && (settings.iterationCount() - iteration) % interval == 0;
    TrainingState validatedState =
        isDue ? recordValidation(state, validator.validatePolicy(session, iteration)) : state;
    boolean robust = settings.adversaries() != null;
    return !settings.validation().keepBest()
            || validatedState.history().isImprovement(iteration, robust)
        ? validatedState.selectCurrentWeights(iteration)
        : validatedState;
  }

  private TrainingState recordValidation(TrainingState state, Validation validation) {
    return state
        .withStoredStates(
            mode == Mode.ON_POLICY ? validation.sampleCenters() : state.storedStates())
        .withHistory(
            state.history().withEvaluation(validation.work()).withValidation(validation.result()));
  }

  private List<double[]> sampleUniformStates(String streamName) {
    return uniformStatesByStream.computeIfAbsent(
        streamName,
        _ ->
            components.samplingBox.sampleUniformStates(
                settings.sampling().stateCount(), context.random(streamName)));
  }

  private SplittableRandom createRandom(String streamName, TrainingState state) {
    return context.random(streamName + " " + getIteration(state));
  }

  private void publishPolicy(TrainingState state) {
    context.progress().publishPolicy(getIteration(state), () -> createPolicy(state.weights()));
  }

  private Policy createPolicy(EnsembleWeights weights) {
    return new NetworkCritic(components.loop.getFeatureMap(), weights)
        .createGreedyPolicy(components.problem);
  }

  private void recordModelUsage(TrainingHistory history) {
    WorkCounts work = history.training();
    DesignModel model = components.problem.model();
    model.countRollouts(work.episodes(), work.samples());
    model.countEvaluations(work.modelEvaluations(), work.modelDerivativeEvaluations());
  }

  /// Formats the name of the iteration that follows `state`.
  private String formatIteration(TrainingState state) {
    int iteration = getIteration(state);
    return iteration < 0
        ? "Warm-start iteration " + (state.getCompletedCount() + 1)
        : "Iteration " + (iteration + 1);
  }

  private LearningFailure createDivergenceFailure(TrainingState state, ErrorDetail error) {
    recordModelUsage(state.history());
    return new LearningFailure(
        Status.DIVERGED, error, Math.max(0, getIteration(state)), state.history());
  }
}
