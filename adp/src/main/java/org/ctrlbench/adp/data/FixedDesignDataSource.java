package org.ctrlbench.adp.data;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.ctrlbench.adp.settings.DataSettings;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.DesignEnvironment;
import org.ctrlbench.envs.sim.Episode;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.Policy;

/// A source whose long episodes are fixed by [DataSettings], as in the published algorithms. It can
/// also run the plant once for each iteration, which the on-policy algorithms need.
public abstract sealed class FixedDesignDataSource implements TrainingDataSource
    permits RestartDataSource, SingleRunDataSource {
  /// The largest number of solver steps in one dataset, which bounds its memory.
  private static final int MAX_STEP_COUNT = 200_000;

  private static final int NODES_PER_STEP = 6;

  private final PlantContext plant;
  private final DataSettings settings;
  private final List<EpisodeSpec> episodes;
  private final Accuracy accuracy;
  private int adaptiveRunCount;

  FixedDesignDataSource(
      PlantContext plant,
      DataSettings settings,
      List<double[]> initialStates,
      ExcitationSignal excitation) {
    this.plant = plant;
    this.settings = settings;
    this.episodes = initialStates.stream().map(y -> new EpisodeSpec(y, 1, excitation)).toList();
    this.accuracy = Accuracy.of(settings.tolerance(), 1e-3 * settings.tolerance());
  }

  /// Returns the episode on which to record the next data for `spec`.
  abstract Episode openEpisode(DesignEnvironment environment, EpisodeSpec spec);

  /// Returns for how long an episode runs in each of `iterationCount` on-policy iterations.
  abstract double computeIterationSeconds(double durationSeconds, int iterationCount);

  @Override
  public final Dataset collectData(DataRequest request) {
    return recordDataset(request.behaviorPolicy(), request.content(), settings.durationSeconds());
  }

  /// Runs `law` without excitation, for one of `iterationCount` iterations.
  ///
  /// @throws DivergenceException if an episode diverges
  public final Dataset collectOnPolicyData(Law law, int iterationCount) {
    double durationSeconds = computeIterationSeconds(settings.durationSeconds(), iterationCount);
    return recordDataset(law, DataRequest.Content.UNEXCITED_INTERVALS, durationSeconds);
  }

  /// Runs an adaptive controller on the next episode in cyclic order, for one of `iterationCount`
  /// iterations. The returned interval has no nodes, and may have ended early.
  ///
  /// @param controllerState the controller's initial weights
  public final Interval runAdaptiveController(
      Function<ExcitationSignal, Controller> controllerFactory,
      double[] controllerState,
      int iterationCount) {
    EpisodeSpec spec = episodes.get(adaptiveRunCount++ % episodes.size());
    return openEpisode(plant.environment(), spec)
        .advance(
            controllerFactory.apply(spec.excitation()),
            controllerState,
            computeIterationSeconds(settings.durationSeconds(), iterationCount),
            new Recording(accuracy, 0, true));
  }

  private Dataset recordDataset(Law law, DataRequest.Content content, double durationSeconds) {
    var intervals = new ArrayList<WeightedInterval>();
    if (content != DataRequest.Content.INITIAL_STATES) {
      episodes.forEach(spec -> intervals.addAll(runEpisode(spec, law, content, durationSeconds)));
    }
    return new Dataset(
        episodes, intervals, law, /* regularized= */ false, /* independent= */ false);
  }

  private List<WeightedInterval> runEpisode(
      EpisodeSpec spec, Law law, DataRequest.Content content, double durationSeconds) {
    Policy policy = plant.createPolicy(law);
    ExcitationSignal excitation = spec.selectExcitation(content);
    Episode episode = openEpisode(plant.environment(), spec);
    // The endpoints of a sampled interval may be noisy, so windows replace the intervals.
    var windows = new WindowRecorder(plant);
    Controller controller =
        plant.isSampled()
            ? windows.wrapController(excitation.createController(policy))
            : excitation.createController(policy);
    int intervalCount = plant.isSampled() ? 1 : settings.intervalCount();
    int remainingStepCount = Math.max(MAX_STEP_COUNT / episodes.size(), 4 * intervalCount);
    var intervals = new ArrayList<WeightedInterval>();
    for (int k = 0; k < intervalCount; k++) {
      var recording =
          plant.isSampled()
              ? Recording.endpoints(accuracy)
              : new Recording(accuracy.withMaxSteps(remainingStepCount), NODES_PER_STEP, false);
      Interval interval = episode.advance(controller, durationSeconds / intervalCount, recording);
      SolverLimitException.checkInterval(interval);
      if (!interval.completed()) {
        AdpLearningError code =
            excitation.equals(ExcitationSignal.NONE)
                ? AdpLearningError.POLICY_DIVERGED
                : AdpLearningError.EXCITED_EPISODE_DIVERGED;
        double time = interval.end().time();
        throw new DivergenceException(
            time,
            ErrorDetail.of(code, spec.initialState(), interval.outcome().getDescription(), time));
      }
      if (plant.isSampled()) {
        windows.addInterval(interval);
        return windows
            .createObservations(interval.measurements().size() - 1, settings.intervalCount())
            .stream()
            .flatMap(observation -> observation.intervals().stream())
            .toList();
      }
      remainingStepCount -= interval.stepCount();
      intervals.add(new WeightedInterval(interval, spec.weight()));
    }
    return List.copyOf(intervals);
  }
}
