package org.ctrlbench.experiments.analysis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.experiments.statistics.Statistics;
import org.ctrlbench.experiments.storage.TrialGroup;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.experiments.trial.ScoreSummary;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.PlatformInfo;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.score.StabilityCheck;

/// The notes below the ranking of one plant.
final class RankingNotes {
  private static final int MAX_GROUP_NOTE_COUNT = 16;
  private static final int MAX_LISTED_LABEL_COUNT = 8;

  private RankingNotes() {}

  /// @param hasStartCounts whether the table has a column with the number of starts in a ratio
  static List<String> buildNotes(
      ReferenceCosts references, List<GroupSummary> summaries, boolean hasStartCounts) {
    boolean hasRepeats = summaries.stream().anyMatch(summary -> summary.getTrialCount() > 1);
    var notes = new ArrayList<String>();
    notes.add(formatLqrClause(references) + formatBestClause(references) + ".");
    if (summaries.stream().anyMatch(summary -> summary.computeSuccessRate() < 1)
        || hasStartCounts) {
      notes.add(
          "Cost and median cover all starts, with a lower bound for one that does not settle. A ratio covers the starts from which both the run and the reference succeed%s."
              .formatted(
                  hasStartCounts && hasRepeats ? "; its starts are summed over the runs" : ""));
    }
    formatTailNote(summaries).ifPresent(notes::add);
    if (hasRepeats) {
      notes.add(
          "The cost is the mean over the ok runs, or over all runs with a cost if none is ok; runs gives their number. Success covers all runs, and is 0 for a run without a controller. Counts and times are medians.");
    }
    formatLabels(summaries, GroupSummary::isDeterministic)
        .map("Deterministic here, with identical runs and so no interval: %s."::formatted)
        .ifPresent(notes::add);
    formatLabels(summaries, summary -> hasTrial(summary, TrialSummary::isRescored))
        .map("Stored by an earlier release, and scored again from the saved models: %s."::formatted)
        .ifPresent(notes::add);
    formatLabels(
            summaries,
            summary -> hasTrial(summary, trial -> trial.hasCosts() && trial.score() == null))
        .map(
            "Scored by an earlier release, whose costs and statuses may differ, and not saved: %s."
                ::formatted)
        .ifPresent(notes::add);
    if (summaries.stream().anyMatch(summary -> Double.isFinite(summary.computeStandardError()))) {
      notes.add(
          "The standard error is that of the cost over the noise draws, which all controllers share.");
    }
    notes.add(formatTimingNote(summaries));
    formatBackendNote(summaries).ifPresent(notes::add);
    summaries.stream()
        .flatMap(
            summary -> Stream.ofNullable(summary.getRepresentativeRecord().platform().backend()))
        .filter(PlatformInfo::isGpuBackend)
        .findFirst()
        .map("The times on %s include any wait for trials that shared the device."::formatted)
        .ifPresent(notes::add);
    List<String> groupNotes =
        summaries.stream().flatMap(summary -> buildGroupNotes(summary).stream()).toList();
    groupNotes.stream().limit(MAX_GROUP_NOTE_COUNT).forEach(notes::add);
    if (groupNotes.size() > MAX_GROUP_NOTE_COUNT) {
      notes.add("results.csv has the message of every run.");
    }
    return notes;
  }

  private static String formatLqrClause(ReferenceCosts references) {
    double[] costs = references.getSuccessfulLqrCosts();
    long successCount = Statistics.countNumbers(costs);
    if (successCount == 0) {
      return "Nominal LQR succeeds from no start, so there is no ratio to it";
    }
    return successCount == costs.length
        ? "Nominal LQR costs " + formatMeanCost(costs)
        : "Nominal LQR succeeds from %s of %s starts, and costs %s from those"
            .formatted(successCount, costs.length, formatMeanCost(costs));
  }

  private static String formatBestClause(ReferenceCosts references) {
    double[] costs = references.bestCosts();
    long knownCount = Statistics.countNumbers(costs);
    if (knownCount == 0) {
      return "";
    }
    return "; the %s, %s, is %s%s"
        .formatted(
            references.getBestLabel(),
            references.getBestDescription(),
            formatMeanCost(costs),
            knownCount == costs.length
                ? ""
                : " from the %s with a known solution"
                    .formatted(MessageFormats.formatCount(knownCount, "start")));
  }

  private static String formatMeanCost(double[] costs) {
    double[] finiteCosts = Arrays.stream(costs).filter(Double::isFinite).toArray();
    return RankingTables.createCostCell(Statistics.computeMean(finiteCosts)).text();
  }

  private static Optional<String> formatTailNote(List<GroupSummary> summaries) {
    List<String> entries =
        summaries.stream()
            .filter(summary -> computeTailFraction(summary) > StabilityCheck.LARGE_COST_FRACTION)
            .map(summary ->
                "%s %s %%"
                    .formatted(
                        summary.getLabel(),
                        NumberFormats.formatNumber(100 * computeTailFraction(summary), 2)))
            .toList();
    return joinEntries(entries)
        .map(
            "Much of the whole cost lies beyond the horizon, and is not charged: %s. Lengthen or remove cost.horizon to rank by the whole cost."
                ::formatted);
  }

  /// The maximum over the trials in the mean cost.
  private static double computeTailFraction(GroupSummary summary) {
    double maxFraction = 0;
    for (TrialSummary trial : summary.group().getAveragedTrials()) {
      ScoreSummary score = trial.score();
      maxFraction = score == null ? maxFraction : Math.max(maxFraction, score.tailFraction());
    }
    return maxFraction;
  }

