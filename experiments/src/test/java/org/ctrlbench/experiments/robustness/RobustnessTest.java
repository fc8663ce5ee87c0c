package org.ctrlbench.experiments.robustness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.DoublePredicate;
import org.ctrlbench.experiments.CliRunner;
import org.ctrlbench.experiments.cli.CommandError;
import org.ctrlbench.models.Json;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/// Sweeps of dx/dt = a x + b u with a = 1, b = 1 and Q = 3, whose LQR is u = −3 x.
class RobustnessTest {
  private static final String TASK =
      """
      parameters = { a = { value = 1, range = [0, 5.4] }, b = 1, weight = 3 }
      states.x.range = 1
      inputs.u = {}
      dynamics.x = "a * x + b * u"
      starts.points = [[0.5], [-0.25]]
      cost = { Q = "weight", R = 1, horizon = 4 }
      """;

  @TempDir Path directory;
  private Path modelFile;
  private Path outputDirectory;

  @BeforeEach
  void writeTaskFile() throws IOException {
    Files.writeString(directory.resolve("plant.toml"), TASK);
    modelFile = directory.resolve("lqr.ctrl");
    outputDirectory = directory.resolve("out");
  }

  @Test
  void findsClosedFormLimitsOnAnyThreadCount() throws IOException {
    trainModel();
    JsonNode output =
        CliRunner.runForJson("robustness --threads 2 --out", outputDirectory, modelFile);
    JsonNode row = output.at("/rows/0");
    assertEquals("lqr", row.required("label").asString());
    assertEquals(
        List.of(
            "a",
            "b",
            "measurement_noise",
            "input_noise",
            "input_delay",
            "actuator_time_constant",
            "input_gain",
            "pushes"),
        List.copyOf(row.required("limits").propertyNames()));
    // The pole is a − 3 b. With a lag τ the loop is stable for τ < 1 / a. The delay margin is
    // atan √8 / √8, of which the hold takes half a sample. In its last 5 % the loop does not settle
    // in eight horizons.
    assertPasses(row, "a", a -> a < 3);
    assertPasses(row, "b", _ -> true);
    assertPasses(row, "input_gain", gain -> gain > 1 / 3.0);
    assertPasses(row, "actuator_time_constant", lag -> lag < 1);
    assertPasses(
        row, "input_delay", delay -> delay + 0.025 < 0.95 * Math.atan(Math.sqrt(8)) / Math.sqrt(8));
    assertPasses(row, "pushes", _ -> true);
    assertEquals("[null,3.2]", row.at("/limits/a").toString());
    assertTrue(row.at("/limits/pushes").isNull());
    for (String noise : List.of("measurement_noise", "input_noise")) {
      // The range ends at 2.2 times the level at which the RMS error is the tolerance.
      assertEquals(0.45, row.at("/sweeps/" + noise + "/score").asDouble(), 0.15, noise);
    }
    assertEquals(
        row.required("sweeps")
            .valueStream()
            .mapToDouble(s -> s.required("score").asDouble())
            .average()
            .orElseThrow(),
        row.required("score").asDouble(),
        1e-12);
    // J = 12 x₀² / (2 (3 − a)) (1 − exp(−8 (3 − a))), and the first level is a = 0.
    assertEquals(2 * 0.15625, row.at("/sweeps/a/mean_costs/0").asDouble(), 3e-4);
    assertEquals(output, Json.parse(Files.readString(outputDirectory.resolve("robustness.json"))));
    assertEquals(
        16,
        Files.readString(outputDirectory.resolve("report.html")).split("<figure>", -1).length - 1);
    assertEquals(
        output, CliRunner.runForJson("robustness --threads 1 --out", outputDirectory, modelFile));
  }

