package org.ctrlbench.models.planning;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.sim.EnvironmentSpec;
import org.ctrlbench.models.excitation.StepBudget;
import org.ctrlbench.models.problem.Scales;

/// Divides a budget into episodes, and the episodes into rounds. A step is one period for which the
/// command is held.
final class EpisodeSchedule {
  /// The number of episodes, unless the budget limits them or has time for more.
  static final int DEFAULT_EPISODE_COUNT = 10;

  // The steps of an episode if the budget does not limit the time.
  private static final int MIN_PREFERRED_STEP_COUNT = 200;
  private static final int MAX_PREFERRED_STEP_COUNT = 4000;
  private static final double PREFERRED_TRANSIENT_COUNT = 2;

  /// A few episodes are lengthened, so that together they last this many preferred durations.
  private static final int MIN_TOTAL_DURATION_COUNT = 4;

  /// A short time is not divided into episodes of fewer steps than this.
  private static final int MIN_DIVIDED_STEP_COUNT = 25;

  /// Each round multiplies the number of episodes by this.
  private static final double ROUND_GROWTH = 2.5;

  private final StepBudget stepBudget;
  private final int episodeCount;
  private final int maxStepCount;

  EpisodeSchedule(Budget budget, EnvironmentSpec spec, Scales scales) {
    this.stepBudget = new StepBudget(spec, scales);
    double periodSeconds = stepBudget.getPeriodSeconds();
    int preferredStepCount =
        Math.clamp(
            Math.round(PREFERRED_TRANSIENT_COUNT * scales.transientSeconds() / periodSeconds),
            MIN_PREFERRED_STEP_COUNT,
            MAX_PREFERRED_STEP_COUNT);
    // An episode should last for the slowest time constant.
    int minStepCount =
        Math.clamp(
            Math.round(1 / (scales.minDecayRate() * periodSeconds)),
            MIN_DIVIDED_STEP_COUNT,
            preferredStepCount / 4);
    boolean limitsTime = stepBudget.countAffordableSteps(budget, 0) < Double.POSITIVE_INFINITY;
    int totalStepCount =
        (int) Math.min(StepBudget.MAX_STEP_COUNT, stepBudget.countAffordableSteps(budget, 1));
    long preferredEpisodeCount =
        limitsTime
            ? Math.max(DEFAULT_EPISODE_COUNT, totalStepCount / preferredStepCount)
            : budget.isUnlimited() ? DEFAULT_EPISODE_COUNT : budget.maxEpisodeCount();
    long dividedCount = totalStepCount > 0 ? Math.max(1, totalStepCount / minStepCount) : 0;
    this.episodeCount =
        (int) Math.min(budget.maxEpisodeCount(), Math.min(preferredEpisodeCount, dividedCount));
    this.maxStepCount =
        Math.min(
            limitsTime
                ? StepBudget.MAX_STEP_COUNT
                : preferredStepCount
                    * Math.ceilDiv(MIN_TOTAL_DURATION_COUNT, Math.max(1, episodeCount)),
            StepBudget.MAX_STEP_COUNT / Math.max(1, episodeCount));
  }

  /// Returns the time for which each command is held.
  double getPeriodSeconds() {
    return stepBudget.getPeriodSeconds();
  }

  /// Returns the number of episodes that have run at the end of each round: 2, 5 and 10 of ten.
  List<Integer> listRoundEnds() {
    var roundEnds = new ArrayList<Integer>();
    for (int count = episodeCount > 5 ? 2 : 1;
        1.5 * count <= episodeCount;
        count = (int) Math.ceil(ROUND_GROWTH * count)) {
      roundEnds.add(count);
    }
    if (episodeCount > 0) {
      roundEnds.add(episodeCount);
    }
    return roundEnds;
  }

  /// Returns the steps of the episode `episodeIndex`: an equal share of `remainingBudget`, so later
  /// episodes get the time that an earlier one did not use.
  int computeStepCount(int episodeIndex, Budget remainingBudget) {
    int remainingCount = episodeCount - episodeIndex;
    return (int)
        Math.clamp(
            stepBudget.countAffordableSteps(remainingBudget, remainingCount) / remainingCount,
            0,
            maxStepCount);
  }
}
