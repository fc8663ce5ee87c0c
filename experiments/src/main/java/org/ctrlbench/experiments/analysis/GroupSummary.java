package org.ctrlbench.experiments.analysis;

import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ctrlbench.experiments.statistics.CostRatio;
import org.ctrlbench.experiments.statistics.Statistics;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.storage.TrialGroup;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.Counts;
import org.ctrlbench.models.run.RunRecord;

/// Statistics of one label on one plant, over its repeated trials.
record GroupSummary(TrialGroup group, ReferenceCosts references) {
  /// Costs that differ by less than the evaluator's relative tolerance are the same result.
  static final double IDENTITY_TOLERANCE = 1e-7;

  /// Summarizes the groups of `plant`, in the study's order.
  static List<GroupSummary> summarizeGroups(PlantResults plant, ReferenceCosts references) {
    return plant.groups().stream().map(group -> new GroupSummary(group, references)).toList();
  }

  String getLabel() {
    return group.getLabel();
  }

  int getTrialCount() {
    return group.trials().size();
  }

  int getStartCount() {
    return references.bestCosts().length;
  }

  /// The number of trials with any status other than `ok`.
  long countFailures() {
    return group.countFailures();
  }

  /// Returns the status if all trials have the same one, and otherwise as in "3 ok, 2 offset".
  String formatStatus() {
    TreeMap<Status, Long> counts =
        group.trials().stream()
            .collect(
                Collectors.groupingBy(TrialSummary::status, TreeMap::new, Collectors.counting()));
    return counts.size() == 1
        ? counts.firstKey().toString()
        : counts.entrySet().stream()
            .map(entry -> entry.getValue() + " " + entry.getKey())
            .collect(Collectors.joining(", "));
  }

  /// The trials that produced a controller.
  List<TrialSummary> collectScoredTrials() {
    return group.trials().stream().filter(TrialSummary::hasCosts).toList();
  }

  /// The finite mean costs of the `ok` trials, or of all trials if none is `ok`.
  double[] collectCosts() {
    return group.getAveragedTrials().stream()
        .mapToDouble(TrialSummary::getMeanCost)
        .filter(Double::isFinite)
        .toArray();
  }

  double computeMeanCost() {
    return Statistics.computeMean(collectCosts());
  }

  /// The median over all (trial, initial state) pairs of the trials that have a controller.
  double computeMedianCost() {
    return Statistics.computeMedianCost(
        collectScoredTrials().stream()
            .map(TrialSummary::costs)
            .flatMapToDouble(Arrays::stream)
            .toArray());
  }

  /// The fraction of (trial, initial state) pairs that succeed. A trial without a controller
  /// succeeds from no initial state. It is NaN if no trial has a known success rate.
  double computeSuccessRate() {
    if (group.trials().stream().allMatch(trial -> Double.isNaN(trial.getSuccessRate()))) {
      return Double.NaN;
    }
    // Counting keeps equal rates exactly equal, which the ranking relies on.
    long successCount = collectSuccessfulCosts().stream().mapToLong(Statistics::countNumbers).sum();
    return successCount / ((double) getTrialCount() * getStartCount());
  }

  /// The mean violation rate of the trials that have a controller.
  double computeViolationRate() {
    return Statistics.computeMean(
        collectScoredTrials().stream().mapToDouble(TrialSummary::getViolationRate).toArray());
  }

  /// For each initial state, the mean cost of the trials that succeed from it; NaN if none does.
  double[] computeStartCosts() {
    List<double[]> costsByRun = collectSuccessfulCosts();
    return IntStream.range(0, getStartCount())
        .mapToDouble(k ->
            Statistics.computeMean(
                costsByRun.stream()
                    .mapToDouble(costs -> costs[k])
                    .filter(Double::isFinite)
                    .toArray()))
        .toArray();
  }

  /// The ratio to `referenceCosts`, over the episodes that succeed where the reference is not NaN.
  CostRatio computeRatio(double[] referenceCosts) {
    return CostRatio.of(collectSuccessfulCosts(), referenceCosts);
  }

  CostRatio computeRatioToLqr() {
    return computeRatio(references.getSuccessfulLqrCosts());
  }

