package org.ctrlbench.adp.data;

import java.util.List;
import org.ctrlbench.models.policy.Law;

/// Describes the dataset that an iteration loop needs. A source with a fixed experiment design uses
/// only `behaviorPolicy` and `content`.
///
/// @param behaviorPolicy the law under which the plant runs
/// @param region where the initial states should lie
/// @param sampleCount the requested number of states about which to record data
/// @param weightCount the number of unknowns in the regression, which sets the cost of one row
public record DataRequest(
    Law behaviorPolicy, Content content, SamplingRegion region, int sampleCount, int weightCount) {
  /// The largest product of nodes and weights, to which an iteration's time is proportional.
  private static final double MAX_OPERATION_COUNT = 4e6;

  /// The time per node that does not depend on the bases, in units of one weight.
  private static final int NODE_OVERHEAD = 40;

  private static final int MIN_WINDOWS_PER_WEIGHT = 5;

  /// Returns how many of `windows` a regression can use in a bounded time, but enough for the
  /// request. Every further window reduces the effect of noise.
  public int countAffordableWindows(List<Observation> windows) {
    double meanNodeCount = windows.stream().mapToInt(Observation::countNodes).average().orElse(1);
    return (int)
        Math.max(
            Math.max(sampleCount, MIN_WINDOWS_PER_WEIGHT * weightCount),
            MAX_OPERATION_COUNT / (meanNodeCount * (weightCount + NODE_OVERHEAD)));
  }

  /// What an algorithm reads of a dataset.
  public enum Content {
    /// Intervals recorded with the excitation signal added to the input.
    EXCITED_INTERVALS,
    /// Intervals recorded under the behavior policy alone.
    UNEXCITED_INTERVALS,
    /// Only the initial states; the plant is not run.
    INITIAL_STATES
  }
}
