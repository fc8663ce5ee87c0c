package org.ctrlbench.experiments.tuning;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.ctrlbench.envs.sim.PlantUsage;
import org.ctrlbench.experiments.statistics.Statistics;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.experiments.trial.TuningResult;
import org.hipparchus.util.MathArrays;

/// The trainings of one candidate, scored from the validation starts. Their statuses come from the
/// task's scored starts, and are therefore not read.
///
/// @param costsByRun for each training, the cost from each start; NaN where it does not succeed
record CandidateRuns(List<String> settings, List<double[]> costsByRun, List<PlantUsage> usages) {
  static CandidateRuns of(List<String> settings, List<TrialSummary> trials, int startCount) {
    return new CandidateRuns(
        settings,
        trials.stream()
            .map(trial ->
                trial.hasCosts()
                    ? trial.getSuccessfulCosts()
                    : DoubleStream.generate(() -> Double.NaN).limit(startCount).toArray())
            .toList(),
        trials.stream().map(trial -> trial.run().counts().plant()).toList());
  }

  /// Selects the candidate with the most successes. Among several, it selects the lowest cost over
  /// the starts from which they all succeed, and then the first.
  static Optional<CandidateRuns> selectWinner(List<CandidateRuns> candidates) {
    long maxCount = candidates.stream().mapToLong(CandidateRuns::countSuccesses).max().orElse(0);
    List<CandidateRuns> finalists =
        candidates.stream()
            .filter(candidate -> maxCount > 0 && candidate.countSuccesses() == maxCount)
            .toList();
    // A sum is NaN wherever one finalist does not succeed.
    List<double[]> masks =
        finalists.stream()
            .map(CandidateRuns::costsByRun)
            .reduce((first, second) ->
                IntStream.range(0, first.size())
                    .mapToObj(run -> MathArrays.ebeAdd(first.get(run), second.get(run)))
                    .toList())
            .orElse(List.of());
    return finalists.stream()
        .min(Comparator.comparingDouble(candidate -> candidate.sumLogCosts(masks)));
  }

  TuningResult.CandidateScore toScore(int startCount) {
    boolean hasCost =
        !costsByRun.isEmpty()
            && costsByRun.stream().allMatch(costs -> Statistics.countNumbers(costs) > 0);
    return new TuningResult.CandidateScore(
        settings,
        countSuccesses() / Math.max(1.0, (double) costsByRun.size() * startCount),
        hasCost ? Math.exp(sumLogCosts(costsByRun) / costsByRun.size()) : null,
        usages.stream().mapToDouble(PlantUsage::seconds).sum(),
        usages.stream().mapToLong(PlantUsage::episodes).sum());
  }

  private long countSuccesses() {
    return costsByRun.stream().mapToLong(Statistics::countNumbers).sum();
  }

  /// Σ ln(mean cost) over the trainings, which weights plants with different cost scales equally. A
  /// mean covers the starts at which the training's array in `masks` is not NaN.
  private double sumLogCosts(List<double[]> masks) {
    double sum = 0;
    for (int run = 0; run < costsByRun.size(); run++) {
      double[] costs = costsByRun.get(run);
      double[] mask = masks.get(run);
      sum +=
          Math.log(
              IntStream.range(0, costs.length)
                  .filter(k -> !Double.isNaN(mask[k]))
                  .mapToDouble(k -> costs[k])
                  .average()
                  .orElse(1));
    }
    return sum;
  }
}
