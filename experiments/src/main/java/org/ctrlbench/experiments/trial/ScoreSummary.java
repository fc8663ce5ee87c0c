package org.ctrlbench.experiments.trial;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.score.EpisodeResult;
import org.ctrlbench.models.score.Score;
import org.ctrlbench.models.score.ScoreError;
import org.ctrlbench.models.score.ScoreWarnings;
import org.ctrlbench.models.score.StabilityCheck;
import org.jspecify.annotations.Nullable;

/// The result of a trial's controller from the study's initial states, apart from its costs.
///
/// @param failure the failed check from the study's own initial states; null if it passed, or if
///   the study uses the task's initial states, whose check is in the run record
/// @param unsuccessfulStarts the indices of the initial states that do not settle or that violate a
///   constraint
/// @param violatingStarts the indices of the initial states that violate a constraint
/// @param tailFraction the fraction of the whole cost that lies beyond the task's stated horizon
/// @param warnings the evaluator's warnings, except the one that `tailFraction` gives
/// @param standardError that of the mean cost over the noise draws; null, and absent from JSON,
///   without noise
public record ScoreSummary(
    @Nullable CheckFailure failure,
    List<Integer> unsuccessfulStarts,
    List<Integer> violatingStarts,
    double tailFraction,
    List<String> warnings,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Double standardError) {

  /// The status and the cause of a failed [StabilityCheck].
  public record CheckFailure(Status status, String message) {}

  public ScoreSummary {
    unsuccessfulStarts = List.copyOf(unsuccessfulStarts);
    violatingStarts = List.copyOf(violatingStarts);
    warnings = List.copyOf(warnings);
  }

  /// Summarizes a score from the task's initial states.
  public static ScoreSummary of(Score score, double horizonSeconds) {
    return createSummary(score, horizonSeconds, null);
  }

  /// Summarizes a check from the study's own initial states.
  public static ScoreSummary of(StabilityCheck check) {
    return createSummary(
        check.score(),
        check.horizonSeconds(),
        check.isPassed() ? null : new CheckFailure(check.getStatus(), check.getMessage()));
  }

  private static ScoreSummary createSummary(
      Score score, double horizonSeconds, @Nullable CheckFailure failure) {
    return new ScoreSummary(
        failure,
        findIndices(score, episode -> !episode.isSuccessful()),
        findIndices(score, EpisodeResult::violatesConstraint),
        score.getTailFraction(),
        ScoreWarnings.listWarnings(score, horizonSeconds).stream()
            .filter(warning -> warning.code() != ScoreError.LARGE_TAIL_COST)
            .map(ErrorDetail::message)
            .toList(),
        score.getStandardError());
  }

  private static List<Integer> findIndices(Score score, Predicate<EpisodeResult> predicate) {
    List<EpisodeResult> episodes = score.episodes();
    return IntStream.range(0, episodes.size())
        .filter(index -> predicate.test(episodes.get(index)))
        .boxed()
        .toList();
  }
}
