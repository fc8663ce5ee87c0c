package org.ctrlbench.experiments.analysis;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.ctrlbench.experiments.table.ReportSection;
import org.ctrlbench.experiments.table.Table;

/// The complete content of a report, from which it can be regenerated without simulation.
///
/// @param fingerprint a digest of the study, its trial keys and the analysis code
/// @param rows one for each trial, in the study's order
/// @param pairedTests the tests between the labels of each plant
/// @param summaryTables the tables that are printed to a terminal
public record Results(
    int formatVersion,
    String fingerprint,
    String title,
    List<String> notes,
    List<TrialRow> rows,
    List<PairedTest> pairedTests,
    @JsonProperty("headline") List<Table> summaryTables,
    List<ReportSection> sections) {

  public static final int FORMAT_VERSION = 2;
}