  private static boolean hasTrial(GroupSummary summary, Predicate<TrialSummary> predicate) {
    return summary.group().trials().stream().anyMatch(predicate);
  }

  private static Optional<String> formatLabels(
      List<GroupSummary> summaries, Predicate<GroupSummary> predicate) {
    return joinEntries(summaries.stream().filter(predicate).map(GroupSummary::getLabel).toList());
  }

  /// Labels may contain commas, in which case semicolons separate the entries.
  private static Optional<String> joinEntries(List<String> entries) {
    if (entries.isEmpty()) {
      return Optional.empty();
    }
    String separator = entries.stream().anyMatch(entry -> entry.contains(",")) ? "; " : ", ";
    int omittedCount = entries.size() - MAX_LISTED_LABEL_COUNT;
    return Optional.of(
        entries.stream().limit(MAX_LISTED_LABEL_COUNT).collect(Collectors.joining(separator))
            + (omittedCount > 0 ? " and %s more".formatted(omittedCount) : ""));
  }

  private static String formatTimingNote(List<GroupSummary> summaries) {
    List<RunRecord> records =
        summaries.stream().map(GroupSummary::getRepresentativeRecord).toList();
    String threadCounts =
        records.stream()
            .map(RunRecord::threadCount)
            .distinct()
            .sorted()
            .map(String::valueOf)
            .collect(Collectors.joining(" or "));
    boolean hasWarmTiming = records.stream().anyMatch(record -> record.timedRepeatCount() > 0);
    return "Times are on %s %s%s."
        .formatted(
            threadCounts,
            threadCounts.equals("1") ? "thread" : "threads",
            hasWarmTiming ? "; * marks the median of warm repeats" : "");
  }

  /// Names the back ends if the times come from more than one. A method without a choice of back
  /// ends runs on the CPU, and so differs only from a GPU.
  private static Optional<String> formatBackendNote(List<GroupSummary> summaries) {
    var labelsByBackend = new LinkedHashMap<String, Set<String>>();
    boolean hasOtherLabels = false;
    for (GroupSummary summary : summaries) {
      for (TrialSummary trial : summary.group().trials()) {
        String backend = trial.run().platform().backend();
        hasOtherLabels |= backend == null;
        if (backend != null) {
          labelsByBackend
              .computeIfAbsent(backend, _ -> new LinkedHashSet<>())
              .add(summary.getLabel());
        }
      }
    }
    boolean mixesGpuWithCpu =
        hasOtherLabels && labelsByBackend.keySet().stream().anyMatch(PlatformInfo::isGpuBackend);
    if (labelsByBackend.size() < 2 && !mixesGpuWithCpu) {
      return Optional.empty();
    }
    return Optional.of(
        labelsByBackend.entrySet().stream()
            .map(entry -> "%s on %s".formatted(String.join(", ", entry.getValue()), entry.getKey()))
            .collect(
                Collectors.joining(
                    "; ",
                    "The times come from different back ends: ",
                    hasOtherLabels ? "; the others on the CPU." : ".")));
  }

  private static List<String> buildGroupNotes(GroupSummary summary) {
    var notes = new ArrayList<String>();
    TrialGroup group = summary.group();
    RunRecord record = summary.getRepresentativeRecord();
    if (record.knowledge() == Knowledge.ACTUAL_PLANT && record.status() != Status.NOT_APPLICABLE) {
      notes.add(group.getLabel() + " is privileged: it reads the actual plant's equations.");
    }
    if (group.getSpec().model() != null) {
      notes.add(
          "%s was not trained in this run: its counts and time are those in the record of %s."
              .formatted(group.getLabel(), group.getSpec().model()));
    }
    selectQuotedTrials(group).forEach(trial -> notes.add(formatQuote(summary, trial)));
    return notes;
  }

  /// The first trial of each status other than `ok`. If all are `ok`, the first with a warning.
  private static List<TrialSummary> selectQuotedTrials(TrialGroup group) {
    var trialsByStatus = new LinkedHashMap<Status, TrialSummary>();
    group.trials().stream()
        .filter(trial -> !formatMessage(trial).isEmpty())
        .forEach(trial -> trialsByStatus.putIfAbsent(trial.status(), trial));
    if (group.countFailures() > 0) {
      trialsByStatus.remove(Status.OK);
    }
    return List.copyOf(trialsByStatus.values());
  }

  /// The message of an `ok` trial omits the cost beyond the horizon, which has its own note.
  private static String formatMessage(TrialSummary trial) {
    ScoreSummary score = trial.score();
    return trial.status() != Status.OK || score == null
        ? trial.message()
        : Stream.concat(score.warnings().stream(), Stream.ofNullable(trial.run().warning()))
            .collect(Collectors.joining(" "));
  }

  private static String formatQuote(GroupSummary summary, TrialSummary trial) {
    if (summary.getTrialCount() == 1 || summary.isDeterministic()) {
      return "%s: %s".formatted(summary.getLabel(), formatMessage(trial));
    }
    double[] initialState = trial.spec().initialState();
    return "%s, seed %s%s (%s): %s"
        .formatted(
            summary.getLabel(),
            trial.spec().seed(),
            initialState == null ? "" : " from " + NumberFormats.formatVector(initialState),
            trial.status(),
            formatMessage(trial));
  }
}
