package org.ctrlbench.envs.budget;

import java.util.List;
import org.ctrlbench.envs.sim.PlantUsage;

/// A learner's view of its use of the plant. Threads may share it.
public interface UsageMeter {
  PlantUsage getUsage();

  /// Returns the limits of the whole run.
  Budget getBudget();

  /// Returns what is left. A quantity without a limit stays unlimited.
  Budget getRemainingBudget();

  /// Reserves episodes that will run in parallel. Each gets the next episode index, which selects
  /// its noise, and an equal share of the remaining seconds and measurements. The results then do
  /// not depend on the order in which threads run them, provided that the plant is not used in any
  /// other way meanwhile. Only what an episode uses is charged.
  ///
  /// @param secondsEach the duration that each episode needs at least; it may be 0
  /// @throws BudgetExhaustedException if the remaining budget does not cover these episodes
  List<EpisodeReservation> reserveEpisodes(int episodeCount, double secondsEach);
}
