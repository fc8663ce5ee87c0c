package org.ctrlbench.experiments.cli.format;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.ctrlbench.experiments.analysis.PairedTest;
import org.ctrlbench.experiments.analysis.RankingTables;
import org.ctrlbench.experiments.analysis.Results;
import org.ctrlbench.experiments.analysis.TrialRow;
import org.ctrlbench.experiments.report.ReportWriter;
import org.ctrlbench.experiments.table.Table;

/// The output of `compare`, `run`, `reproduce` and `report`.
public record StudyOutput(
    String title,
    @JsonProperty("folder") String outputDirectory,
    List<TrialRow> rows,
    List<Table> tables,
    List<PairedTest> pairedTests) {

  /// A wider table is printed in blocks of columns.
  private static final int MAX_TABLE_WIDTH = 120;

  public static StudyOutput of(Results results, Path outputDirectory) {
    return new StudyOutput(
        results.title(),
        outputDirectory.toString(),
        results.rows(),
        results.summaryTables(),
        results.pairedTests());
  }

  public String toText() {
    return tables.stream()
            .flatMap(table ->
                table.splitColumns(MAX_TABLE_WIDTH, RankingTables.FIRST_TRAINING_COLUMN).stream())
            .map(Table::toText)
            .collect(Collectors.joining("\n"))
        + "\nReport: "
        + Path.of(outputDirectory, ReportWriter.PAGE_FILE_NAME);
  }
}
