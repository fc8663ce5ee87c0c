package org.ctrlbench.adp.rollout;

import org.ctrlbench.adp.data.Allowance;
import org.ctrlbench.adp.data.PlantContext;

/// The number and the kind of the episodes with which one dataset is collected.
record ExplorationPlan(int episodeCount, RolloutPlan spec) {
  /// The distance from the trim at which a sustained excitation keeps the state.
  private static final double SUSTAINED_LEVEL = 0.6;

  /// The shortest and the longest episode with a sustained excitation, in transients.
  private static final double SUSTAINED_LENGTH = 2;

  private static final double MAX_LENGTH = 40;

  /// With fewer allowed starts than this, transients alone do not cover the ranges.
  private static final int MIN_START_COUNT = 16;

  /// The shortest episode, in segments.
  private static final int MIN_SEGMENT_COUNT = 3;

  /// Plans the equivalent of `transientCount` transients within `allowance`. If episodes are scarce
  /// they get longer, and a sustained excitation replaces the resets. If seconds are scarce they
  /// get shorter, because a transient's start has the most information.
  static ExplorationPlan of(
      RolloutRunner runner, Allowance allowance, int transientCount, boolean excited) {
    PlantContext plant = runner.getPlant();
    double transientSeconds = plant.getTransientSeconds();
    int startCount = plant.listAllowedStarts().size();
    boolean hasFewStarts = startCount > 0 && startCount <= MIN_START_COUNT;
    double minSeconds =
        hasFewStarts ? transientSeconds : MIN_SEGMENT_COUNT * runner.getMinSegmentSeconds();
    int count = (int) Math.clamp(allowance.countEpisodes(minSeconds), 1, transientCount);
    double maxSeconds = Math.min(allowance.seconds() / count, plant.getMaxEpisodeSeconds());
    double length = (double) transientCount / count;
    if (hasFewStarts || runner.isNoisy()) {
      length *= SUSTAINED_LENGTH;
    }
    if (excited && length >= SUSTAINED_LENGTH) {
      double seconds = Math.min(maxSeconds, Math.min(length, MAX_LENGTH) * transientSeconds);
      return new ExplorationPlan(
          count, RolloutPlan.createExploration(true, SUSTAINED_LEVEL, seconds));
    }
    double seconds = Math.min(maxSeconds, plant.getTimeoutSeconds());
    return new ExplorationPlan(count, RolloutPlan.createExploration(excited, 0, seconds));
  }
}
