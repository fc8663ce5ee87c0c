package org.ctrlbench.experiments.analysis;

import static org.ctrlbench.experiments.ScalarPlantStudy.findSection;
import static org.ctrlbench.experiments.ScalarPlantStudy.getCell;
import static org.ctrlbench.experiments.ScalarPlantStudy.getNumber;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.ctrlbench.experiments.CliRunner;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.models.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/// Comparisons on dx/dt = a x + b x³ + c + u with Q = R = 1, where nominal LQR is u = −x.
///
/// For a = c = 0 and b = 1, LQR costs −ln(1 − x₀²) from |x₀| < 1 and diverges from elsewhere. The
/// controller u = −x − x³ costs x₀² + x₀⁴ / 2 + x₀⁶ / 6.
class SuccessRateTest {
  private static final String TASK =
      """
      parameters = { a = 0, b = 1, c = 0 }
      states.x.range = 1
      inputs.u = {}
      dynamics.x = "a * x + b * x^3 + c + u"
      starts.points = [[0.2], [-0.5], [0.8], [1.2]]
      [cost]
      Q = 1
      R = 1
      """;

  @TempDir Path directory;

  private static double computeLqrCost(double x) {
    return -Math.log(1 - x * x);
  }

  private static double computeCubicCost(double x) {
    return x * x + Math.pow(x, 4) / 2 + Math.pow(x, 6) / 6;
  }

  @Test
  void takesRatioOverStartsFromWhichBothSucceed() throws IOException {
    JsonNode output = compareWithCubicController(TASK);
    double expectedRatio =
        (computeCubicCost(0.2) + computeCubicCost(0.5) + computeCubicCost(0.8))
            / (computeLqrCost(0.2) + computeLqrCost(0.5) + computeLqrCost(0.8));
    JsonNode lqr = output.at("/rows/0");
    assertEquals(0.75, lqr.required("success_rate").asDouble());
    assertTrue(lqr.required("mean_cost").isNull());
    assertEquals(
        (computeLqrCost(0.5) + computeLqrCost(0.8)) / 2,
        lqr.required("median_cost").asDouble(),
        1e-5);
    JsonNode cubic = output.at("/rows/1");
    assertEquals(expectedRatio, cubic.required("lqr_ratio").asDouble(), 1e-5);
    assertEquals(3, cubic.required("lqr_ratio_starts").asInt());
    assertEquals(4, cubic.required("best_known_ratio_starts").asInt());
    assertEquals(expectedRatio, output.at("/paired_tests/0/cost_ratio").asDouble(), 1e-5);
    Table table = readResults().summaryTables().getFirst();
    assertEquals("100 %", getCell(table, 0, "success").text());
    assertEquals("75.0 %", getCell(table, 1, "success").text());
    assertEquals(expectedRatio, getNumber(table, 0, "/ LQR"), 1e-5);
    assertEquals("3 of 4", getCell(table, 0, "starts (LQR)").text());
    assertEquals("task: mean cost from 4 starts until the loop settles", table.title());
    List<String> csvLines = Files.readAllLines(directory.resolve("out/results.csv"));
    assertTrue(
        csvLines.getFirst().contains(",success_rate,median_cost,constraint_violation_rate,"));
  }

  @Test
  void countsConstraintViolationAsUnsuccessful() throws IOException {
    // The cubic controller starts at |u| = 1.312 from 0.8, and at 2.928 from 1.2.
    JsonNode cubic =
        compareWithCubicController(TASK + "[constraints]\neffort = \"abs(u) - 1\"").at("/rows/1");
    assertEquals("ok", cubic.required("status").asString());
    assertEquals(0.5, cubic.required("success_rate").asDouble());
    assertEquals(0.5, cubic.required("constraint_violation_rate").asDouble());
    assertEquals(2, cubic.required("lqr_ratio_starts").asInt());
    assertEquals(0.5, getNumber(readResults().summaryTables().getFirst(), 1, "violations"));
  }

  @Test
  void reportsOffsetAsResultWithoutRatio() throws IOException {
    // LQR rests at x = c = 0.3.
    JsonNode row = compare(TASK, "--actual b=0 --actual c=0.3").at("/rows/0");
    assertEquals("offset", row.required("status").asString());
    assertEquals(0, row.required("success_rate").asDouble());
    assertTrue(row.required("lqr_ratio").isNull());
    assertEquals("offset", getCell(readResults().summaryTables().getFirst(), 0, "status").text());
  }

