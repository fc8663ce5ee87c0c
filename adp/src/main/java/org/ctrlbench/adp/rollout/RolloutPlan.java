package org.ctrlbench.adp.rollout;

import org.ctrlbench.adp.data.PlantContext;

/// How one rollout is excited, and when it ends.
///
/// @param pulsed whether pulses in proportion to the distance from the trim are added to the input
/// @param sustainedLevel the distance from the trim at which random steps of the input keep the
///   state. If it is positive, the rollout lasts for `maxSeconds`; otherwise it ends at the trim
/// @param maxCost the cost at which the rollout fails
/// @param maxDistance the distance from the trim, in half-ranges, at which the rollout fails
public record RolloutPlan(
    boolean pulsed, double sustainedLevel, double maxSeconds, double maxCost, double maxDistance) {
  /// Returns a rollout of the policy alone, which measures its cost.
  public static RolloutPlan createUnexcited(double maxSeconds, double maxCost) {
    return new RolloutPlan(false, 0, maxSeconds, maxCost, Double.POSITIVE_INFINITY);
  }

  static RolloutPlan createExploration(boolean pulsed, double sustainedLevel, double maxSeconds) {
    return new RolloutPlan(
        pulsed, sustainedLevel, maxSeconds, Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY);
  }

  /// Returns a rollout of the policy alone that lasts for `seconds`, even at the trim.
  static RolloutPlan createAtRest(double seconds) {
    return createExploration(false, Double.MIN_VALUE, seconds);
  }

  RolloutPlan withMaxDistance(double distance) {
    return new RolloutPlan(pulsed, sustainedLevel, maxSeconds, maxCost, distance);
  }

  /// Returns whether the rollout has the time to show whether its policy returns to the trim.
  boolean isWholeTransient(PlantContext plant) {
    return !isSustained() && maxSeconds >= plant.getTimeoutSeconds();
  }

  boolean isSustained() {
    return sustainedLevel > 0;
  }
}
