package org.ctrlbench.experiments.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.ctrlbench.experiments.CliRunner;
import org.ctrlbench.models.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine.Command;
import tools.jackson.databind.JsonNode;

class CommandOutputTest {
  @TempDir Path directory;

  @Test
  void printsSameHelpFromSummariesAsFromFullCommands() {
    CliRunner result = CliRunner.runCommand("--help");
    assertEquals(0, result.exitCode());
    assertEquals(CliRunner.runCommand("help").stdout(), result.stdout());
    assertEquals(
        CliRunner.runCommand("help train").stdout(), CliRunner.runCommand("train --help").stdout());
    for (Class<?> type : Ctrl.class.getAnnotation(Command.class).subcommands()) {
      String name = type.getAnnotation(Command.class).name();
      assertTrue(result.stdout().contains("\n  " + name + " "), name);
    }
  }

  @Test
  void showsLinearizationAndLqr() {
    JsonNode output = CliRunner.runForJson("show sos");
    assertEquals(Json.parse("[\"x1\", \"x2\"]"), output.required("states"));
    assertEquals(Json.parse("[\"u\"]"), output.required("inputs"));
    assertEquals(Json.parse("[[-1.0, 1.0], [-0.5, 4.0]]"), output.required("A"));
    assertEquals(Json.parse("[[0.0], [3.0]]"), output.required("B"));
    assertEquals(Json.parse("[0.0]"), output.at("/trim/u"));
    // V* = x1² / 2 + x2², so P = diag(0.5, 1) and K = Bᵀ P.
    assertEquals(3, output.at("/lqr/K/0/1").asDouble(), 1e-12);
    assertEquals(0.5, output.at("/lqr/P/0/0").asDouble(), 1e-12);
  }

  @Test
  void completesComparisonWithInapplicableMethod() {
    Path outputDirectory = directory.resolve("name with spaces");
    JsonNode rows =
        CliRunner.runForJson(
                "compare vrabie --preset paper --methods lqr,ipa,irl --set iterations=4 --from 1,1 --out",
                outputDirectory)
            .required("rows");
    assertEquals(List.of("ok", "not-applicable", "ok"), rows.findValuesAsString("status"));
    assertEquals(4, rows.at("/2/counts/iterations").asInt());
    assertEquals(2.5, rows.at("/2/best_known_cost").asDouble());
    assertTrue(rows.at("/1/mean_cost").isNull());
    for (String fileName :
        List.of(
            "report.html",
            "results.csv",
            rows.at("/2/model").asString(),
            rows.at("/1/record").asString())) {
      assertTrue(Files.isRegularFile(outputDirectory.resolve(fileName)), fileName);
    }
  }
}
