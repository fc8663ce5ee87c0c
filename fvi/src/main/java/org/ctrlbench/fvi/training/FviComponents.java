package org.ctrlbench.fvi.training;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.fvi.backend.RolloutSpec;
import org.ctrlbench.fvi.backend.TargetSpec;
import org.ctrlbench.fvi.critic.NetworkCritic;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.problem.AbsoluteAdversaryModel;
import org.ctrlbench.fvi.problem.AdversaryModel.Strengths;
import org.ctrlbench.fvi.problem.ExplorationNoise;
import org.ctrlbench.fvi.problem.FeatureMap;
import org.ctrlbench.fvi.problem.FeatureWhitening;
import org.ctrlbench.fvi.problem.RelativeAdversaryModel;
import org.ctrlbench.fvi.problem.RolloutPerturbation;
import org.ctrlbench.fvi.problem.SymbolicClosedLoop;
import org.ctrlbench.fvi.settings.AdversarySettings;
import org.ctrlbench.fvi.settings.FviSettings;
import org.ctrlbench.fvi.settings.IntegrationScheme;
import org.ctrlbench.fvi.settings.RolloutSettings;
import org.ctrlbench.fvi.settings.SamplingSettings;
import org.ctrlbench.models.method.Require;
import org.ctrlbench.models.problem.Problem;

/// Validates the settings against a task, and derives the closed loop and the specifications that a
/// back end needs.
final class FviComponents {
  final Problem problem;
  final FviSettings settings;
  final StateBox samplingBox;
  final StateBox rtdpBox;
  final SymbolicClosedLoop loop;

  /// The half-range of each fed-back state.
  final List<Double> halfRanges;

  private final Optional<NetworkCritic> savedNetwork;
  private final Optional<StateBox> configuredClipBox;

  /// @param savedNetwork supplies the features and initial weights, if present
  /// @throws BadInputException if the settings are invalid for the task
  FviComponents(Problem problem, FviSettings settings, Optional<NetworkCritic> savedNetwork) {
    this.problem = problem;
    this.settings = settings;
    this.savedNetwork = savedNetwork;
    List<String> stateNames = problem.coordinates().stateNames();
    samplingBox = StateBox.of("sampling.box", settings.sampling().box(), stateNames);
    rtdpBox = StateBox.of("sampling.rtdp.box", settings.sampling().rtdp().box(), stateNames);
    configuredClipBox =
        Optional.of(settings.rollout().clipBounds())
            .filter(bounds -> bounds.length > 0)
            .map(bounds -> StateBox.of("rollout.clip", bounds, stateNames));
    if (settings.sampling().mode() == SamplingSettings.Mode.RTDP) {
      Require.between("sampling.rtdp.interval / rollout.dt", computeRtdpStepRatio(), 0, 10_000);
    }
    halfRanges =
        Arrays.stream(problem.scales().region().getHalfRanges())
            .limit(problem.coordinates().feedbackStateCount())
            .boxed()
            .toList();
    FeatureMap featureMap =
        savedNetwork.map(NetworkCritic::getFeatureMap).orElseGet(this::createFeatureMap);
    loop =
        new SymbolicClosedLoop(
            problem, featureMap, resolveUncertainNames(), settings.rollout().saturate());
  }

  int getWarmStartIterationCount() {
    return savedNetwork.isPresent() ? 0 : settings.warmStart().iterationCount();
  }

  EnsembleWeights createInitialWeights(SplittableRandom random) {
    return savedNetwork
        .map(NetworkCritic::getWeights)
        .orElseGet(() ->
            WeightInitializer.createWeights(settings.network(), loop.getFeatureMap(), random));
  }

  /// Returns `rollout.clip`, or else a box that encloses the sampling box and `visitedStates`.
  StateBox selectClipBox(List<double[]> visitedStates) {
    return configuredClipBox.orElseGet(() ->
        new ClipBoundsSelector(
                problem, settings.rollout().dt(), loop.getFeatureMap().getFastStateIndices().size())
            .selectBounds(samplingBox, visitedStates));
  }

