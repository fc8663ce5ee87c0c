package org.ctrlbench.experiments.analysis;

import static org.ctrlbench.experiments.ScalarPlantStudy.findSection;
import static org.ctrlbench.experiments.ScalarPlantStudy.getCell;
import static org.ctrlbench.experiments.ScalarPlantStudy.getNumber;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.ctrlbench.experiments.ScalarPlantStudy;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.experiments.table.Table;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// The expected values are the closed forms of [ScalarPlantStudy], from x₀ = 1 and y₀ = 0.
class ResultsBuilderTest {
  private static final double OPTIMAL_COST = 0.5 + Math.sqrt(1.25);

  @TempDir static Path directory;
  private static Results results;

  @BeforeAll
  static void runStudy() throws IOException {
    results =
        ScalarPlantStudy.runStudy(
            directory,
            """
            tasks = [{ task = "plant.toml", starts = [[1, 0]] }]
            actual.a = [0.5, -1, 3]
            methods = [
              { method = "ipa", label = "unpublished", preset = "paper" },
              { method = "lqr", seeds = 2 },
              "ipa",
            ]

            [[tables]]
            title = "Custom"
            query.actual.a = 0.5
            columns = ["ratio", "status", "count", "constant"]
            rows = [[
              { label = "lqr", value = "cost", over = "ipa" },
              { label = "unpublished", value = "status" },
              { label = "lqr", value = "status", statistic = "count", matches = "ok" },
              1200,
            ]]
            """);
  }

  @Test
  void listsRowsInStudyOrderWithReferenceCosts() {
    List<TrialRow> rows =
        results.rows().stream()
            .filter(row -> row.trial().actual().equals(Map.of("a", 0.5)))
            .toList();
    assertEquals(
        List.of("unpublished", "lqr", "lqr", "ipa"),
        rows.stream().map(row -> row.trial().label()).toList());
    assertNull(rows.getFirst().modelPath());
    assertNull(rows.getFirst().costs().meanCost());
    TrialRow.MeanCosts costs = rows.get(1).costs();
    assertEquals(2, Objects.requireNonNull(costs.meanCost()), 1e-5);
    assertEquals(2, Objects.requireNonNull(costs.lqrMeanCost()), 1e-5);
    assertEquals(OPTIMAL_COST, Objects.requireNonNull(costs.bestKnownCost()), 1e-3);
  }

  @Test
  void ranksByFailuresAndThenByCost() {
    Table ranking = findSection(results, "Ranking").tables().get(2);
    assertEquals(
        List.of("ipa", "lqr", "unpublished"),
        ranking.rows().stream().map(row -> row.getFirst().text()).toList());
    assertEquals(OPTIMAL_COST / 2, getNumber(ranking, 0, "/ LQR"), 1e-3);
    assertEquals(2 / OPTIMAL_COST, getNumber(ranking, 1, "/ best known"), 1e-3);
    assertEquals(1, getNumber(ranking, 0, "beats LQR"));
    assertEquals(0.5, getNumber(ranking, 1, "beats LQR"));
    assertEquals(0, getNumber(ranking, 2, "beats LQR"));
    assertEquals("deterministic", getCell(ranking, 1, "95 % interval").text());
    assertEquals("plant", getCell(ranking, 0, "data").text());
    assertEquals("none", getCell(ranking, 1, "data").text());
  }

  @Test
  void countsUnstableTrialsInOverview() {
    // With a = 3, nominal LQR leaves a pole at +2.
    Table overview = findSection(results, "Ranking").tables().getFirst();
    assertEquals("plant with a = 3", getCell(overview, 2, "plant").text());
    assertEquals("-", getCell(overview, 2, "lqr").text());
    Table successRates = findSection(results, "Ranking").tables().get(1);
    assertEquals("0 % (unstable)", getCell(successRates, 2, "lqr").text());
    assertEquals("- (not-applicable)", getCell(successRates, 0, "unpublished").text());
  }

  @Test
  void plotsCostAgainstSortedParameterValues() {
    Figure.Series lqr = findSection(results, "Sweeps").figures().getFirst().series().get(1);
    assertArrayEquals(new double[] {-1, 0.5, 3}, lqr.x());
    assertArrayEquals(new double[] {0.5, 2, Double.NaN}, lqr.y(), 1e-5);
  }

  @Test
  void evaluatesQueriesOfCustomTable() {
    Table table = results.summaryTables().getFirst();
    assertEquals(2 / OPTIMAL_COST, getNumber(table, 0, "ratio"), 1e-3);
    assertEquals(
        List.of(Cell.of("not-applicable"), Cell.ofCount(2), Cell.ofCount(1200)),
        table.rows().getFirst().subList(1, 4));
  }
}
