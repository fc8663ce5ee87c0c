package org.ctrlbench.experiments.cli.format;

import java.util.List;
import java.util.Objects;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.experiments.study.Budgets;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.models.logged.LogReport;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.Counts;
import org.ctrlbench.models.run.LqrComparison;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.score.StabilityMargins;
import org.jspecify.annotations.Nullable;

/// Formats the output of `ctrl train`.
public final class RunRecordFormatter {
  private RunRecordFormatter() {}

  /// Formats the log analysis if there is one, the outcome of the run, and the gain.
  ///
  /// @param modelPath where the model was saved; null if there is no model
  public static String formatRecord(Task task, RunRecord record, @Nullable String modelPath) {
    var text = new StringBuilder();
    LogReport logReport = record.log();
    if (logReport != null) {
      text.append(LogReportFormatter.formatLogReport(task, logReport));
    }
    text.append(formatFields(task, record, modelPath));
    double[][] gain = record.gain();
    if (gain != null) {
      Coordinates coordinates = task.getCoordinates();
      text.append('\n')
          .append(
              TerminalFormats.formatMatrix(
                  "Gain at the trim, with u = -K x",
                  gain,
                  coordinates.inputNames(),
                  coordinates.getFeedbackStateNames()));
    }
    return text.toString();
  }

  private static String formatFields(Task task, RunRecord record, @Nullable String modelPath) {
    var fields =
        new FieldList(
            "%s on %s (%s preset, seed %s)"
                .formatted(
                    record.method(),
                    record.getPlant().formatName(record.task()),
                    record.preset(),
                    record.seed()));
    fields.addField("status", record.status().toString());
    if (record.status() == Status.OK && !record.message().isEmpty()) {
      fields.addField("warning", record.message());
    }
    Double sampleTime = record.sampleTimeSeconds();
    if (sampleTime != null) {
      fields.addField("sample time", NumberFormats.formatNumber(sampleTime) + " s");
    }
    addScoreFields(fields, task, record);
    if (record.status() != Status.NOT_APPLICABLE) {
      fields.addField("data", formatDataUsage(record.counts()));
      if (!record.budget().isUnlimited()) {
        fields.addField("budget", Budgets.formatBudget(record.budget()));
      }
      fields.addField("iterations", Integer.toString(record.counts().iterationCount()));
      String timingNote =
          record.timedRepeatCount() == 0
              ? ""
              : ", the median of "
                  + MessageFormats.formatCount(record.timedRepeatCount(), "warm repeat");
      fields.addField("training time", Cell.ofSeconds(record.trainSeconds()).text() + timingNote);
      fields.addField("model knowledge", record.knowledge().getDescription());
    }
    fields.addField("saved as", modelPath == null ? "nothing was saved" : modelPath);
    return fields.toText();
  }

  /// Adds nothing if the run has no controller.
  private static void addScoreFields(FieldList fields, Task task, RunRecord record) {
    LqrComparison lqr = record.lqr();
    List<Boolean> successes = record.successes();
    if (lqr == null || successes == null) {
      return;
    }
    fields.addField(
        "mean cost",
        "%s (nominal LQR: %s)%s"
            .formatted(
                TerminalFormats.formatCost(record.meanCost()),
                TerminalFormats.formatCost(lqr.meanCost()),
                record.log() == null ? "" : ", both on the corrected model"));
    Double standardError = record.meanCostStandardError();
    if (standardError != null) {
      fields.addField(
          "standard error",
          "%s, over %s noise draws from each start"
              .formatted(NumberFormats.formatNumber(standardError, 2), record.drawCount()));
    }
    lqr.formatExcessCost().ifPresent(note -> fields.addField("note", note));
    fields.addField("median cost", TerminalFormats.formatCost(record.medianCost()));
    ScoreFields.addRates(
        fields,
        task,
        successes,
        lqr.successRate(),
        Objects.requireNonNull(record.constraintViolationRate()));
    // A loop that passed its check has no margins only if its controller cannot be linearized.
    if (record.margins() != null || record.status() != Status.OK) {
      fields.addField("margins", StabilityMargins.formatMargins(record.margins()));
    }
  }

  private static String formatDataUsage(Counts counts) {
    if (counts.episodeCount() == 0) {
      return "none";
    }
    String episodes = formatCount(counts.episodeCount(), "episode");
    if (counts.source() == Counts.DataSource.MODEL) {
      return "none from the plant; %s simulated on the model".formatted(episodes);
    }
    long measurementCount = counts.plant().measurements();
    return "%s s %s, in %s%s"
        .formatted(
            NumberFormats.formatNumber(counts.plant().seconds()),
            counts.source() == Counts.DataSource.LOG ? "of log" : "on the plant",
            episodes,
            measurementCount == 0 ? "" : " with " + formatCount(measurementCount, "measurement"));
  }

  private static String formatCount(long count, String noun) {
    return Cell.ofCount(count).text() + " " + noun + (count == 1 ? "" : "s");
  }
}