  @Test
  void studySetsItsOwnLevelsGroupsAndCriterion() throws IOException {
    // x(2) = 0.5 exp(2 (a − 3 b)) is within 0.1 for a − 3 b < −0.8.
    JsonNode study =
        runStudy(
            """
            tables = [{ title = "t", columns = ["score"], rows = [[{ label = "lqr", value = "robustness.score" }]] }]
            [robustness]
            starts = [[0.5]]
            success = { time = 2, within.x = 0.1 }
            draws = 10
            min_success_rate = 0.51
            [robustness.levels]
            a = { from = 1, to = 3, count = 5, group = "model" }
            b = { values = [0.5, 1], group = "model" }
            measurement_noise = { values = [0.01, 50], of = "x" }
            measurement_delay = [0.05]
            pushes = { values = [0.1, 500], of = "u", pulses = 3, duration = [0.05, 0.1], random = true }
            """);
    double expectedScore = ((0.6 + 0.5) / 2 + 0.5 + 1 + 0.5) / 4;
    assertEquals(expectedScore, study.at("/tables/0/rows/0/0/exact").asDouble(), 1e-12);
    JsonNode row = CliRunner.runForJson("robustness", outputDirectory).at("/rows/0");
    assertEquals(expectedScore, row.required("score").asDouble(), 1e-12);
    assertEquals(
        Json.parse(
            """
            {"a": [null, 2.5], "b": [0.5, null], "measurement_noise": 50.0, "measurement_delay": null,
             "pushes": 500.0}
            """),
        row.required("limits"));
    assertTrue(Files.exists(outputDirectory.resolve("robustness/report.html")));
    CliRunner.runForError(
        CommandError.OUTPUT_IS_STUDY,
        "robustness --overwrite --out",
        outputDirectory,
        outputDirectory);
    CliRunner.runForError(
        CommandError.STUDY_WITH_OTHER_SOURCES, "robustness --actual a=2", outputDirectory);
  }

  @Test
  void addsLevelsToScenarioAndOmitsPlantsWithoutTrim() throws IOException {
    // At x = 0.5 the trim input is −a / 2, which is beyond its limit for a = 9.
    Files.writeString(
        directory.resolve("plant.toml"),
        TASK.replace("inputs.u = {}", "inputs.u.limit = 4\nequilibrium.x = 0.5"));
    runStudy(
        """
        scenario = { sample_time = 0.02, input_delay = 0.3 }
        robustness.levels = { a = [0.9, 9], input_delay = [0.01, 0.2] }
        """);
    JsonNode output = CliRunner.runForJson("robustness", outputDirectory);
    assertEquals(0.2, output.at("/rows/0/limits/input_delay").asDouble());
    assertEquals("[0.9]", output.at("/rows/0/sweeps/a/levels").toString());
    assertEquals(1, output.required("notes").size());
  }

  @Test
  void keepsUnrelatedFilesInOutputDirectory() throws IOException {
    trainModel();
    Path page =
        Files.writeString(Files.createDirectory(outputDirectory).resolve("report.html"), "notes");
    CliRunner.runForError(CommandError.LOG_EXISTS, "robustness --out", outputDirectory, modelFile);
    assertEquals("notes", Files.readString(page));
    assertFalse(Files.exists(outputDirectory.resolve("robustness.json")));
  }

  private void trainModel() {
    CliRunner.runForJson("train --method lqr --out", modelFile, directory.resolve("plant.toml"));
  }

  private JsonNode runStudy(String keys) throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("study.toml"),
            "tasks = \"plant.toml\"\nmethods = \"lqr\"\noptimum = false\n" + keys);
    return CliRunner.runForJson("run --out", outputDirectory, file);
  }

  private static void assertPasses(
      JsonNode row, String sweepName, DoublePredicate isExpectedToPass) {
    JsonNode sweep = row.required("sweeps").required(sweepName);
    assertEquals(12, sweep.required("levels").size());
    for (int k = 0; k < 12; k++) {
      double level = sweep.required("levels").get(k).asDouble();
      assertEquals(
          isExpectedToPass.test(level) ? 1 : 0,
          sweep.required("pass_rates").get(k).asDouble(),
          sweepName + " = " + level);
    }
  }
}
