package org.ctrlbench.experiments.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.ctrlbench.envs.log.LogError;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.CliRunner;
import org.ctrlbench.experiments.cli.options.OptionError;
import org.ctrlbench.experiments.identification.LogComparison;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/// `identify`, `compare --data` and the log settings, on exact logs of dW/dt = −5 W + 30 V with a
/// held input and a dead time of two samples.
class LogCommandsTest {
  private static final double SAMPLE_SECONDS = 0.02;
  private static final String TASK =
      """
      [parameters]
      a = 4   # 1/s
      b = 20
      [states]
      W = { range = 30, unit = "rad/s" }
      [inputs]
      V = {}
      [dynamics]
      W = "-a * W + b * V"
      [cost]
      Q = 1
      R = 20
      horizon = 1
      [starts]
      points = [[10]]
      """;

  @TempDir Path directory;
  private Path taskFile;
  private Path logFile;
  private Path outputFile;

  @BeforeEach
  void writeInputs() throws IOException {
    taskFile = Files.writeString(directory.resolve("motor.toml"), TASK);
    logFile = Files.writeString(directory.resolve("log.csv"), formatLog(30));
    outputFile = directory.resolve("identified.toml");
  }

  @Test
  void identifiesPlantAndWritesTaskThatTrains() throws IOException {
    JsonNode output =
        CliRunner.runForJson("identify --data", logFile, taskFile, "--out", outputFile);
    assertEquals(5, output.at("/parameters/a/value").asDouble(), 1e-3);
    assertEquals(30, output.at("/parameters/b/value").asDouble(), 1e-2);
    assertTrue(output.at("/parameters/b/standard_error").asDouble() < 0.1);
    assertEquals(0.04, output.required("input_delay").asDouble(), 1e-5);
    assertTrue(output.at("/validation/unexplained/W").asDouble() < 1e-3);
    assertTrue(
        Files.readString(Path.of(output.required("report").asString())).contains("<figure>"));
    assertTrue(Files.readString(outputFile).contains("# 1/s"));

    JsonNode record =
        CliRunner.runForJson(
            "train --method lqr", outputFile, "--out", directory.resolve("m.ctrl"));
    assertEquals(SAMPLE_SECONDS, record.required("sample_time").asDouble());
    assertEquals(
        computeLqrCost(), record.required("mean_cost").asDouble(), 0.02 * computeLqrCost());
  }

  @Test
  void neverReplacesInputAndReplacesOtherFileOnlyWithOverwrite() throws IOException {
    for (Path input : List.of(taskFile, logFile)) {
      Files.createLink(outputFile, input);
      CliRunner.runForError(
          CommandError.OUTPUT_IS_INPUT,
          "identify --overwrite",
          taskFile,
          "--data",
          logFile,
          "--out",
          outputFile);
      Files.delete(outputFile);
    }
    Files.writeString(outputFile, "notes");
    CliRunner.runForError(
        CommandError.LOG_EXISTS, "identify", taskFile, "--data", logFile, "--out", outputFile);
    assertEquals(TASK, Files.readString(taskFile));
    assertEquals("notes", Files.readString(outputFile));
  }

  @Test
  void writesNothingForInsufficientLog() throws IOException {
    Files.write(logFile, formatLog(30).lines().limit(6).toList());
    for (String command : List.of("identify", "compare")) {
      JsonNode output =
          CliRunner.runForJson(1, command, taskFile, "--data", logFile, "--out", outputFile);
      assertEquals("insufficient-data", output.required("status").asString());
      assertFalse(Files.exists(outputFile));
    }
  }

  @Test
  void appliesLogSettingsAndReplacesModelOfSameRequest() throws IOException {
    String text =
        formatLog(30)
            .replaceAll("(?m)^[^,]*,", "")
            .replace("W,V", "\"Drehzahl ä\" true")
            .replace(',', ' ');
    Files.writeString(logFile, text, Charset.forName("windows-1252"));
    String command =
        "train --method lqr-id --set log.sample_time=0.02 --set log.columns.V=true --set log.encoding=windows-1252 --set";
    Path modelFile = directory.resolve("m.ctrl");
    for (int runCount = 0; runCount < 2; runCount++) {
      JsonNode record =
          CliRunner.runForJson(
              command, "log.columns.W=Drehzahl ä", taskFile, "--data", logFile, "--out", modelFile);
      assertEquals(30, record.at("/log/corrected/parameters/1").asDouble(), 1e-2);
      assertEquals(modelFile.toString(), record.required("model").asString());
    }
    CliRunner.runForError(
        LogError.MISSING_TIME_COLUMN, "identify", taskFile, "--data", logFile, "--out", outputFile);
    CliRunner.runForError(
        OptionError.NOT_A_LOG_SETTING, "identify --set iterations=1", taskFile, "--data", logFile);
  }

