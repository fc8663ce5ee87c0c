package org.ctrlbench.experiments;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.ctrlbench.experiments.analysis.Results;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.ReportSection;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.models.Json;

/// A study with closed-form results. The plant is dx/dt = a x + u and dy/dt = −y, with the cost
/// rate x² + u² + 2 y² and the nominal value a = 0.
///
/// Nominal LQR is u = −x. It gives x(t) = x₀ exp((a − 1) t) and J = x₀² / (1 − a) + y₀². The
/// optimal cost is (a + √(a² + 1)) x₀² + y₀².
public final class ScalarPlantStudy {
  public static final String TASK =
      """
      parameters.a = 0
      states = { x.range = 2, y.range = 2 }
      inputs.u = { range = [-1.5, 1.5] }
      dynamics = { x = "a * x + u", y = "-y" }
      cost = { Q = [1, 2], R = 1, horizon = 40 }
      """;

  private ScalarPlantStudy() {}

  /// Runs a study file that refers to the task as `plant.toml`, and reads its stored results.
  public static Results runStudy(Path directory, String studyText) throws IOException {
    Files.writeString(directory.resolve("plant.toml"), TASK);
    Path studyFile = Files.writeString(directory.resolve("study.toml"), studyText);
    CliRunner.runForJson("run --out", directory.resolve("out"), studyFile);
    return Json.MAPPER.readValue(directory.resolve("out/results.json"), Results.class);
  }

  public static ReportSection findSection(Results results, String title) {
    return results.sections().stream()
        .filter(section -> section.title().equals(title))
        .findFirst()
        .orElseThrow();
  }

  public static Cell getCell(Table table, int rowIndex, String column) {
    return table.rows().get(rowIndex).get(table.columns().indexOf(column));
  }

  public static double getNumber(Table table, int rowIndex, String column) {
    return Double.parseDouble(getCell(table, rowIndex, column).exact());
  }
}
