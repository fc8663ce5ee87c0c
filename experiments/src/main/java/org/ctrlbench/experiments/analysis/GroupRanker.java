package org.ctrlbench.experiments.analysis;

import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ctrlbench.experiments.storage.PlantResults;

/// Orders the labels of a plant: by success rate, then by the fraction of `ok` trials, then by
/// cost.
final class GroupRanker {
  private static final Comparator<Reliability> MOST_RELIABLE_FIRST =
      Comparator.comparingDouble(Reliability::successRate)
          .thenComparingDouble(Reliability::okFraction)
          .reversed();

  private record Reliability(double successRate, double okFraction) {
    static Reliability of(GroupSummary summary) {
      double successRate = summary.computeSuccessRate();
      return new Reliability(
          Double.isNaN(successRate) ? -1 : successRate,
          (summary.getTrialCount() - summary.countFailures()) / (double) summary.getTrialCount());
    }
  }

  private record RankedGroup(GroupSummary summary, double commonCost, double meanCost) {}

  private GroupRanker() {}

  static List<GroupSummary> rankGroups(PlantResults plant, ReferenceCosts references) {
    return GroupSummary.summarizeGroups(plant, references).stream()
        .collect(
            Collectors.groupingBy(
                Reliability::of, () -> new TreeMap<>(MOST_RELIABLE_FIRST), Collectors.toList()))
        .values()
        .stream()
        .flatMap(GroupRanker::sortByCost)
        .toList();
  }

  /// Sorts by the mean cost over the common initial states, since the cost of an unsuccessful
  /// episode is only a lower bound. The mean over all initial states orders the groups that have no
  /// such cost. NaN sorts last.
  private static Stream<GroupSummary> sortByCost(List<GroupSummary> summaries) {
    var starts = CommonStarts.of(summaries.stream().map(GroupSummary::computeStartCosts).toList());
    return summaries.stream()
        .map(summary ->
            new RankedGroup(
                summary,
                starts.computeMean(summary.computeStartCosts()),
                summary.computeMeanCost()))
        .sorted(
            Comparator.comparingDouble(RankedGroup::commonCost)
                .thenComparingDouble(RankedGroup::meanCost))
        .map(RankedGroup::summary);
  }
}
