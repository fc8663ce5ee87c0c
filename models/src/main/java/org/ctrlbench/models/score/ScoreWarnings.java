package org.ctrlbench.models.score;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.numerics.Internal;

/// Finds what qualifies a score without changing its status.
@Internal
public final class ScoreWarnings {
  /// A smaller limit cycle, in half-ranges, is not reported.
  private static final double MIN_LIMIT_CYCLE_DISTANCE = 0.01;

  private ScoreWarnings() {}

  /// Returns the warnings about violated constraints and a cost that depends on `horizonSeconds`.
  public static List<ErrorDetail> listWarnings(Score score, double horizonSeconds) {
    return Stream.of(
            findViolation(score),
            findLargeTail(score, horizonSeconds),
            findLargeResidual(score, horizonSeconds))
        .flatMap(Optional::stream)
        .toList();
  }

  /// Returns the largest persistent motion of the settled episodes, in a loop with quantization or
  /// friction.
  static Optional<ErrorDetail> findLimitCycle(Score score) {
    return score.episodes().stream()
        .filter(episode -> episode.settled() && !episode.longTerm().atRest())
        .map(episode -> episode.longTerm().peakDistance())
        .filter(distance -> distance >= MIN_LIMIT_CYCLE_DISTANCE)
        .max(Double::compare)
        .map(distance -> ErrorDetail.of(ScoreError.LIMIT_CYCLE, 100 * distance));
  }

  private static Optional<ErrorDetail> findViolation(Score score) {
    List<EpisodeResult> violating =
        score.episodes().stream().filter(EpisodeResult::violatesConstraint).toList();
    return violating.stream()
        .max(Comparator.comparingDouble(episode -> episode.violation().orElseThrow().value()))
        .map(episode -> {
          ConstraintViolation violation = episode.violation().orElseThrow();
          return ErrorDetail.of(
              ScoreError.CONSTRAINT_VIOLATED,
              violating.size(),
              score.episodes().size(),
              episode.getInitialState(),
              violation.name(),
              violation.value(),
              violation.time());
        });
  }

  private static Optional<ErrorDetail> findLargeTail(Score score, double horizonSeconds) {
    double fraction = score.getTailFraction();
    return fraction > StabilityCheck.LARGE_COST_FRACTION
        ? Optional.of(ErrorDetail.of(ScoreError.LARGE_TAIL_COST, 100 * fraction, horizonSeconds))
        : Optional.empty();
  }

  private static Optional<ErrorDetail> findLargeResidual(Score score, double horizonSeconds) {
    List<EpisodeResult> settled = score.episodes().stream().filter(EpisodeResult::settled).toList();
    double totalRate = settled.stream().mapToDouble(e -> e.longTerm().residualCostRate()).sum();
    double totalCost = settled.stream().mapToDouble(EpisodeResult::cost).sum();
    return totalRate * horizonSeconds > StabilityCheck.LARGE_COST_FRACTION * totalCost
        ? Optional.of(
            ErrorDetail.of(
                ScoreError.LARGE_RESIDUAL_COST, totalRate / settled.size(), horizonSeconds))
        : Optional.empty();
  }
}
