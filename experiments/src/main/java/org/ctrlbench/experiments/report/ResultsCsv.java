package org.ctrlbench.experiments.report;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.experiments.analysis.TrialRow;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.experiments.table.TableFormat;
import org.ctrlbench.models.run.Counts;
import org.ctrlbench.models.run.PlantSpec;

/// Formats `results.csv`, which has one line for each trial.
final class ResultsCsv {
  private ResultsCsv() {}

  static String formatRows(List<TrialRow> rows) {
    var columns = new LinkedHashMap<String, Function<TrialRow, Cell>>();
    columns.put("task", row -> Cell.of(row.trial().task()));
    columns.put("method", row -> Cell.of(row.trial().method()));
    columns.put("label", row -> Cell.of(row.trial().label()));
    columns.put("preset", row -> Cell.of(row.trial().preset()));
    columns.put("seed", row -> Cell.ofCount(row.trial().seed()));
    columns.put("actual", row -> Cell.of(MessageFormats.formatAssignments(row.trial().actual())));
    columns.put("from", row -> Cell.of(row.trial().formatInitialState()));
    columns.put("status", row -> Cell.of(row.status()));
    columns.put("mean_cost", row -> Cell.ofExact(row.costs().meanCost()));
    columns.put("lqr_mean_cost", row -> Cell.ofExact(row.costs().lqrMeanCost()));
    columns.put("best_known_cost", row -> Cell.ofExact(row.costs().bestKnownCost()));
    columns.put("samples", createCountsColumn(counts -> Cell.ofCount(counts.sampleCount())));
    columns.put("episodes", createCountsColumn(counts -> Cell.ofCount(counts.episodeCount())));
    columns.put("iterations", createCountsColumn(counts -> Cell.ofCount(counts.iterationCount())));
    columns.put(
        "source",
        createCountsColumn(counts -> Cell.of(counts.source().name().toLowerCase(Locale.ROOT))));
    columns.put(
        "plant_seconds", createCountsColumn(counts -> Cell.ofExact(counts.plant().seconds())));
    columns.put(
        "model_evaluations",
        createCountsColumn(counts -> Cell.ofCount(counts.model().evaluations())));
    columns.put("train_seconds", row -> Cell.ofExact(row.training().trainSeconds()));
    columns.put("timed_repeats", row -> Cell.ofCount(row.training().timedRepeats()));
    columns.put("threads", row -> Cell.ofCount(row.training().threads()));
    columns.put("learning_reads", row -> Cell.of(row.training().knowledge().getDescription()));
    columns.put("record", row -> Cell.of(row.recordPath()));
    columns.put("model", row -> Cell.of(Objects.requireNonNullElse(row.modelPath(), "")));
    columns.put("message", row -> Cell.of(row.message()));
    // These follow the columns of release 0.1.0, whose indices scripts may rely on.
    columns.put("success_rate", row -> Cell.ofExact(row.success().successRate()));
    columns.put("median_cost", row -> Cell.ofExact(row.success().medianCost()));
    columns.put(
        "constraint_violation_rate", row -> Cell.ofExact(row.success().constraintViolationRate()));
    columns.put("lqr_success_rate", row -> Cell.ofExact(row.success().lqrSuccessRate()));
    columns.put("lqr_ratio", row -> Cell.ofExact(row.ratios().lqrRatio()));
    columns.put("lqr_ratio_starts", row -> Cell.ofCount(row.ratios().lqrRatioStarts()));
    columns.put("best_known_ratio", row -> Cell.ofExact(row.ratios().bestKnownRatio()));
    columns.put(
        "best_known_ratio_starts", row -> Cell.ofCount(row.ratios().bestKnownRatioStarts()));
    columns.put(
        "mean_cost_standard_error", row -> Cell.ofExact(row.costs().meanCostStandardError()));
    columns.put("scenario", row -> Cell.of(row.trial().scenario()));
    columns.put("trained_on", row -> Cell.of(formatTrainingPlant(row.trial())));
    columns.put(
        "budget", row -> Cell.of(row.trial().budget().isUnlimited() ? "" : row.trial().budget()));
    columns.put(
        "plant_episodes", createCountsColumn(counts -> Cell.ofCount(counts.plant().episodes())));
    columns.put(
        "plant_measurements",
        createCountsColumn(counts -> Cell.ofCount(counts.plant().measurements())));
    columns.put(
        "backend", row -> Cell.of(Objects.requireNonNullElse(row.training().backend(), "")));
    return TableFormat.CSV.formatTable(Table.ofItems("Trials", columns, rows, List.of()));
  }

  private static String formatTrainingPlant(TrialRow.TrialIdentity trial) {
    PlantSpec trainedOn = trial.trainedOn();
    return trainedOn == null ? "" : trainedOn.formatName(trial.task());
  }

  private static Function<TrialRow, Cell> createCountsColumn(Function<Counts, Cell> column) {
    return row -> {
      Counts counts = row.training().counts();
      return counts == null ? Cell.UNKNOWN : column.apply(counts);
    };
  }
}
