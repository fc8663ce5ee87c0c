package org.ctrlbench.experiments.report;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.experiments.analysis.Results;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.ReportSection;
import org.ctrlbench.experiments.table.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportWriterTest {
  @TempDir Path directory;

  @Test
  void truncatesLongTableOnPageButNotInFiles() throws IOException {
    writeReport(createTable("Long", 1001));
    String page = Files.readString(directory.resolve("report.html"));
    assertEquals(1 + 1000, page.lines().filter(line -> line.startsWith("<tr>")).count());
    assertEquals(1 + 1001, Files.readAllLines(directory.resolve("tables/01-long.csv")).size());
  }

  @Test
  void deletesOnlyStaleFilesOfPreviousReport() throws IOException {
    writeReport(createTable("Old: ../title", 1));
    assertTrue(Files.exists(directory.resolve("tables/01-old-title.csv")));
    Files.writeString(directory.resolve("tables/02-user.csv"), "user data");
    writeReport(createTable("New", 1));
    try (Stream<Path> files = Files.list(directory.resolve("tables"))) {
      assertEquals(
          List.of("01-new.csv", "01-new.md", "01-new.tex", "02-user.csv"),
          files.map(file -> String.valueOf(file.getFileName())).sorted().toList());
    }
  }

  @Test
  void writesAttachmentThroughSymbolicLink() throws IOException {
    Path target = directory.resolve("paper-table.csv");
    Files.createDirectory(directory.resolve("tables"));
    Path link = Files.createSymbolicLink(directory.resolve("tables/01-costs.csv"), target);
    writeReport(createTable("Costs", 2));
    assertTrue(Files.isSymbolicLink(link));
    assertEquals("index\n0\n1\n", Files.readString(target));
  }

  private static Table createTable(String title, int rowCount) {
    List<List<Cell>> rows =
        IntStream.range(0, rowCount).mapToObj(index -> List.of(Cell.ofCount(index))).toList();
    return new Table(title, List.of("index"), rows, List.of());
  }

  private void writeReport(Table table) {
    var section = ReportSection.of("Section", "", table, List.of());
    var results =
        new Results(1, "", "Title", List.of(), List.of(), List.of(), List.of(), List.of(section));
    var warnings = new ArrayList<String>();
    ReportWriter.writeReport(results, directory, warnings::add);
    assertEquals(List.of(), warnings);
  }
}
