package org.ctrlbench.adp.selection;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.models.score.EpisodeResult;
import org.ctrlbench.numerics.linalg.Matrices;
import org.jspecify.annotations.Nullable;

/// The rollouts of one policy, in the order of the evaluator's initial states.
///
/// @param rollouts fewer than the initial states if the evaluation stopped early
public record EvaluationResult(List<EpisodeResult> rollouts) {
  /// A difference in cost below this fraction of the mean is not worth more episodes.
  private static final double NEGLIGIBLE_DIFFERENCE = 1e-3;

  private static final double MIN_T_STATISTIC = 2;

  public EvaluationResult {
    rollouts = List.copyOf(rollouts);
  }

  /// Returns the number of rollouts that did not settle.
  public int countFailures() {
    return (int) rollouts.stream().filter(rollout -> !rollout.settled()).count();
  }

  /// Returns the mean cost of the rollouts that settled, or null if none did.
  public @Nullable Double computeMeanCost() {
    var costs =
        rollouts.stream().filter(EpisodeResult::settled).mapToDouble(EpisodeResult::cost).average();
    return costs.isPresent() ? costs.getAsDouble() : null;
  }

  /// Returns the improvement over `baseline`, on the initial states that both evaluated.
  ///
  /// It is the number of additional rollouts that settle. If that is 0, it is the relative decrease
  /// in the cost of those that have a cost in both, or −1 if there are none.
  public double computeImprovement(EvaluationResult baseline) {
    int settledDifference = 0;
    double cost = 0;
    double baselineCost = 0;
    for (int k = 0; k < Math.min(rollouts.size(), baseline.rollouts.size()); k++) {
      EpisodeResult rollout = rollouts.get(k);
      EpisodeResult baselineRollout = baseline.rollouts.get(k);
      settledDifference += Boolean.compare(rollout.settled(), baselineRollout.settled());
      if (rollout.hasCost() && baselineRollout.hasCost()) {
        cost += rollout.cost();
        baselineCost += baselineRollout.cost();
      }
    }
    if (settledDifference != 0) {
      return settledDifference;
    }
    return baselineCost == 0 ? -1 : (baselineCost - cost) / Math.max(cost, baselineCost);
  }

  /// Returns whether more initial states are unlikely to change the comparison with `baseline`,
  /// which has the same ones.
  boolean isConclusive(EvaluationResult baseline) {
    double[] decreases = new double[rollouts.size()];
    double meanCost = 0;
    for (int k = 0; k < decreases.length; k++) {
      decreases[k] = baseline.rollouts.get(k).cost() - rollouts.get(k).cost();
      meanCost += baseline.rollouts.get(k).cost() / decreases.length;
    }
    if (!Matrices.isFinite(decreases)) {
      // Rollouts that fail say nothing of the cost, but the decision is clear if only one side has
      // them.
      return countFailures() == 0 || countFailures() == rollouts.size();
    }
    var statistics = Arrays.stream(decreases).summaryStatistics();
    double mean = statistics.getAverage();
    double standardError =
        Math.sqrt(Arrays.stream(decreases).map(d -> (d - mean) * (d - mean)).sum())
            / decreases.length;
    return standardError < NEGLIGIBLE_DIFFERENCE * meanCost
        || Math.abs(mean) > MIN_T_STATISTIC * standardError
        || statistics.getMin() > -NEGLIGIBLE_DIFFERENCE * meanCost
        || statistics.getMax() < NEGLIGIBLE_DIFFERENCE * meanCost;
  }
}
