package org.ctrlbench.adp.settings;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.ctrlbench.models.basis.MonomialSpecParser;
import org.ctrlbench.models.method.Require;

/// The settings of basis growth and of policy validation on the plant.
///
/// @param degrees each adds a stage, whose critic also has the monomials up to that degree
/// @param maxTermCount the largest size to which those stages may grow the critic's basis
/// @param maxPassCount the number of consecutive passes without an improvement that ends the search
/// @param statesPerWeight the number of sampled states for each weight of the critic
/// @param intervalSeconds the duration of an input pulse
/// @param evaluationStateCount the largest number of initial states in a comparison or a
///   confirmation
/// @param maxEvaluationEpisodeCount the budget of episodes for evaluation and confirmation
/// @param estimateTrim whether the actual plant's trim is first estimated from data
public record SearchSettings(
    List<Integer> degrees,
    @JsonProperty("most_terms") int maxTermCount,
    @JsonProperty("passes") int maxPassCount,
    @JsonProperty("points") int statesPerWeight,
    @JsonProperty("interval") double intervalSeconds,
    @JsonProperty("judges") int evaluationStateCount,
    @JsonProperty("judging_episodes") int maxEvaluationEpisodeCount,
    @JsonProperty("find_trim") boolean estimateTrim) {
  /// The initial policy, two comparisons of two policies each, and two confirmations.
  private static final int MIN_EVALUATION_COUNT = 7;

  public SearchSettings {
    degrees = List.copyOf(degrees);
    for (int k = 0; k < degrees.size(); k++) {
      int minDegree = k == 0 ? 2 : degrees.get(k - 1) + 1;
      Require.between(
          "search.degrees[" + (k + 1) + "]",
          degrees.get(k),
          minDegree,
          MonomialSpecParser.MAX_DEGREE);
    }
    Require.between("search.most_terms", maxTermCount, 1, MonomialSpecParser.MAX_TERM_COUNT);
    Require.between("search.passes", maxPassCount, 1, 100);
    Require.between("search.points", statesPerWeight, 1, 1000);
    Require.positive("search.interval", intervalSeconds);
    Require.between("search.judges", evaluationStateCount, 4, 10_000);
    Require.between(
        "search.judging_episodes",
        maxEvaluationEpisodeCount,
        MIN_EVALUATION_COUNT * evaluationStateCount,
        10_000_000);
  }
}
