package org.ctrlbench.models.planning;

import java.util.List;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.score.EpisodeResult;
import org.ctrlbench.models.score.Evaluator;

/// Measures how much two models differ for the purpose of control.
///
/// The change δJ in a policy's cost is of first order in the model error, and the gain from
/// planning again is of second order. So a small δJ at every state shows that the policy is still
/// nearly optimal.
final class ModelChange {
  private static final int SAMPLE_COUNT = 24;
  private static final long SAMPLE_SEED = 11;

  private ModelChange() {}

  /// Returns Σ |J₁ − J₀| / Σ J₀ over a sample of the ranges, where J₀ and J₁ are the costs of `law`
  /// on the two models, each about its own trim. A state that settles on one model only counts as a
  /// change of 100 % of the mean cost. The result is 1 if no state settles on both.
  static double computeCostChange(Law law, Problem before, Problem after, int threadCount) {
    List<double[]> designStates =
        Points.latin(before.frame().getTrim().getStateCount(), SAMPLE_COUNT, SAMPLE_SEED).stream()
            .map(before.scales().region()::at)
            .toList();
    List<EpisodeResult> oldResults = runEpisodes(law, before, designStates, threadCount);
    List<EpisodeResult> newResults = runEpisodes(law, after, designStates, threadCount);
    double totalCost = 0;
    double totalChange = 0;
    int differingCount = 0;
    for (int k = 0; k < SAMPLE_COUNT; k++) {
      EpisodeResult oldResult = oldResults.get(k);
      EpisodeResult newResult = newResults.get(k);
      if (oldResult.settled() && newResult.settled()) {
        totalCost += oldResult.cost();
        totalChange += Math.abs(newResult.cost() - oldResult.cost());
      } else if (oldResult.settled() != newResult.settled()) {
        differingCount++;
      }
    }
    return totalCost > 0 ? totalChange / totalCost + (double) differingCount / SAMPLE_COUNT : 1;
  }

  private static List<EpisodeResult> runEpisodes(
      Law law, Problem problem, List<double[]> designStates, int threadCount) {
    problem.model().countRollouts(designStates.size(), 0);
    return new Evaluator(problem, problem.model(), threadCount)
        .estimateScore(
            new Policy(problem.frame(), law),
            designStates.stream().map(problem.frame()::toPhysicalState).toList())
        .episodes();
  }
}
