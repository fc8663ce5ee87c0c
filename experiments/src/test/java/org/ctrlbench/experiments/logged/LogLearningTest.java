package org.ctrlbench.experiments.logged;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.log.LogReader;
import org.ctrlbench.envs.log.SegmentedLog;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.CliRunner;
import org.ctrlbench.experiments.recording.LogGenerator;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.identification.IdentificationError;
import org.ctrlbench.models.logged.LogSettings;
import org.ctrlbench.models.logged.LogValidationError;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.LogTrainer;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.RunError;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.models.score.StabilityCheck;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class LogLearningTest {
  private static final ReferencePendulum.RecordingSpec CLEAN =
      new ReferencePendulum.RecordingSpec(20, 0.2, false, 0, 0, 0);

  /// The pendulum with ranges so narrow that the LQR gain is optimal.
  private static final String NARROW_RANGE_TASK =
      """
      parameters = { mass = 1, nu = 1 }
      inputs = { torque = { unit = "N m" } }
      cost = { Q = [1, 0.1], R = 0.5, horizon = 5 }

      [states]
      theta = { range = 0.2, unit = "rad" }
      omega = { range = 0.6, unit = "rad/s" }

      [dynamics]
      theta = "omega"
      omega = "3 * 9.81 / (2 * nu) * sin(theta) + 3 / (mass * nu^2) * torque"
      """;

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"ipa,false", "ipa,true", "radp,false", "radp,true", "ctvi,false", "ctvi,true"})
  void learnsUnmodeledFriction(String method, boolean isInputHeld) throws IOException {
    JsonNode record =
        train(
            method,
            ReferencePendulum.DAMPED.recordRows(
                new ReferencePendulum.RecordingSpec(20, 0.2, isInputHeld, 0.3, 0, 1)));
    assertEquals("ok", record.path("status").asString(), record.path("message").asString());
    assertEquals(isInputHeld ? "held" : "smooth", record.at("/log/files/0/input").asString());
    assertEquals("log", record.at("/counts/source").asString());
    assertTrue(record.path("message").asString().contains("not scored on the real plant"));
    assertEquals(0, computeGainError(ReferencePendulum.DAMPED.computeLqrGain(), record), 0.01);
  }

  @Test
  void excludesGapsResetsAndOutliers() throws IOException {
    var rows = new ArrayList<>(ReferencePendulum.SHORT.recordRows(CLEAN));
    rows.subList(300, 340).clear();
    rows.get(500)[1] = 2;
    double endTime = rows.getLast()[0] + 0.02;
    for (double[] row :
        ReferencePendulum.SHORT
            .recordRows(new ReferencePendulum.RecordingSpec(5, 0.2, false, 0, 0, 0))
            .subList(100, 250)) {
      rows.add(new double[] {endTime + 1 + row[0], row[1], row[2], row[3]});
    }
    JsonNode record = train("ipa", rows);
    assertEquals(4, record.at("/counts/episodes").asInt());
    assertEquals(0, computeGainError(ReferencePendulum.SHORT.computeLqrGain(), record), 0.005);
  }

  @Test
  void overridesDetectedInterpolationWithSetting() throws IOException {
    Path log =
        ReferencePendulum.writeCsv(
            directory.resolve("log.csv"), ReferencePendulum.SHORT.recordRows(CLEAN));
    JsonNode record =
        CliRunner.runForJson(
            "train pendulum --method ipa --set log.input=held --data",
            log,
            "--out",
            directory.resolve("m.ctrl"));
    assertEquals("held", record.at("/log/files/0/input").asString());
  }

  @Test
  void rejectsInvalidLogWithItsCause() throws IOException {
    assertNotExcited(
        LogValidationError.COLLINEAR_INPUT,
        "torque",
        ReferencePendulum.SHORT.recordRows(
            new ReferencePendulum.RecordingSpec(3, 0, false, 0, 0, 0)));
    assertNotExcited(
        LogValidationError.CONSTANT_STATE,
        "theta",
        ReferencePendulum.SHORT.recordRows(
            new ReferencePendulum.RecordingSpec(20, 0, true, 0, 0.1, 0)));
    assertRejected(
        LogValidationError.TOO_FEW_WINDOWS,
        ReferencePendulum.SHORT.recordRows(CLEAN).subList(0, 12));
    assertRejected(LogValidationError.SAMPLING_TOO_COARSE, recordScaledRows(1000, 1, 1, 1));
    assertRejected(
        LogValidationError.IMPLAUSIBLE_INPUT_GAIN,
        recordScaledRows(1, 180 / Math.PI, 180 / Math.PI, 1));
    assertRejected(
        IdentificationError.EXACT_EQUATION_CONTRADICTED, recordScaledRows(1, 180 / Math.PI, 1, 1));
    assertRejected(LogValidationError.IMPLAUSIBLE_STATE_MATRIX, recordScaledRows(0.25, 1, 4, 1));
  }

  @Test
  void rejectsLogWhenGainErrorIsLarge() throws IOException {
    var random = new SplittableRandom(5);
    int acceptedCount = 0;
    int drawCount = Boolean.getBoolean("long") ? 60 : 24;
    for (int draw = 0; draw < drawCount; draw++) {
      var pendulum =
          new ReferencePendulum(
              random.nextDouble(10, 20), random.nextDouble(2.5, 6), random.nextDouble(0, 2));
      var spec =
          new ReferencePendulum.RecordingSpec(
              random.nextDouble(1, 20),
              Math.pow(10, random.nextDouble(-3, 0)),
              random.nextBoolean(),
              0.2,
              Math.pow(10, random.nextDouble(-4, -1)),
              draw);
      JsonNode record = train("ipa", pendulum.recordRows(spec));
      if (!record.path("status").asString().equals("insufficient-data")) {
        acceptedCount++;
        // A larger error of the gain costs more than validation accepts.
        assertEquals(0, computeGainError(pendulum.computeLqrGain(), record), 0.2, spec.toString());
      }
    }
    assertTrue(
        acceptedCount >= drawCount / 4 && acceptedCount <= drawCount * 5 / 6,
        "accepted: " + acceptedCount);
  }

  @Test
  void stabilizesHsvFromEveryNoisyLog() {
    var trainer = new Trainer(Tasks.load("hsv"));
    Request published = Request.of("ipa").withPreset(Preset.PAPER).withActual("nu", 0.75);
    Evaluator actualEvaluator = trainer.evaluator(published.actual(), 1);
    for (int draw = 0; draw < (Boolean.getBoolean("long") ? 20 : 6); draw++) {
      var generator =
          new LogGenerator(
              trainer.getProblem(),
              trainer.getTask().createPlant(published.actual()),
              50,
              0.01,
              draw);
      Log log = generator.recordTrainingEpisodes(trainer.trial(published)).log();
      Policy policy =
          new LogTrainer(trainer, LogSettings.DEFAULT)
              .train(Request.of("ipa"), log)
              .model()
              .orElseThrow()
              .policy();
      StabilityCheck check = actualEvaluator.check(policy);
      assertTrue(check.isPassed(), check.getMessage());
      // Published IPA costs 40.33 with exact integrals and the actual trim; nominal LQR 51.95.
      assertEquals(40.33, check.score().meanCost(), 0.6);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "pendulum --actual nu=0.75, ipa",
    "sos --actual nu=1.25, ipa",
    "sos --actual nu=1.25, radp",
    "robot --actual nu=1.25, ctvi",
    "cart-pendulum, radp --set data.source=run --set data.seconds=20",
    "cart-pendulum, ctvi --set data.source=run --set data.seconds=20"
  })
  void reproducesGainFromLogOfTrainingEpisodes(String plant, String method) {
    Path log = directory.resolve("episodes.csv");
    Path model = directory.resolve("m.ctrl");
    CliRunner.runForJson("simulate " + plant + " --method " + method + " --out", log);
    JsonNode simulated =
        CliRunner.runForJson("train " + plant + " --method " + method + " --out", model);
    String task = plant.split(" ", -1)[0];
    JsonNode logged =
        CliRunner.runForJson(
            "train --overwrite " + task + " --method " + method + " --data", log, "--out", model);
    assertEquals(0, computeGainError(readGain(simulated), logged), 0.01);
  }

  @ParameterizedTest
  @CsvSource({
    "lqr, DEFAULT",
    "irl, DEFAULT",
    "spi, DEFAULT",
    "cfvi, DEFAULT",
    "rfvi, DEFAULT",
    "ipa, PAPER"
  })
  void reportsMethodsThatCannotUseLogs(String method, Preset preset) throws IOException {
    JsonNode record =
        train(method + " --preset " + preset, ReferencePendulum.SHORT.recordRows(CLEAN));
    assertEquals("not-applicable", record.path("status").asString());
    Run run = trainThroughApi(Request.of(method).withPreset(preset));
    assertEquals(RunError.LOG_NOT_SUPPORTED, run.failure().orElseThrow().getCode());
  }

  @Test
  void evaluatesSavedModelOnIdentifiedModel() throws IOException {
    JsonNode record = train("ipa", ReferencePendulum.DAMPED.recordRows(CLEAN));
    JsonNode evaluation = CliRunner.runForJson("eval", directory.resolve("m.ctrl"));
    assertEquals(
        record.path("mean_cost").asDouble(), evaluation.path("mean_cost").asDouble(), 1e-6);
    assertTrue(evaluation.path("caveat").asString().contains("not the real plant"));
  }

  @Test
  void simulatesRequestedRateAndNoiseWithoutOverwriting() throws IOException {
    Path file = directory.resolve("log.csv");
    String command = "simulate hsv --rate 50 --seconds 40 --noise 0.01 --hold --out";
    CliRunner.runForJson(command, file);
    Equations hsv = Tasks.load("hsv").equations();
    Log log = LogReader.read(file, hsv);
    assertEquals(2001, log.getRowCount());
    assertEquals(40, log.getTime(2000));
    // A design unit of speed is 100 ft/s.
    assertEquals(1, new SegmentedLog(log, hsv).getNoiseStandardDeviations()[0], 0.1);
    String originalContent = Files.readString(file);
    assertEquals(2, CliRunner.runCommand(command, file, "--seed", 1).exitCode());
    assertEquals(originalContent, Files.readString(file));
  }

  private static List<double[]> recordScaledRows(double... factors) {
    List<double[]> rows = ReferencePendulum.SHORT.recordRows(CLEAN);
    rows.forEach(row -> Arrays.setAll(row, k -> row[k] * factors[k]));
    return rows;
  }

  private void assertNotExcited(LogValidationError reason, String signal, List<double[]> rows)
      throws IOException {
    String reasons =
        assertRejected(LogValidationError.INSUFFICIENT_EXCITATION, rows)
            .getField("reasons")
            .toString();
    assertTrue(reasons.contains(ErrorDetail.of(reason, signal).message()), reasons);
  }

  /// Checks the code through the Java API, and that the command reports it and saves no model.
  private LearningFailure assertRejected(ErrorCode expectedCode, List<double[]> rows)
      throws IOException {
    JsonNode record = train("ipa", rows);
    LearningFailure failure = trainThroughApi(Request.of("ipa")).failure().orElseThrow();
    assertEquals(expectedCode, failure.getCode(), failure.getMessage());
    assertEquals(failure.getMessage(), record.path("message").asString());
    assertEquals("insufficient-data", record.path("status").asString());
    assertTrue(record.path("gain").isNull() && !Files.exists(directory.resolve("m.ctrl")));
    return failure;
  }

  /// Trains on the log that the last call of [#train] wrote.
  private Run trainThroughApi(Request request) {
    var trainer = new Trainer(Tasks.parseTask("narrow", NARROW_RANGE_TASK));
    return new LogTrainer(trainer, LogSettings.DEFAULT)
        .train(request, List.of(directory.resolve("log.csv")), ProgressListener.SILENT);
  }

  private JsonNode train(String method, List<double[]> rows) throws IOException {
    Path log = ReferencePendulum.writeCsv(directory.resolve("log.csv"), rows);
    Path task = Files.writeString(directory.resolve("narrow.toml"), NARROW_RANGE_TASK);
    return Json.parse(
        CliRunner.runCommand(
                "train --json --overwrite --method " + method,
                task,
                "--data",
                log,
                "--out",
                directory.resolve("m.ctrl"))
            .stdout());
  }

  private static double[] readGain(JsonNode record) {
    return Json.MAPPER.convertValue(record.path("gain").path(0), double[].class);
  }

  private static double computeGainError(double[] expected, JsonNode record) {
    var K = new SimpleMatrix(expected);
    return new SimpleMatrix(readGain(record)).minus(K).normF() / K.normF();
  }
}
