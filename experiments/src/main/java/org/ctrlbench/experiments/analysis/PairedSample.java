package org.ctrlbench.experiments.analysis;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.ctrlbench.experiments.analysis.PairedTest.PairingUnit;
import org.ctrlbench.experiments.statistics.CostRatio;
import org.ctrlbench.experiments.statistics.Statistics;
import org.ctrlbench.experiments.storage.TrialSummary;

/// The independent pairs of costs of two labels, from the episodes in which both succeed.
///
/// The initial states of one run share its controller, so they say nothing about another seed, and
/// identical runs are one observation. The unit is therefore the run if the runs of either label
/// differ, and otherwise the initial state.
///
/// @param logRatios ln(first cost / second cost) of each pair; 0 for a tie
/// @param ratio the ratio of the mean costs over all those episodes
record PairedSample(PairingUnit unit, double[] logRatios, CostRatio ratio) {
  /// The costs of two runs from each initial state, NaN where the run did not succeed.
  record RunPair(double[] firstCosts, double[] secondCosts) {}

  private record RunKey(long seed, String initialState) {
    static RunKey of(TrialSummary trial) {
      return new RunKey(trial.spec().seed(), Arrays.toString(trial.spec().initialState()));
    }
  }

  /// Pairs two non-empty lists of trials that have costs.
  static PairedSample of(List<TrialSummary> firstTrials, List<TrialSummary> secondTrials) {
    boolean isFirstFixed = GroupSummary.areIdentical(firstTrials);
    boolean isSecondFixed = GroupSummary.areIdentical(secondTrials);
    if (isFirstFixed && isSecondFixed) {
      RunPair pair = createPair(firstTrials.getFirst(), secondTrials.getFirst());
      return new PairedSample(
          PairingUnit.START, computeStartLogRatios(pair), computeRatio(List.of(pair)));
    }
    List<RunPair> pairs;
    if (isFirstFixed) {
      pairs =
          secondTrials.stream().map(trial -> createPair(firstTrials.getFirst(), trial)).toList();
    } else if (isSecondFixed) {
      pairs =
          firstTrials.stream().map(trial -> createPair(trial, secondTrials.getFirst())).toList();
    } else {
      pairs = matchRuns(firstTrials, secondTrials);
    }
    double[] logRatios =
        pairs.stream()
            .map(pair -> computeRatio(List.of(pair)))
            .filter(ratio -> ratio.pairCount() > 0)
            .mapToDouble(ratio -> computeLogRatio(Math.abs(ratio.value())))
            .toArray();
    return new PairedSample(PairingUnit.RUN, logRatios, computeRatio(pairs));
  }

  /// Pairs the runs with equal seeds and training starts, and then the others in the study's order.
  private static List<RunPair> matchRuns(
      List<TrialSummary> firstTrials, List<TrialSummary> secondTrials) {
    Map<RunKey, Deque<TrialSummary>> secondByKey = new LinkedHashMap<>();
    secondTrials.forEach(
        trial -> secondByKey.computeIfAbsent(RunKey.of(trial), _ -> new ArrayDeque<>()).add(trial));
    var pairs = new ArrayList<RunPair>();
    var unmatchedFirst = new ArrayList<TrialSummary>();
    for (TrialSummary trial : firstTrials) {
      Deque<TrialSummary> matches = secondByKey.get(RunKey.of(trial));
      if (matches == null || matches.isEmpty()) {
        unmatchedFirst.add(trial);
      } else {
        pairs.add(createPair(trial, matches.removeFirst()));
      }
    }
    List<TrialSummary> unmatchedSecond =
        secondByKey.values().stream().flatMap(Deque::stream).toList();
    for (int k = 0; k < Math.min(unmatchedFirst.size(), unmatchedSecond.size()); k++) {
      pairs.add(createPair(unmatchedFirst.get(k), unmatchedSecond.get(k)));
    }
    return pairs;
  }

  /// Initial states at which both costs repeat, such as x and −x of a symmetric plant, count once.
  /// Rounding can make the cost from the trim negative.
  static double[] computeStartLogRatios(RunPair pair) {
    var costPairs = new ArrayList<double[]>();
    for (int k = 0; k < pair.firstCosts().length; k++) {
      double[] costs = {pair.firstCosts()[k], pair.secondCosts()[k]};
      if (Statistics.countNumbers(costs) == 2) {
        costPairs.add(costs);
      }
    }
    costPairs.sort(Comparator.comparingDouble(costs -> costs[0] + costs[1]));
    var distinctPairs = new ArrayList<double[]>();
    for (double[] costs : costPairs) {
      if (distinctPairs.isEmpty()
          || !Statistics.areClose(
              costs, distinctPairs.getLast(), GroupSummary.IDENTITY_TOLERANCE)) {
        distinctPairs.add(costs);
      }
    }
    return distinctPairs.stream()
        .mapToDouble(costs -> computeLogRatio(Math.max(0, costs[0]) / Math.max(0, costs[1])))
        .toArray();
  }

  /// A `ratio` of NaN is 0 / 0, from an initial state at the trim.
  private static double computeLogRatio(double ratio) {
    return Math.abs(ratio - 1) > Statistics.TIE_RELATIVE_TOLERANCE ? Math.log(ratio) : 0;
  }

  private static CostRatio computeRatio(List<RunPair> pairs) {
    return CostRatio.of(
        List.of(pairs.stream().map(RunPair::firstCosts).flatMapToDouble(Arrays::stream).toArray()),
        pairs.stream().map(RunPair::secondCosts).flatMapToDouble(Arrays::stream).toArray());
  }

  private static RunPair createPair(TrialSummary first, TrialSummary second) {
    return new RunPair(first.getSuccessfulCosts(), second.getSuccessfulCosts());
  }
}
