package org.ctrlbench.experiments.trial;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The outcome of the random search for one label on one task.
///
/// @param winner the assignments `key=value` of the selected candidate; empty if no candidate
///   succeeded from any validation start
/// @param candidates every distinct candidate, in the order in which they were drawn
/// @param trialCount the number of draws, of which several may give one candidate
/// @param startCount the number of validation starts
public record TuningResult(
    String task,
    String label,
    List<String> winner,
    List<CandidateScore> candidates,
    @JsonProperty("trials") int trialCount,
    @JsonProperty("starts") int startCount) {
  /// A candidate's result from the validation starts, over all of its trainings.
  ///
  /// @param meanCost the geometric mean over the trainings of the mean cost from the starts that
  ///   succeed; null if a training succeeds from none
  /// @param plantSeconds the total of the trainings
  /// @param plantEpisodes the total of the trainings
  public record CandidateScore(
      List<String> settings,
      double successRate,
      @Nullable Double meanCost,
      double plantSeconds,
      long plantEpisodes) {}
}
