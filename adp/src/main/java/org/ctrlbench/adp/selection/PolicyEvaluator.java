package org.ctrlbench.adp.selection;

import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.score.EpisodeResult;

/// Runs a policy on the plant.
@FunctionalInterface
public interface PolicyEvaluator {
  /// Runs `law` from the design state `y`. The rollout fails once its cost exceeds `maxCost`.
  EpisodeResult runRollout(Law law, double[] y, double maxCost);
}
