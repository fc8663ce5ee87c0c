package org.ctrlbench.experiments.simulation;

import java.util.List;
import java.util.Map;
import org.ctrlbench.models.score.StepMetrics;
import org.jspecify.annotations.Nullable;

/// Everything that a report simulates of one policy on one plant. The policy of an external
/// controller or learner does not outlive its trial, so the trial's record stores this instead.
///
/// @param inputRanges one for each input that has a nominal range
/// @param costMap null unless the study maps this label
/// @param randomStarts null unless the study has random starts
/// @param steps by the index of the study's step; only those that list this label
public record PolicyMeasurements(
    List<InputExtremes> inputRanges,
    @Nullable CostMap costMap,
    @Nullable RandomStarts randomStarts,
    Map<Integer, StepResponse> steps) {
  /// The extremes of one input over all scored initial states.
  ///
  /// @param violationFraction the fraction of the initial states from which it leaves its range
  public record InputExtremes(int inputIndex, double min, double max, double violationFraction) {}

  /// Values at the points of a [StateGrid]. NaN marks a diverged trajectory or a missing critic.
  public record CostMap(List<Double> costs, List<Double> criticValues) {}

  /// The results from the random initial states.
  ///
  /// @param finiteCosts the costs of the trajectories that did not diverge
  /// @param successCounts for each criterion, the number of trajectories that meet it
  public record RandomStarts(List<Double> finiteCosts, List<Integer> successCounts) {}

  /// The response of one output to one step.
  ///
  /// @param times the plotted instants, in seconds; they end early if the trajectory diverged
  public record StepResponse(StepMetrics metrics, List<Double> times, List<Double> outputs) {}

  /// Unboxes one of the lists.
  public static double[] toArray(List<Double> values) {
    return values.stream().mapToDouble(Double::doubleValue).toArray();
  }
}
