package org.ctrlbench.models.score;

import org.ctrlbench.envs.sim.SimulatedEnvironment;
import org.ctrlbench.numerics.Internal;

/// The thresholds that classify an evaluation episode, for the evaluator and for the methods' own
/// validation rollouts. A distance is the largest deviation of a feedback state from the trim, in
/// half-ranges: `Region.computeNormalizedDistance`.
///
/// @param settlingDistance an episode that ends at or within this distance has settled
/// @param divergenceDistance an episode that exceeds this distance has diverged
/// @param valueRatio an episode may stop early when its estimated cost-to-go has fallen to this
///   fraction of the initial one; 0 to run it to the end
@Internal
public record TerminationCriteria(
    double settlingDistance, double divergenceDistance, double valueRatio) {
  /// The criteria of the [Evaluator].
  public static final TerminationCriteria SCORING =
      new TerminationCriteria(0.05, SimulatedEnvironment.DIVERGENCE_DISTANCE, 0);

  public boolean hasSettled(double distance) {
    return distance <= settlingDistance;
  }

  /// Returns true also for a NaN `distance`.
  public boolean hasDiverged(double distance) {
    return !(distance <= divergenceDistance);
  }

  /// Returns whether the cost-to-go `value` is negligible compared with `initialValue`.
  public boolean hasConverged(double value, double initialValue) {
    return value <= valueRatio * initialValue;
  }
}