  TargetSpec createTargetSpec(double maxExcessValue) {
    RolloutSettings rollout = settings.rollout();
    return new TargetSpec(
        rollout.stepCount(),
        rollout.lambda(),
        rollout.computeDiscountRate(),
        maxExcessValue,
        settings.fit().relativeLoss());
  }

  RolloutSpec createTrainingRollout(StateBox clipBox) {
    return createRollout(createAdversaries(), clipBox.ranges());
  }

  RolloutSpec createWarmStartRollout(StateBox clipBox) {
    var strengths = new Strengths(0, settings.warmStart().actionStrength(), 0, 0);
    return createRollout(
        new AbsoluteAdversaryModel(strengths, settings.rollout().dt()), clipBox.ranges());
  }

  RolloutSpec createValidationRollout() {
    return createRollout(
        RolloutPerturbation.NONE, Collections.nCopies(loop.getStateCount(), Range.UNLIMITED));
  }

  RolloutSpec createRtdpRollout(StateBox clipBox) {
    double dt = settings.rollout().dt();
    // σ = exploration × limit / 1.96
    double noiseLevel = settings.sampling().rtdp().exploration() / 1.96;
    double[] stateIntensities =
        clipBox.ranges().stream().mapToDouble(range -> noiseLevel * range.getHalfWidth()).toArray();
    double[] inputIntensities = new double[problem.coordinates().getInputCount()];
    for (int j = 0; j < inputIntensities.length; j++) {
      double limit = problem.frame().getDesignInputLimit(j).getHalfWidth();
      inputIntensities[j] =
          noiseLevel * (Double.isFinite(limit) ? limit : problem.scales().inputScales()[j]);
    }
    var noise = new ExplorationNoise(stateIntensities, inputIntensities, dt);
    return new RolloutSpec(noise, IntegrationScheme.EULER, dt, halfRanges, clipBox.ranges());
  }

  /// Returns the number of steps between two stored states of an RTDP rollout.
  int getRtdpStepInterval() {
    return (int) Math.max(1, Math.round(computeRtdpStepRatio()));
  }

  private double computeRtdpStepRatio() {
    return settings.sampling().rtdp().intervalSeconds() / settings.rollout().dt();
  }

  private RolloutSpec createRollout(RolloutPerturbation perturbation, List<Range> clipBounds) {
    RolloutSettings rollout = settings.rollout();
    return new RolloutSpec(
        perturbation, rollout.integrator(), rollout.dt(), halfRanges, clipBounds);
  }

  private RolloutPerturbation createAdversaries() {
    AdversarySettings adversaries = settings.adversaries();
    if (adversaries == null) {
      return RolloutPerturbation.NONE;
    }
    var strengths =
        new Strengths(
            adversaries.state(),
            adversaries.action(),
            adversaries.observation(),
            adversaries.model());
    return switch (adversaries.scaling()) {
      case ABSOLUTE -> new AbsoluteAdversaryModel(strengths, settings.rollout().dt());
      case RELATIVE ->
          new RelativeAdversaryModel(
              strengths, problem.scales().minDecayRate(), settings.rollout().stepCount());
    };
  }

  private List<String> resolveUncertainNames() {
    AdversarySettings adversaries = settings.adversaries();
    List<String> names = adversaries == null ? List.of() : adversaries.parameters();
    List<String> declaredNames = problem.model().getEquations().getParameterNames();
    for (String name : names) {
      if (!declaredNames.contains(name)) {
        throw NameSuggester.createUnknownNameError("parameter", name, declaredNames)
            .withLocation(ErrorLocation.ofKey("adversaries.parameters"));
      }
    }
    return names;
  }

  private FeatureMap createFeatureMap() {
    return switch (settings.network().initialization()) {
      case PUBLISHED -> FeatureMap.createPublished(problem.coordinates());
      case LQR -> FeatureWhitening.createFeatureMap(problem);
    };
  }
}
