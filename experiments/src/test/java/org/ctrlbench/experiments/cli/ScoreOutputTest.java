package org.ctrlbench.experiments.cli;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.ctrlbench.experiments.CliRunner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/// The statuses, rates and margins that `train` and `eval` print for dx/dt = x + u + d, whose LQR
/// gain is 1 + √2.
class ScoreOutputTest {
  private static final double LQR_GAIN = 1 + Math.sqrt(2);

  private static final String TASK =
      """
      parameters.d = 0
      states.x.range = 1
      inputs.u = {}
      dynamics.x = "x + u + d"
      starts.points = [[1], [0.5], [-0.25], [0.1]]
      cost.Q = 1
      cost.R = 1
      """;

  @TempDir Path directory;

  @Test
  void printsSameRatesAndMarginsInTrainAndEval() throws IOException {
    // |u| is largest at the start, and exceeds 2 only from x = 1.
    Path task = writeTask("constraints.effort = 'abs(u) - 2'");
    Path model = directory.resolve("m.ctrl");
    JsonNode record = CliRunner.runForJson("train --method lqr --out", model, task);
    double omega = Math.sqrt(LQR_GAIN * LQR_GAIN - 1);
    for (JsonNode output : List.of(record, CliRunner.runForJson("eval", model))) {
      assertEquals("ok", output.required("status").asString());
      assertEquals(0.75, output.required("success_rate").asDouble());
      assertEquals(0.25, output.required("constraint_violation_rate").asDouble());
      assertEquals(LQR_GAIN * (0.25 + 0.0625) / 2, output.required("median_cost").asDouble(), 1e-5);
      assertEquals(1 / LQR_GAIN, output.at("/margins/gain/0").asDouble(), 1e-9);
      assertTrue(output.at("/margins/gain/1").isNull());
      assertEquals(Math.atan(omega) / omega, output.at("/margins/delay_seconds").asDouble(), 1e-9);
    }
    assertTrue(CliRunner.runCommand("eval", model).stdout().contains("25.0 % of the starts"));
    assertTrue(CliRunner.runCommand("show", task).stdout().contains("effort  = abs(u) - 2"));
  }

  @Test
  void printsMarginsOfSampledLoop() throws IOException {
    // The pole eʰ − 3g (eʰ − 1) reaches −1 at g = coth(h / 2) / 3.
    JsonNode output =
        CliRunner.runForJson(
            "eval --sample-time 0.2", writeTask(""), "--controller", writeController("-3 * x"));
    assertEquals(1 / (3 * Math.tanh(0.1)), output.at("/margins/gain/1").asDouble(), 1e-8);
  }

  @Test
  void printsNoteOnlyIfCostExceedsThatOfLqr() throws IOException {
    // Under u = −3x, J = 2.5 x², which is 3.55 % more than LQR's.
    Path task = writeTask("");
    Path controller = writeController("-3 * x");
    JsonNode output = CliRunner.runForJson("eval", task, "--controller", controller);
    assertEquals(2.5 / LQR_GAIN, output.required("lqr_cost_ratio").asDouble(), 1e-5);
    assertTrue(
        CliRunner.runCommand("eval", task, "--controller", controller)
            .stdout()
            .contains("3.55 % more than nominal LQR"));
    assertFalse(
        CliRunner.runCommand("train --method lqr --out", directory.resolve("m.ctrl"), task)
            .stdout()
            .contains("more than nominal LQR"));
  }

  @Test
  void warnsOfCostBeyondHorizon() throws IOException {
    // The cost rate decays as exp(−4t).
    JsonNode output =
        CliRunner.runForJson(
            "eval", writeTask("cost.horizon = 0.25"), "--controller", writeController("-3 * x"));
    assertEquals(Math.exp(-1), output.required("tail_fraction").asDouble(), 1e-3);
    assertEquals(1, output.required("warnings").size());
  }

  @Test
  void exitsWithOneForOffsetAndKeepsExistingModel() throws IOException {
    // The loop rests at x = d / √2.
    Path task = writeTask("");
    Path model = directory.resolve("m.ctrl");
    String command = "train --method lqr --actual d=0.3 --out";
    assertEquals("offset", CliRunner.runForJson(1, command, model, task).path("status").asString());
    byte[] bytes = Files.readAllBytes(model);
    assertEquals(
        directory.resolve("m-offset.ctrl").toString(),
        CliRunner.runForJson(1, command, model, task).path("model").asString());
    assertArrayEquals(bytes, Files.readAllBytes(model));
    JsonNode output = CliRunner.runForJson(1, "eval", model);
    assertEquals("offset", output.required("status").asString());
    assertEquals(0, output.required("success_rate").asDouble());
    assertTrue(output.required("margins").isObject());
    assertEquals("offset", CliRunner.runForJson("eval --from 1", model).path("status").asString());
  }

  @Test
  void printsNullMarginsForUnstableLoop() throws IOException {
    JsonNode output =
        CliRunner.runForJson(1, "eval", writeTask(""), "--controller", writeController("-x / 2"));
    assertEquals("unstable", output.required("status").asString());
    assertTrue(output.required("margins").isNull());
    assertEquals(0, output.required("longest_sample_time").asDouble());
  }

  @Test
  void linearizesRoundingProgramConsistently() throws IOException {
    checkInexactProgram("round(u, 3)");
  }

  @Test
  @EnabledIfSystemProperty(named = "long", matches = "true")
  void linearizesNoisyProgramConsistently() throws IOException {
    checkInexactProgram("u + 1e-4 * math.sin(1e9 * u + 1)");
  }

  /// Evaluates a program that applies the Python expression `distortion` to u = −3 x.
  private void checkInexactProgram(String distortion) throws IOException {
    Path program =
        Files.writeString(
            directory.resolve("law.py"),
            """
            import math, sys
            for count in sys.stdin:
                for _ in range(int(count)):
                    u = -3 * float(sys.stdin.readline())
                    print(%s)
                sys.stdout.flush()
            """
                .formatted(distortion));
    JsonNode output =
        CliRunner.runForJson("eval", writeTask(""), "--program", "python3 '" + program + "'");
    assertEquals(-2, output.required("rightmost_pole").asDouble(), 0.01);
    assertEquals(Math.log(2), output.required("longest_sample_time").asDouble(), 0.01);
    assertEquals(2.5, output.at("/costs/0").asDouble(), 0.01);
    // The pole is 1 − k, and the lower gain margin is 1 / k, for the same k.
    assertEquals(
        1 - output.required("rightmost_pole").asDouble(),
        1 / output.at("/margins/gain/0").asDouble(),
        1e-12);
  }

  @Test
  void showsCrossTerm() throws IOException {
    Path task = writeTask("cost.N = [[0.5]]");
    assertEquals(0.5, CliRunner.runForJson("show", task).at("/N/0/0").asDouble());
    assertTrue(CliRunner.runCommand("show", task).stdout().contains("2 x'N u"));
  }

  private Path writeTask(String extraToml) throws IOException {
    return Files.writeString(directory.resolve("scalar.toml"), TASK + extraToml);
  }

  private Path writeController(String expression) throws IOException {
    return Files.writeString(directory.resolve("law.toml"), "control.u = '" + expression + "'");
  }
}
