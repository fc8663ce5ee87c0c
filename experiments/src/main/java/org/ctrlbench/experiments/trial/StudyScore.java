package org.ctrlbench.experiments.trial;

import java.util.List;
import java.util.Objects;
import org.ctrlbench.experiments.statistics.Statistics;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.score.Score;
import org.ctrlbench.models.score.StabilityCheck;
import org.jspecify.annotations.Nullable;

/// A controller's costs and successes from a study's initial states.
///
/// @param costs the cost from each initial state, null where the loop diverged
public record StudyScore(List<@Nullable Double> costs, ScoreSummary summary) {
  /// Checks `policy` on the scored plant of `spec`, or reuses `taskScore` if the study has no
  /// initial states of its own.
  ///
  /// @param taskScore the score of `policy` from the task's initial states
  public static StudyScore of(
      StudyContext context, TrialSpec spec, Policy policy, Score taskScore, int threadCount) {
    Trainer trainer = context.getTrainer(spec.task());
    List<double[]> studyStates = context.getStudy().getTask(spec.task()).initialStates();
    if (studyStates.isEmpty()) {
      return new StudyScore(
          taskScore.getCosts(),
          ScoreSummary.of(taskScore, trainer.getProblem().scales().horizon()));
    }
    StabilityCheck check =
        trainer.createEvaluator(spec.getScoredPlant(), threadCount).check(policy, studyStates);
    return new StudyScore(check.score().getCosts(), ScoreSummary.of(check));
  }

  /// Returns the mean of the costs, or null if the loop diverged from an initial state.
  @Nullable Double computeMeanCost() {
    double mean =
        Statistics.computeMean(
            costs.stream()
                .mapToDouble(cost -> Objects.requireNonNullElse(cost, Double.NaN))
                .toArray());
    return Double.isFinite(mean) ? mean : null;
  }
}
