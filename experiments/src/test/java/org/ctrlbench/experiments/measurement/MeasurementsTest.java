package org.ctrlbench.experiments.measurement;

import static org.ctrlbench.experiments.ScalarPlantStudy.findSection;
import static org.ctrlbench.experiments.ScalarPlantStudy.getNumber;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.ctrlbench.experiments.ScalarPlantStudy;
import org.ctrlbench.experiments.analysis.Results;
import org.ctrlbench.experiments.measurement.LearningCurveAnalysis.TrialCurve;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.experiments.table.ReportSection;
import org.ctrlbench.experiments.table.Table;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The expected values are the closed forms of [ScalarPlantStudy] under nominal LQR with a = 0.5:
/// x(t) = x₀ exp(−t / 2) and J = 2 x₀² + y₀².
class MeasurementsTest {
  @TempDir static Path directory;
  private static Results results;

  @BeforeAll
  static void runStudy() throws IOException {
    results =
        ScalarPlantStudy.runStudy(
            directory,
            """
            methods = ["lqr", "ipa"]
            actual.a = 0.5
            optimum = false

            [[tasks]]
            task = "plant.toml"
            starts = [[0, -1], [2, 1]]
            map = { count = 3 }
            steps = { output = "x", from = [1, 0], seconds = 20 }
            random_starts = { count = 200, box = { x = 1 }, success = { time = 2, within = { x = 0.18394 } } }
            """);
  }

  @Test
  void mapsCostOverBoundingBoxOfInitialStates() {
    ReportSection section = findSection(results, "Cost maps");
    Figure.Grid grid = Objects.requireNonNull(section.figures().getFirst().grid());
    assertArrayEquals(new double[] {0, 1, 2}, grid.x());
    assertArrayEquals(new double[] {-1, 0, 1}, grid.y());
    assertArrayEquals(new float[] {1, 0, 1, 3, 2, 3, 9, 8, 9}, grid.values(), 5e-3f);
    Table table = section.tables().getFirst();
    assertEquals(4, getNumber(table, 0, "mean J"), 5e-3);
    assertEquals(Cell.NONE, ScalarPlantStudy.getCell(table, 0, "mean J - V"));
  }

  @Test
  void mapsDifferenceFromFirstMethodAndCriticError() {
    // IPA learns the optimal controller, so its J and its critic are both P x₀² + y₀².
    ReportSection section = findSection(results, "Cost maps");
    Figure.Grid grid = Objects.requireNonNull(section.figures().getLast().grid());
    assertEquals((0.5 + Math.sqrt(1.25) - 2) * 4, grid.values()[7], 5e-3);
    assertEquals(0, getNumber(section.tables().getFirst(), 1, "mean |J - V|"), 5e-3);
  }

  @Test
  void measuresRiseAndSettlingTimesOfFirstOrderResponse() {
    Table table = findSection(results, "Step responses").tables().getFirst();
    assertEquals(2 * Math.log(9), getNumber(table, 0, "rise 10-90 % (s)"), 0.011);
    assertEquals(2 * Math.log(50), getNumber(table, 0, "within 2 % (s)"), 0.011);
    assertEquals(0, getNumber(table, 0, "overshoot (%)"));
  }

  @Test
  void estimatesMeanCostAndSuccessRateFromRandomStates() {
    // x₀ is uniform on [−1, 1], so E[2 x₀²] = 2 / 3, and |x(2)| ≤ 0.5 / e holds for |x₀| ≤ 0.5.
    Table table = findSection(results, "Random starts").tables().getFirst();
    assertEquals(2.0 / 3, getNumber(table, 0, "mean cost"), 0.01);
    assertEquals(0.5, getNumber(table, 0, "success 1"), 0.011);
    assertEquals(0, getNumber(table, 0, "diverged"));
  }

  @Test
  void reportsInputsOutsideNominalRange() {
    // u = −x peaks at t = 0: u = −2 from one initial state, and u = 0 from the other.
    Table table = findSection(results, "Input excursions").tables().getFirst();
    assertEquals(-2, getNumber(table, 0, "min"), 1e-9);
    assertEquals(0, getNumber(table, 0, "max"), 1e-6);
    assertEquals(0.5, getNumber(table, 0, "starts out of range"));
  }

  @ParameterizedTest
  @CsvSource({"true, 4", "false, NaN"})
  void extendsShorterCurveOnlyIfItEndsWithPolicy(boolean hasFinalPolicy, double expectedLastMean) {
    var longCurve = new TrialCurve(new TreeMap<>(Map.of(0, 10.0, 1, 4.0, 2, 2.0)), true);
    var shortCurve = new TrialCurve(new TreeMap<>(Map.of(0, 20.0, 1, 6.0)), hasFinalPolicy);
    assertEquals(
        List.of(15.0, 5.0, expectedLastMean),
        LearningCurveAnalysis.aggregateCurves(List.of(longCurve, shortCurve)).values().stream()
            .map(DoubleSummaryStatistics::getAverage)
            .toList());
  }
}