  CostRatio computeRatioToBest() {
    return computeRatio(references.bestCosts());
  }

  /// The median over all trials of the ratio to the best known cost. A trial that is not `ok`, or
  /// that does not succeed from an initial state with a known cost, ranks above every ratio; the
  /// result is NaN if half of the trials do.
  double computeMedianRatioToBest() {
    long knownCount = Statistics.countNumbers(references.bestCosts());
    return Statistics.computeMedianCost(
        group.trials().stream()
            .mapToDouble(trial -> {
              if (trial.status() != Status.OK) {
                return Double.NaN;
              }
              CostRatio ratio =
                  CostRatio.of(List.of(trial.getSuccessfulCosts()), references.bestCosts());
              return ratio.pairCount() == knownCount ? ratio.value() : Double.NaN;
            })
            .toArray());
  }

  /// The mean over the averaged trials of the standard error over the noise draws; NaN without
  /// noise. All trials meet the same draws, so the error does not shrink with their number.
  double computeStandardError() {
    return Statistics.computeMean(
        group.getAveragedTrials().stream()
            .mapToDouble(TrialSummary::getStandardError)
            .filter(Double::isFinite)
            .toArray());
  }

  /// The fraction of (trial, initial state) pairs with a lower cost than nominal LQR's. An episode
  /// that does not succeed loses, as does a trial without a controller.
  double computeLqrWinFraction() {
    double[] lqrCosts = references.getSuccessfulLqrCosts();
    return group.trials().stream()
        .mapToDouble(trial -> Statistics.computeWinFraction(trial.getSuccessfulCosts(), lqrCosts))
        .average()
        .orElseThrow();
  }

  /// Whether there are several trials, all with the same status and the same cost from each initial
  /// state.
  boolean isDeterministic() {
    return getTrialCount() > 1 && areIdentical(group.trials());
  }

  /// Whether the trials in the mean differ, so that a confidence interval is defined.
  boolean hasVaryingCosts() {
    return collectCosts().length > 1
        && !areIdentical(
            group.getAveragedTrials().stream().filter(TrialSummary::hasCosts).toList());
  }

  /// The median of `metric` over the metered trials; NaN if there is none.
  double computeMedian(ToDoubleFunction<RunRecord> metric) {
    return Statistics.computeMedian(collectMeteredRecords().stream().mapToDouble(metric).toArray());
  }

  double computeMedianPlantSeconds() {
    return computeMedian(run -> run.counts().plant().seconds());
  }

  double computeMedianPlantEpisodes() {
    return computeMedian(run -> (double) run.counts().plant().episodes());
  }

  boolean hasMeteredRecords() {
    return !collectMeteredRecords().isEmpty();
  }

  /// The first metered record, or the first record if there is none.
  RunRecord getRepresentativeRecord() {
    return collectMeteredRecords().stream().findFirst().orElse(group.trials().getFirst().run());
  }

  /// Whether the samples were measured on the plant, directly or in a log.
  boolean usesPlantData() {
    Counts.DataSource source = getRepresentativeRecord().counts().source();
    return source == Counts.DataSource.PLANT || source == Counts.DataSource.LOG;
  }

  /// Whether all of `trials` have a controller, with equal statuses and costs.
  static boolean areIdentical(List<TrialSummary> trials) {
    return trials.stream()
        .allMatch(trial ->
            trial.hasCosts()
                && trial.status() == trials.getFirst().status()
                && Statistics.areClose(
                    trial.costs(), trials.getFirst().costs(), IDENTITY_TOLERANCE));
  }

  private List<double[]> collectSuccessfulCosts() {
    return collectScoredTrials().stream().map(TrialSummary::getSuccessfulCosts).toList();
  }

  /// A trial that crashed or timed out has no valid counts. One that reached a limit of the solver
  /// during scoring is `failed` too, but completed its training.
  private List<RunRecord> collectMeteredRecords() {
    return group.trials().stream()
        .filter(trial -> trial.status() != Status.FAILED || trial.hasCosts())
        .map(TrialSummary::run)
        .toList();
  }
}
