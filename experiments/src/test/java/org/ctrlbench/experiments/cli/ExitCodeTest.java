package org.ctrlbench.experiments.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.ctrlbench.experiments.CliRunner;
import org.ctrlbench.models.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// A `failed` trial makes a study command exit with 1. A time limit of 1 ms provides the failure.
class ExitCodeTest {
  @TempDir Path directory;

  @Test
  void compareExitsWithOneAfterWritingReportWhenTrialFails() {
    CliRunner result =
        CliRunner.runCommand(
            "compare sos --json --methods radp --time-limit 0.001 --out", directory);
    assertEquals(1, result.exitCode(), result.stderr());
    assertEquals("failed", Json.parse(result.stdout()).at("/rows/0/status").asString());
    assertEquals(List.of("radp on sos, seed 0"), parseFailedTrials(result));
    assertTrue(Files.isRegularFile(directory.resolve("report.html")));
    assertEquals(0, CliRunner.runCommand("report", directory).exitCode());
  }

  @Test
  void compareExitsWithZeroWhenControllerIsUnstable() {
    var output = CliRunner.runForJson("compare jet --methods lqr --actual nu=-3 --out", directory);
    assertEquals("unstable", output.at("/rows/0/status").asString());
  }

  @Test
  void shardReportsOnlyItsOwnFailedTrials() throws IOException {
    Path study =
        Files.writeString(
            directory.resolve("study.toml"),
            "tasks = ['sos']\nmethods = ['radp', 'lqr']\noptimum = false");
    Path output = directory.resolve("out");
    CliRunner first =
        CliRunner.runCommand("run --shard 1/2 --time-limit 0.001 --out", output, study);
    assertEquals(1, first.exitCode(), first.stderr());
    assertEquals(List.of("radp on sos, seed 0"), parseFailedTrials(first));
    assertEquals(0, CliRunner.runCommand("run --shard 2/2 --out", output, study).exitCode());

    CliRunner unsharded = CliRunner.runCommand("run --time-limit 0.001 --out", output, study);
    assertEquals(1, unsharded.exitCode(), unsharded.stderr());
    assertEquals(List.of("radp on sos, seed 0"), parseFailedTrials(unsharded));
  }

  @Test
  void reproduceExitsWithOneWhenTrialFails() {
    CliRunner result =
        CliRunner.runCommand(
            "reproduce complexity --shard 1/999 --time-limit 0.001 --out", directory);
    assertEquals(1, result.exitCode(), result.stderr());
    assertEquals(1, parseFailedTrials(result).size(), result.stderr());
  }

  private static List<String> parseFailedTrials(CliRunner result) {
    return result
        .stderr()
        .lines()
        .filter(line -> line.startsWith("ctrl: failed: "))
        .map(line -> line.split(": ", -1)[2])
        .toList();
  }
}
