package org.ctrlbench.models.score;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.numerics.Internal;

/// The result of [Evaluator#check].
///
/// @param score the episodes that were checked, with their costs
/// @param failure empty if the controller passed
/// @param linearizedLoop the linearization on which the status is based; empty for a law with
///   internal state
/// @param sampleTime the period of the zero-order hold in seconds; 0 in continuous time
/// @param horizonSeconds the task's horizon, stated or derived
/// @param scenarioWarnings the findings that are due to the scenario
public record StabilityCheck(
    Score score,
    Optional<StabilityFailure> failure,
    @Internal Optional<SampledStabilityAnalyzer> linearizedLoop,
    double sampleTime,
    double horizonSeconds,
    List<ErrorDetail> scenarioWarnings) {

  /// The share of the cost above which a tail or a residual cost rate is reported.
  public static final double LARGE_COST_FRACTION = 0.1;

  @Internal
  public StabilityCheck {
    scenarioWarnings = List.copyOf(scenarioWarnings);
  }

  public boolean isPassed() {
    return failure.isEmpty();
  }

  /// Returns [Status#OK], [Status#OFFSET], [Status#UNSTABLE] or [Status#FAILED].
  public Status getStatus() {
    return failure.map(StabilityFailure::getStatus).orElse(Status.OK);
  }

  /// Returns the failure as a sentence, or an empty string, for a run record's message.
  public String getMessage() {
    return failure.map(cause -> cause.getDetail().message()).orElse("");
  }

  /// Returns the margins of the linearized loop, or empty if it is unstable or has internal state.
  public Optional<StabilityMargins> computeMargins() {
    return linearizedLoop.flatMap(loop -> loop.computeMargins(sampleTime));
  }

  /// Returns the findings that do not change the status: violated constraints, a cost that depends
  /// strongly on the horizon, and the `scenarioWarnings`.
  public List<ErrorDetail> getWarnings() {
    return Stream.concat(
            ScoreWarnings.listWarnings(score, horizonSeconds).stream(), scenarioWarnings.stream())
        .toList();
  }
}
