package org.ctrlbench.models.run;

import java.util.Optional;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.models.score.Score;
import org.jspecify.annotations.Nullable;

/// Nominal LQR on the plant and from the initial states on which a controller was scored.
///
/// @param meanCost LQR's mean cost; null if one of its trajectories diverged
/// @param successRate the fraction of the initial states from which LQR succeeds
/// @param costRatio the controller's cost divided by LQR's, over the initial states from which both
///   succeed; null if there are none
public record LqrComparison(
    @Nullable Double meanCost, double successRate, @Nullable Double costRatio) {
  /// A smaller excess over 1 is not visible in a ratio of four digits.
  private static final double RATIO_TOLERANCE = 1e-3;

  /// Compares two scores from the same initial states.
  public static LqrComparison of(Score score, Score lqrScore) {
    return new LqrComparison(
        lqrScore.meanCost(), lqrScore.getSuccessRate(), score.computeCostRatio(lqrScore));
  }

  /// Returns whether the controller costs over 0.1 % more than LQR.
  public boolean isCostlier() {
    return costRatio != null && costRatio > 1 + RATIO_TOLERANCE;
  }

  /// Returns a sentence if the controller [is costlier][#isCostlier] than LQR.
  public Optional<String> formatExcessCost() {
    return Optional.ofNullable(costRatio)
        .filter(_ -> isCostlier())
        .map(ratio ->
            "This controller costs %s %% more than nominal LQR, over the starts from which both succeed."
                .formatted(NumberFormats.formatNumber(100 * (ratio - 1), 3)));
  }
}
