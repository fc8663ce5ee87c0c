package org.ctrlbench.fvi.training;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import org.ctrlbench.fvi.backend.FviSession;
import org.ctrlbench.fvi.backend.RolloutSpec;
import org.ctrlbench.fvi.backend.ValidationSpec;
import org.ctrlbench.fvi.settings.ValidationSettings;
import org.ctrlbench.fvi.training.TrainingHistory.ValidationResult;
import org.ctrlbench.models.score.EpisodeResult;
import org.ctrlbench.models.score.TerminationCriteria;

/// Runs the session's policy on the unperturbed model from fixed initial states, and summarizes the
/// episodes.
final class PolicyValidator {
  /// On a very stiff plant this limit truncates an episode before the time limit.
  private static final int MAX_STEP_COUNT = 2000;

  /// A truncated episode of at least this many slow time constants must end near the goal. A
  /// shorter one must only reduce the quadratic value.
  private static final double SETTLING_TIME_CONSTANTS = 7;

  private static final TerminationCriteria CRITERIA = new TerminationCriteria(0.05, 100, 1e-4);

  /// The number of leading trajectory points of a failed episode that are used for sampling.
  private static final int FAILED_POINT_COUNT = 20;

  /// The outcome of one validation.
  ///
  /// @param successfulStates the trajectory points of the successful episodes
  /// @param sampleCenters those points, and the leading points of the failed episodes
  record Validation(
      ValidationResult result,
      WorkCounts work,
      List<double[]> successfulStates,
      List<double[]> sampleCenters) {}

  private final List<double[]> initialStates;
  private final RolloutSpec rollout;
  private final ValidationSpec spec;

  PolicyValidator(FviComponents components) {
    ValidationSettings settings = components.settings.validation();
    initialStates = components.samplingBox.createValidationStates(settings.episodeCount());
    rollout = components.createValidationRollout();
    double settlingSeconds = SETTLING_TIME_CONSTANTS / components.problem.scales().minDecayRate();
    List<Integer> settlingStateIndices =
        Arrays.stream(components.problem.coordinates().getFeedbackPlantStateIndices())
            .boxed()
            .toList();
    spec =
        new ValidationSpec(
            CRITERIA, settings.maxSeconds(), MAX_STEP_COUNT, settlingSeconds, settlingStateIndices);
  }

  Validation validatePolicy(FviSession session, int iteration) {
    long startNanos = System.nanoTime();
    List<EpisodeResult> episodes = session.validatePolicy(initialStates, rollout, spec);
    var costs = new DoubleSummaryStatistics();
    var successfulStates = new ArrayList<double[]>();
    var sampleCenters = new ArrayList<double[]>();
    for (EpisodeResult episode : episodes) {
      // The final state is omitted, because it does not follow the spacing of the other points.
      List<double[]> points = episode.states().subList(0, episode.states().size() - 1);
      if (episode.settled()) {
        costs.accept(episode.cost());
        successfulStates.addAll(points);
        sampleCenters.addAll(points);
      } else {
        points.stream().limit(FAILED_POINT_COUNT).forEachOrdered(sampleCenters::add);
      }
    }
    int failureCount = episodes.size() - (int) costs.getCount();
    long stepCount = episodes.stream().mapToLong(EpisodeResult::stepCount).sum();
    return new Validation(
        new ValidationResult(
            iteration, failureCount, costs.getAverage(), Math.max(0, costs.getMax())),
        WorkCounts.of(rollout, episodes.size(), stepCount, 0, startNanos),
        successfulStates,
        sampleCenters);
  }
}