  @Test
  void exitsWith1IfSolverFailsFromStudyStart() throws IOException {
    // Above x = 2 the gain oscillates 1e9 times per unit of x. The task's own starts are below.
    Path task = Files.writeString(directory.resolve("task.toml"), TASK);
    Path controller =
        Files.writeString(
            directory.resolve("rough.toml"),
            "control.u = \"-x - x^3 - max(0, x - 2) * sin(1e9 * x)\"");
    JsonNode row =
        CliRunner.runForJson(
                1,
                "compare --methods lqr --from 0.5 --from 3 --out",
                directory.resolve("out"),
                task,
                "--controller",
                controller)
            .at("/rows/1");
    assertEquals("failed", row.required("status").asString());
    assertEquals(0.5, row.required("success_rate").asDouble());
    assertEquals(
        computeCubicCost(0.5) / computeLqrCost(0.5), row.required("lqr_ratio").asDouble(), 1e-5);
  }

  @Test
  void notesCostBeyondStatedHorizon() throws IOException {
    // With a = 0.9, exp(−0.2 × 5) = 37 % of the cost lies beyond 5 s. With a = 0, exp(−10) does.
    compare(TASK + "horizon = 5", "--actual b=0 --actual a=0.9");
    Table table = readResults().summaryTables().getFirst();
    assertTrue(table.title().endsWith("over 5 s"), table.title());
    assertTrue(table.notes().stream().anyMatch(note -> note.contains("lqr 37 %")), table::toText);
    compare(TASK + "horizon = 5", "--actual b=0 --overwrite");
    assertFalse(readResults().summaryTables().getFirst().toText().contains("horizon"));
  }

  @Test
  void usesCommonStartsInFiguresAndCustomTables() throws IOException {
    Files.writeString(directory.resolve("task.toml"), TASK);
    Path study =
        Files.writeString(
            directory.resolve("study.toml"),
            """
            tasks = [{ task = "task.toml", optimum = false, actual.b = [0, 0.5, 1] }]
            methods = ["lqr"]
            [[tables]]
            title = "Ratios"
            query = { label = "lqr", actual.b = 1 }
            columns = ["common", "over", "all", "success"]
            rows = [[
              { value = "cost.over_lqr" }, { value = "cost", over = "lqr" },
              { value = "cost.all_over_lqr" }, { value = "success_rate" },
            ]]
            """);
    CliRunner.runForJson("run --out", directory.resolve("out"), study);
    Results results = readResults();
    assertEquals(
        List.of("1.000 (3 of 4 starts)", "1.000 (3 of 4 starts)", "-", "0.7500"),
        results.summaryTables().getFirst().rows().getFirst().stream()
            .map(cell -> cell.text())
            .toList());
    Figure figure = findSection(results, "Sweeps").figures().getFirst();
    assertEquals("mean cost from 3 of 4 starts", figure.y().name());
    // For b = 0, LQR costs x₀².
    assertEquals((0.04 + 0.25 + 0.64) / 3, figure.series().getFirst().y()[0], 1e-5);
    assertEquals(
        "1.000 (3 of 4)",
        getCell(findSection(results, "Ranking").tables().getFirst(), 2, "lqr").text());
  }

  @Test
  void printsWideRankingWithin120Columns() throws IOException {
    compareWithCubicController(TASK + "[constraints]\neffort = \"abs(u) - 1\"");
    String text = CliRunner.runCommand("report", directory.resolve("out")).stdout();
    List<String> lines = text.lines().filter(line -> !line.startsWith("Report: ")).toList();
    assertTrue(lines.stream().allMatch(line -> line.length() <= 120), text);
    assertTrue(
        lines.stream().anyMatch(line -> line.matches("method +plant seconds.*training")), text);
  }

  private JsonNode compareWithCubicController(String taskText) throws IOException {
    Path controller =
        Files.writeString(directory.resolve("cubic.toml"), "control.u = \"-x - x^3\"");
    Path task = Files.writeString(directory.resolve("task.toml"), taskText);
    return CliRunner.runForJson(
        "compare --methods lqr --out", directory.resolve("out"), task, "--controller", controller);
  }

  private JsonNode compare(String taskText, String options) throws IOException {
    Path task = Files.writeString(directory.resolve("task.toml"), taskText);
    return CliRunner.runForJson(
        "compare --methods lqr " + options + " --out", directory.resolve("out"), task);
  }

  private Results readResults() {
    return Json.MAPPER.readValue(directory.resolve("out/results.json"), Results.class);
  }
}
