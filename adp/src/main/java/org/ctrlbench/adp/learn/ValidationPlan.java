package org.ctrlbench.adp.learn;

import org.ctrlbench.adp.data.Allowance;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.rollout.RolloutPlan;

/// How much of a budget goes to validation episodes.
///
/// @param minStateCount the number of initial states with which a comparison starts; 0 if the
///   budget is too small to validate policies on the plant
/// @param maxSeconds the longest validation episode
record ValidationPlan(PlantContext plant, int minStateCount, double maxSeconds) {
  /// The expected duration of a validation episode, in transients.
  private static final double EPISODE_LENGTH = 1.5;

  /// A smaller budget, in such episodes, is better spent on data alone.
  private static final int MIN_EPISODE_COUNT = 40;

  private static final int MAX_MIN_STATE_COUNT = 8;

  /// A comparison starts with this share of the budget.
  private static final double COMPARISON_SHARE = 1.0 / 14;

  /// An inconclusive comparison may grow to this share of the remaining budget, for each policy.
  private static final double MAX_COMPARISON_SHARE = 0.15;

  /// An episode that does not settle may use this share of the plant seconds.
  private static final double MAX_SECONDS_SHARE = 0.05;

  static ValidationPlan of(PlantContext plant) {
    Allowance allowance = plant.getRemainingAllowance();
    double episodeCount = countEpisodes(plant);
    double maxSeconds =
        Math.min(
            Math.min(plant.getTimeoutSeconds(), plant.getMaxEpisodeSeconds()),
            MAX_SECONDS_SHARE * allowance.seconds());
    int stateCount = (int) Math.clamp(COMPARISON_SHARE * episodeCount, 3, MAX_MIN_STATE_COUNT);
    return new ValidationPlan(plant, episodeCount < MIN_EPISODE_COUNT ? 0 : stateCount, maxSeconds);
  }

  private static double countEpisodes(PlantContext plant) {
    double seconds =
        Math.min(EPISODE_LENGTH * plant.getTransientSeconds(), plant.getMaxEpisodeSeconds());
    return plant.getRemainingAllowance().countEpisodes(seconds);
  }

  boolean validatesOnPlant() {
    return minStateCount > 0;
  }

  /// Returns how many validation episodes the remaining budget covers.
  int countAffordableEpisodes() {
    return (int) countEpisodes(plant);
  }

  /// Returns the largest number of initial states in the next comparison.
  int computeMaxStateCount() {
    return (int) (MAX_COMPARISON_SHARE * countEpisodes(plant));
  }

  RolloutPlan createSpec(double maxCost) {
    return RolloutPlan.createUnexcited(maxSeconds, maxCost);
  }
}
