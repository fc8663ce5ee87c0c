package org.ctrlbench.experiments.tuning;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.experiments.storage.OutputDirectory;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.ReportSection;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.experiments.trial.TuningResult;
import org.ctrlbench.experiments.trial.TuningResult.CandidateScore;

/// The report's section on the random searches.
public final class TuningTables {
  private static final int MAX_LISTED_SEARCH_COUNT = 24;

  private TuningTables() {}

  /// Builds the table of winners; none if nothing was tuned.
  public static List<Table> buildWinnerTable(List<TuningResult> results) {
    if (results.isEmpty()) {
      return List.of();
    }
    var columns = new LinkedHashMap<String, Function<TuningResult, Cell>>();
    columns.put("method", result -> Cell.of(result.label()));
    columns.put("task", result -> Cell.of(result.task()));
    columns.put("trials", result -> Cell.ofCount(result.trialCount()));
    columns.put(
        "plant seconds",
        result ->
            Cell.ofAmount(
                result.candidates().stream().mapToDouble(CandidateScore::plantSeconds).sum()));
    columns.put(
        "episodes",
        result ->
            Cell.ofCount(
                result.candidates().stream().mapToLong(CandidateScore::plantEpisodes).sum()));
    columns.put(
        "winner",
        result -> Cell.of(result.winner().isEmpty() ? "none" : String.join(" ", result.winner())));
    var notes = new ArrayList<String>();
    notes.add(
        "The plant data are the search's total, which no budget covers. %s runs the study with the winning settings."
            .formatted(OutputDirectory.TUNED_STUDY_FILE));
    if (results.stream().map(TuningResult::trialCount).distinct().count() > 1) {
      notes.add("The tuning effort is unequal: the numbers of trials differ.");
    }
    if (results.stream().anyMatch(result -> result.winner().isEmpty())) {
      notes.add(
          "Without a winner, no candidate succeeded from any validation start, and the untuned settings are used.");
    }
    return List.of(Table.ofItems("Tuned settings", columns, results, notes));
  }

  public static ReportSection buildSection(List<TuningResult> results) {
    var tables = new ArrayList<>(buildWinnerTable(results));
    if (results.size() <= MAX_LISTED_SEARCH_COUNT) {
      results.forEach(result -> tables.add(buildCandidateTable(result)));
    }
    return new ReportSection(
        "Tuning",
        """
        Every tuned label gets the same random search. Each candidate is trained with seeds that \
        are not scored, on every training plant and budget of its label, and is scored from \
        validation starts that differ from the scored ones. The winner has the highest success \
        rate, and then the lowest cost. Labels that are not listed here were not tuned.\
        """,
        tables,
        List.of());
  }

  private static Table buildCandidateTable(TuningResult result) {
    var columns = new LinkedHashMap<String, Function<CandidateScore, Cell>>();
    columns.put("settings", candidate -> Cell.of(String.join(" ", candidate.settings())));
    columns.put("success", candidate -> Cell.ofRate(candidate.successRate()));
    columns.put("cost", candidate -> Cell.ofNumber(candidate.meanCost(), 5));
    columns.put(
        "result",
        candidate -> Cell.of(candidate.settings().equals(result.winner()) ? "winner" : ""));
    return Table.ofItems(
        "%s: candidates of %s, from %s"
            .formatted(
                result.task(),
                result.label(),
                MessageFormats.formatCount(result.startCount(), "validation start")),
        columns,
        result.candidates(),
        List.of());
  }
}