  @Test
  void comparesOnIdentifiedPlantAndKeysTrialsByLogContent() throws IOException {
    Path controller = Files.writeString(directory.resolve("zero.toml"), "control.V = 0");
    Path results = directory.resolve("results");
    String command = "compare --methods lqr,lqr-id,irl --test-scenario input_delay=0 --overwrite";
    Object[] arguments = {
      taskFile, "--controller", controller, "--out", results, "--data", logFile
    };
    JsonNode output = CliRunner.runForJson(command, arguments);
    Map<String, JsonNode> rows = getRowsByLabel(output);
    // Without control, the cost is 100 ∫ exp(−10 t) dt on the logged plant, and 12.5 on the nominal
    // one.
    for (JsonNode row : output.required("rows")) {
      if (row.required("label").asString().equals("zero")) {
        assertEquals(10, row.required("mean_cost").asDouble(), 0.01);
      }
    }
    assertEquals(
        computeLqrCost(),
        rows.get("lqr-id").required("mean_cost").asDouble(),
        0.02 * computeLqrCost());
    assertEquals("ok", rows.get("lqr").required("status").asString());
    assertEquals("not-applicable", rows.get("irl").required("status").asString());
    JsonNode keys = readKeys(results);

    arguments[arguments.length - 1] = Files.move(logFile, directory.resolve("moved.csv"));
    assertEquals(
        output.required("rows"), CliRunner.runForJson(command, arguments).required("rows"));
    assertEquals(keys, readKeys(results));

    Files.delete(directory.resolve("moved.csv"));
    Files.delete(results.resolve("results.json"));
    assertEquals(output.required("rows"), CliRunner.runForJson("report", results).required("rows"));

    Files.writeString(logFile, formatLog(33));
    CliRunner.runForJson(
        "compare --methods lqr,lqr-id --overwrite", taskFile, "--out", results, "--data", logFile);
    assertNotEquals(keys.get(2), readKeys(results).get(1));
  }

  @Test
  @EnabledIfSystemProperty(named = "long", matches = "true")
  void readsLogsAgainInWorkerProcess() {
    JsonNode output =
        CliRunner.runForJson(
            "compare --methods lqr-id --time-limit 500",
            taskFile,
            "--data",
            logFile,
            "--out",
            directory.resolve("results"));
    assertEquals(
        computeLqrCost(), output.at("/rows/0/mean_cost").asDouble(), 0.02 * computeLqrCost());
  }

  @Test
  void comparesLqrAndMethodsThatLearnFromLogsByDefault() {
    List<String> methods =
        LogComparison.listDefaultMethods(new Trainer(Tasks.readTask(taskFile)), PlantSpec.NOMINAL);
    assertTrue(
        methods.containsAll(List.of("lqr", "ipa", "radp", "ctvi", "lqr-id", "cfvi-id", "rfvi-id")));
    assertTrue(methods.stream().noneMatch(List.of("irl", "spi", "cfvi", "rfvi")::contains));
    CliRunner.runForError(
        CommandError.BUDGET_WITH_LOG, "compare --budget episodes=1", taskFile, "--data", logFile);
    CliRunner.runForError(
        CommandError.SIMULATION_OPTION_WITH_LOG,
        "compare --actual a=1",
        taskFile,
        "--data",
        logFile);
  }

  /// The state decays freely during the dead time, and then costs p W², with −10 p − 45 p² + 1 = 0.
  private static double computeLqrCost() {
    double decay = Math.exp(-10 * 0.04);
    double p = (-10 + Math.sqrt(100 + 4 * 45)) / 90;
    return 100 * ((1 - decay) / 10 + p * decay);
  }

  private static Map<String, JsonNode> getRowsByLabel(JsonNode output) {
    return output
        .required("rows")
        .valueStream()
        .collect(
            Collectors.toMap(
                row -> row.required("label").asString(), row -> row, (first, _) -> first));
  }

  private static JsonNode readKeys(Path results) throws IOException {
    return Json.parse(Files.readString(results.resolve("study.json"))).required("keys");
  }

  private static String formatLog(double gain) {
    var text = new StringBuilder("t,W,V\n");
    double decay = Math.exp(-5 * SAMPLE_SECONDS);
    double speed = 0;
    for (int k = 0; k < 300; k++) {
      text.append(
          String.format(
              Locale.ROOT, "%.2f,%.6f,%.1f\n", k * SAMPLE_SECONDS, speed, computeInput(k)));
      speed = decay * speed + (1 - decay) * gain / 5 * (k < 2 ? 0 : computeInput(k - 2));
    }
    return text.toString();
  }

  /// Returns a pseudo-random level that changes every seven samples.
  private static double computeInput(int sampleIndex) {
    int level = sampleIndex / 7;
    return level * level * 7 % 11 - 4;
  }
}
