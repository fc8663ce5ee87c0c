package org.ctrlbench.experiments.measurement;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.ctrlbench.experiments.CliRunner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/// Monte Carlo costs and learning curves, against the saved results of Wallace and Si (ICLR 2025).
class PublishedProtocolTest {
  @TempDir Path directory;

  @Test
  void matchesPublishedPendulumCosts() throws IOException {
    JsonNode rows =
        runStudy(
            """
            tasks = [{ task = "pendulum", learning_curve = true, random_starts = { count = 300, box = { theta = 3.1415926536, omega = 0.7853981634 } } }]
            methods = ["ipa", { method = "cfvi", model = "pendulum-cfvi" }]
            [[tables]]
            title = "Costs"
            columns = [{ name = "a", query.value = "random.mean_cost" }, { name = "b", query.value = "curve.first" }, { name = "c", query.value = "curve.last" }]
            rows = [{ query.label = "ipa", cells = [] }, { query.label = "cfvi", cells = [] }]
            """);
    assertEquals(12.12, rows.at("/0/0/exact").asDouble(), 0.03 * 12.12);
    assertEquals(57.26, rows.at("/1/1/exact").asDouble(), 0.08 * 57.26);
    assertEquals(8.556, rows.at("/1/2/exact").asDouble(), 0.08 * 8.556);
    assertEquals(rows.at("/1/0/exact").asDouble(), rows.at("/1/2/exact").asDouble(), 0.01);
  }

  @Test
  void excludesUnstableRunFromMeanAndCountsIt() throws IOException {
    JsonNode rows =
        runStudy(
            """
            [[tasks]]
            task = "hsv"
            actual.nu = 0.75
            training_box = { V = 150, gamma = 0.0261799388, h = 0.01, alpha = 0.0610865238, q = 0.0872664626 }
            random_starts = { count = 100, box = { V = 100, gamma = 0.0174532925, alpha = 0.0172787596 } }
            [[methods]]
            method = "ipa"
            seeds = [0, 2, 9]
            from = "random"
            settings = { iterations = 50, first_critic_spread = [30, 10] }
            [[tables]]
            title = "Costs"
            query.label = "ipa"
            columns = ["a", "b"]
            rows = [[{ value = "random.mean_cost" }, { value = "status", statistic = "count", matches = "unstable" }]]
            """);
    assertEquals(32.46, rows.at("/0/0/exact").asDouble(), 0.08 * 32.46);
    assertEquals("1", rows.at("/0/1/text").asString());
    assertTrue(Files.readString(directory.resolve("out/report.html")).contains("2 ok, 1 unstable"));
  }

  private JsonNode runStudy(String study) throws IOException {
    Path file =
        Files.write(
            directory.resolve("study.toml"),
            List.of("preset = \"paper\"", "optimum = false", study));
    return CliRunner.runForJson("run --out", directory.resolve("out"), file).at("/tables/0/rows");
  }
}
