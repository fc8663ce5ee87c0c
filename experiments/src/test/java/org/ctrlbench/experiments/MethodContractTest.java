package org.ctrlbench.experiments;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.store.ModelFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/// The properties that every method on the class path must have.
class MethodContractTest {
  @TempDir Path directory;

  static List<String> listMethods() {
    return Methods.listNames();
  }

  /// Writes a pendulum task with a trim off the vertical, in units of `angleUnit` rad and
  /// `timeUnit` s.
  private Path writePendulumTask(String name, double angleUnit, double timeUnit)
      throws IOException {
    String text =
        String.format(
            Locale.ROOT,
            """
            parameters.length = 1
            terms = { A = %s, T = %s }
            states.theta = { range = "1.2 / A" }
            states.omega = { range = "2 * T / A" }
            inputs.torque = {}
            dynamics.theta = "omega"
            dynamics.omega = "T^2 / A * (14.715 / length * sin(A * theta) + 3 * torque / length^2)"
            equilibrium.theta = "0.1 / A"
            cost = { Q = ["A^2 * T", "0.1 * A^2 / T"], R = "0.5 * T" }
            """,
            angleUnit,
            timeUnit);
    return Files.writeString(directory.resolve(name + ".toml"), text);
  }

  /// Limits FVI to `fviIterationCount` iterations. It returns the last network, since the best one
  /// may be the initial LQR fit.
  private static String createTrainCommand(String method, int fviIterationCount) {
    return "train --method "
        + method
        + (method.contains("fvi")
            ? " --set survey.keep_best=false --set iterations=" + fviIterationCount
            : "");
  }

  @ParameterizedTest
  @MethodSource("listMethods")
  void learnsIdenticalPolicyInNewProcessWithOtherThreadCount(String method)
      throws IOException, InterruptedException {
    Path task = writePendulumTask("si", 1, 1);
    String command = createTrainCommand(method, 5) + " --seed 3 --actual length=0.95";
    Path localFile = directory.resolve("local.ctrl");
    Path childFile = directory.resolve("child.ctrl");
    Process child =
        CliRunner.createProcessBuilder(command + " --json --threads 2 --out", childFile, task)
            .start();
    try {
      JsonNode localRecord = CliRunner.runForJson(command + " --threads 1 --out", localFile, task);
      String childOutput =
          new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      assertEquals(0, child.waitFor(), childOutput);
      assertEquals(removeVolatileKeys(localRecord), removeVolatileKeys(Json.parse(childOutput)));
      assertNotEquals("actual_plant", localRecord.required("knowledge").asString());
      assertEquals(
          localRecord.required("mean_cost"),
          CliRunner.runForJson("eval", childFile).required("mean_cost"));
    } finally {
      child.destroyForcibly();
    }
    assertArrayEquals(sampleInputs(localFile), sampleInputs(childFile));
  }

  /// Shows that the comparison of policies detects a difference in the random streams.
  @Test
  void learnsDifferentNetworkFromDifferentSeed() throws IOException {
    Path task = writePendulumTask("si", 1, 1);
    Path firstFile = directory.resolve("first.ctrl");
    Path secondFile = directory.resolve("second.ctrl");
    CliRunner.runForJson(createTrainCommand("cfvi", 1) + " --seed 3 --out", firstFile, task);
    CliRunner.runForJson(createTrainCommand("cfvi", 1) + " --seed 4 --out", secondFile, task);
    assertFalse(Arrays.equals(sampleInputs(firstFile), sampleInputs(secondFile)));
  }

  /// Returns the stored policy's input at 50 states across the task's ranges.
  private static double[] sampleInputs(Path modelFile) {
    Policy policy = ModelFile.load(modelFile).policy();
    return Points.latin(2, 50, 0).stream()
        .mapToDouble(point -> policy.control(new double[] {1.2 * point[0], 2 * point[1]})[0])
        .toArray();
  }

  /// Returns a copy of `record` without its wall-clock times, thread count and output path.
  private static JsonNode removeVolatileKeys(JsonNode record) {
    ObjectNode copy = (ObjectNode) record.deepCopy();
    copy.remove(List.of("train_seconds", "timed_repeats", "threads", "model"));
    copy.path("diagnostics")
        .findParents("seconds")
        .forEach(parent -> ((ObjectNode) parent).remove("seconds"));
    return copy;
  }

  @ParameterizedTest
  @MethodSource("listMethods")
  void learnsSamePolicyInAnyUnits(String method) throws IOException {
    JsonNode siUnits =
        CliRunner.runForJson(
            createTrainCommand(method, 3) + " --out",
            directory.resolve("a.ctrl"),
            writePendulumTask("si", 1, 1));
    JsonNode milliUnits =
        CliRunner.runForJson(
            createTrainCommand(method, 3) + " --out",
            directory.resolve("b.ctrl"),
            writePendulumTask("milli", 1e-3, 1e-3));
    assertEquals(
        1, milliUnits.path("mean_cost").asDouble() / siUnits.path("mean_cost").asDouble(), 1e-3);
    assertEquals(
        1e-3, milliUnits.at("/gain/0/0").asDouble() / siUnits.at("/gain/0/0").asDouble(), 1e-5);
    assertEquals(
        1, milliUnits.at("/gain/0/1").asDouble() / siUnits.at("/gain/0/1").asDouble(), 1e-2);
  }

  @ParameterizedTest
  @MethodSource("listMethods")
  void roundTripsSettingsThroughTaskFile(String method) {
    var trainer = new Trainer(Tasks.load("robot"));
    String override = method.startsWith("lqr") ? "decentralised=false" : "iterations=7";
    String taskText =
        trainer.getTask().source().text()
            + "\n"
            + CliRunner.runCommand("show robot --method " + method + " --set " + override).stdout();
    assertEquals(
        trainer.trial(Request.of(method).withSetting(override)).settings(),
        new Trainer(Tasks.parseTask("pasted", taskText)).trial(Request.of(method)).settings());
  }
}
