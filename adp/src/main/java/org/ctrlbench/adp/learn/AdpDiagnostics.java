package org.ctrlbench.adp.learn;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.ctrlbench.adp.algorithm.GramConditionNumbers;
import org.ctrlbench.adp.algorithm.RegressionStatistics;
import org.jspecify.annotations.Nullable;

/// The diagnostics of one ADP run. After a failure they describe the last iterate.
///
/// @param actorBasis a name for each of the actor's weights; empty for IRL and SPI
/// @param actorWeights those of RADP and CT-VI, concatenated over the inputs, or SPI's w
/// @param driftWeights CT-VI's weights of Θ
/// @param statistics of the result's regression, or of the one that failed; null for online SPI
/// @param gramConditions only for CT-VI's published flow
/// @param criticPositiveDefinite whether V > 0 at 128 points in the ranges
/// @param nominalPole the spectral abscissa of the policy's loop with the nominal linearization.
///   The run's status refers to the actual plant instead.
/// @param divergenceTime the plant's time, or CT-VI's flow time, at which the run diverged
/// @param evaluationEpisodeCount how many of the run's episodes evaluated policies
public record AdpDiagnostics(
    List<String> criticBasis,
    double[] criticWeights,
    List<String> actorBasis,
    double[] actorWeights,
    double[] driftWeights,
    @JsonProperty("fit") @Nullable RegressionStatistics statistics,
    @Nullable GramConditionNumbers gramConditions,
    boolean criticPositiveDefinite,
    double nominalPole,
    boolean nominalLoopStable,
    @JsonProperty("diverged_at") @Nullable Double divergenceTime,
    @JsonProperty("judging_episodes") int evaluationEpisodeCount,
    List<IterationRecord> iterations,
    @JsonProperty("judgements") List<EvaluationRecord> evaluations) {
  /// The result of one iteration.
  public record IterationRecord(
      double[] criticWeights,
      double[] actorWeights,
      double damping,
      @JsonProperty("fit") @Nullable RegressionStatistics statistics) {}

  /// One evaluation on the plant. The first is that of the initial policy.
  ///
  /// @param afterIteration the number of iterations that preceded it
  /// @param episodeCount including those that the selected policy needed for the comparison
  /// @param meanCost over the episodes that settled; null if none did
  public record EvaluationRecord(
      int afterIteration,
      @JsonProperty("episodes") int episodeCount,
      @JsonProperty("failures") int failureCount,
      @Nullable Double meanCost,
      boolean accepted) {}
}
