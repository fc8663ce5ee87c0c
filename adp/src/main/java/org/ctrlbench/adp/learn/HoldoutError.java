package org.ctrlbench.adp.learn;

import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.adp.algorithm.PolicyIterate;
import org.ctrlbench.adp.algorithm.RankDeficiencyException;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.EpisodeSpec;
import org.ctrlbench.models.policy.Law;

/// An off-policy estimate of the error that the data leave in a policy, which takes no episode.
///
/// A policy that differs from the optimal one by Δv costs ∫ ΔvᵀRΔv dt more. One more iteration on
/// each half of the data gives two policies, and half their difference estimates Δv for the whole.
final class HoldoutError {
  /// The data are divided into this many consecutive blocks, which alternate between the halves.
  private static final int BLOCK_COUNT = 8;

  private HoldoutError() {}

  /// Returns ΔvᵀRΔv for `candidate` at `testStates`, as a fraction of the cost rate of `reference`.
  static double estimateError(
      LearningRun run,
      Dataset dataset,
      Law reference,
      PolicyIterate candidate,
      List<EpisodeSpec> testStates) {
    try {
      Law first = iterateOnHalf(run, dataset, candidate, 0);
      Law second = iterateOnHalf(run, dataset, candidate, 1);
      return IterationSequence.computeRelativeChange(
              run.plant(), first, second, reference, testStates)
          / 4;
    } catch (RankDeficiencyException _) {
      return Double.POSITIVE_INFINITY;
    }
  }

  private static Law iterateOnHalf(
      LearningRun run, Dataset dataset, PolicyIterate candidate, int parity) {
    var half =
        new Dataset(
            selectBlocks(dataset.episodes(), parity),
            selectBlocks(dataset.intervals(), parity),
            dataset.behaviorPolicy(),
            dataset.regularized(),
            dataset.independent());
    return run.algorithm()
        .createStep(candidate.bases(), half)
        .computeNextIterate(candidate, 0)
        .law();
  }

  private static <E> List<E> selectBlocks(List<E> entries, int parity) {
    return IntStream.range(0, entries.size())
        .filter(k -> (long) k * BLOCK_COUNT / entries.size() % 2 == parity)
        .mapToObj(entries::get)
        .toList();
  }
}
