package org.ctrlbench.experiments.cli.format;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.log.InputInterpolation;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.models.identification.IdentificationSummary;
import org.ctrlbench.models.identification.IdentifiedPlant;
import org.ctrlbench.models.logged.LogReport;
import org.ctrlbench.models.run.AnalyzedLogs;

/// Formats the analysis of the logs of `ctrl train --data` and `ctrl identify`.
public final class LogReportFormatter {
  private LogReportFormatter() {}

  static String formatLogReport(Task task, LogReport report) {
    return formatLogReport(
        task,
        report,
        Optional.ofNullable(report.identifiedModel())
            .map(LogReport.IdentifiedModel::identification));
  }

  /// Formats the report with the estimates, which the report of rejected logs may lack.
  public static String formatAnalysis(Task task, AnalyzedLogs logs) {
    return formatLogReport(task, logs.getReport(), logs.findPlant().map(IdentifiedPlant::summary));
  }

  private static String formatLogReport(
      Task task, LogReport report, Optional<IdentificationSummary> identification) {
    var blocks = new ArrayList<String>();
    report.files().forEach(file -> blocks.add(formatFile(file)));
    if (!report.signals().isEmpty()) {
      blocks.add(formatSignals(report.signals()));
    }
    if (identification.isPresent()) {
      blocks.add(
          IdentificationFormatter.formatIdentification(
              task,
              identification.get(),
              report.files().stream().map(LogReport.FileSummary::name).toList()));
    }
    blocks.add(formatDataCheck(report));
    return String.join("\n", blocks) + "\n";
  }

  private static String formatFile(LogReport.FileSummary file) {
    var fields = new FieldList("Log " + file.name());
    fields.addField(
        "rows",
        "%s over %s s%s"
            .formatted(
                Cell.ofCount(file.rowCount()).text(),
                NumberFormats.formatNumber(file.durationSeconds()),
                file.segmentCount() == 1
                    ? ""
                    : ", in %s usable segments".formatted(file.segmentCount())));
    fields.addField(
        "input",
        "%s between rows (%s)"
            .formatted(
                file.inputInterpolation() == InputInterpolation.HELD ? "held" : "smooth",
                file.interpolationRationale()));
    file.notes().forEach(note -> fields.addField("note", note));
    return fields.toText();
  }

  private static String formatSignals(List<LogReport.SignalSummary> signals) {
    var rows = new ArrayList<List<Cell>>();
    for (LogReport.SignalSummary signal : signals) {
      String identifiability =
          switch (signal.identifiability()) {
            case DETERMINED -> "identifiable";
            case NOT_EXCITED -> "not identifiable: constant to within its noise";
            case COLLINEAR -> "not identifiable: collinear with other signals";
          };
      rows.add(
          List.of(
              Cell.of("  " + signal.name()),
              TerminalFormats.createNumberCell(signal.standardDeviation(), 3),
              TerminalFormats.createNumberCell(signal.noiseStandardDeviation(), 2),
              TerminalFormats.createNumberCell(signal.excitation(), 2),
              Cell.of(identifiability)));
    }
    List<String> columns = List.of("", "motion", "noise", "excitation", "effect on the plant");
    return new Table("Signals, in design units", columns, rows, List.of()).toText();
  }

  private static String formatDataCheck(LogReport report) {
    var fields =
        new FieldList(
            "Data check: " + (report.errorMessage().isEmpty() ? "sufficient" : "insufficient"));
    fields.addField(
        "windows",
        Cell.ofCount(report.windowCount()).text()
            + (report.coverage() > 0
                ? ", covering %s of the rows".formatted(formatPercent(report.coverage()))
                : ""));
    LogReport.IdentifiedModel model = report.identifiedModel();
    if (model != null) {

      fields.addField("A and B changed by", formatPercent(model.relativeChange()) + " at most");
      fields.addField(
          "residual",
          formatPercent(model.relativeResidual()) + " of the state increments, noise included");
      fields.addField(
          "gain uncertain by",
          formatPercent(model.gainUncertainty())
              + " (standard error of the identified model's LQR gain)");
      Double maxExcessCost = model.maxExcessCost();
      if (maxExcessCost != null) {
        fields.addField(
            "cost of uncertainty",
            formatPercent(maxExcessCost) + " at most, on the other models that fit the log");
      }
    }
    return fields.toText();
  }

  static String formatPercent(double fraction) {
    return fraction < 1e-5
        ? "under 0.001 %"
        : NumberFormats.formatNumber(100 * fraction, fraction < 0.1 ? 2 : 3) + " %";
  }
}
