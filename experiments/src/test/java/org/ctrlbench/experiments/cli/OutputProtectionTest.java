package org.ctrlbench.experiments.cli;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.CliRunner;
import org.ctrlbench.experiments.storage.StorageError;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.logged.LogSettings;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.store.ModelFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Which existing files the commands replace, and which they must leave unchanged.
class OutputProtectionTest {
  @TempDir Path directory;
  private Path modelFile;
  private Path taskFile;

  @BeforeEach
  void writeTaskFile() throws IOException {
    modelFile = directory.resolve("m.ctrl");
    taskFile =
        Files.writeString(directory.resolve("plant.toml"), Tasks.load("sos").source().text());
  }

  @Test
  void replacesModelWithOkRepeatOnOtherThreadCount() {
    String command = "train sos --method ipa --set iterations=7 --actual nu=1.1 --from 0.1,0";
    CliRunner.runForJson(command + " --threads 1 --out", modelFile);
    CliRunner.runForJson(command + " --threads 2 --out", modelFile);
    assertEquals(2, ModelFile.load(modelFile).record().threadCount());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "--method lqr; method",
        "--method ipa --seed 1; seed",
        "--method ipa --preset paper; preset",
        "--method ipa --set iterations=7; settings",
        "--method ipa --actual nu=1.1; actual plant",
        "--method ipa --from 0.1,0; initial state"
      })
  void rejectsDifferentRequestUnlessOverwriteIsGiven(String options, String difference)
      throws IOException {
    CliRunner.runForJson("train sos --method ipa --out", modelFile);
    assertDiffers(difference, "train sos " + options + " --out", modelFile);
    byte[] original = Files.readAllBytes(modelFile);
    CliRunner.runForJson("train sos --overwrite " + options + " --out", modelFile);
    assertFalse(Arrays.equals(original, Files.readAllBytes(modelFile)));
  }

  @Test
  void rejectsOtherTaskWithSameFileName() throws IOException {
    CliRunner.runForJson("train --method lqr --out", modelFile, taskFile);
    Files.writeString(taskFile, Tasks.load("vrabie").source().text());
    assertDiffers("task", "train --method lqr --out", modelFile, taskFile);
  }

  @Test
  void replacesLogModelOnlyFromSameLogContent() throws IOException {
    Path log = directory.resolve("log.csv");
    String command = "train sos --method ipa --out";
    CliRunner.runForJson("simulate sos --out", log);
    CliRunner.runForJson(command, modelFile, "--data", log);
    CliRunner.runForJson(
        command, modelFile, "--data", Files.copy(log, directory.resolve("copy.csv")));
    assertDiffers("data source", command, modelFile);
    assertDiffers("log settings", command, modelFile, "--data", log, "--set", "log.points=6000");
    CliRunner.runForJson("simulate sos --noise 0.0001 --overwrite --out", log);
    assertDiffers("log content", command, modelFile, "--data", log);
  }

  @Test
  void savesUnstableRepeatBesideOkModel() throws IOException {
    // Training is deterministic, so the ok model of this request has to be constructed.
    String command = "train jet --json --method lqr --actual nu=-3 --out";
    assertEquals(1, CliRunner.runCommand(command, modelFile).exitCode());
    Model unstable = ModelFile.load(modelFile);
    var okRecord =
        Json.MAPPER.convertValue(
            Json.toObjectNode(unstable.record()).put("status", "ok"), RunRecord.class);
    ModelFile.save(new Model(unstable.task(), unstable.policy(), okRecord), modelFile);
    byte[] original = Files.readAllBytes(modelFile);

    CliRunner result = CliRunner.runCommand(command, modelFile);
    Path savedFile = directory.resolve("m-unstable.ctrl");
    assertEquals(1, result.exitCode());
    assertArrayEquals(original, Files.readAllBytes(modelFile));
    assertEquals(savedFile.toString(), Json.parse(result.stdout()).path("model").asString());
    assertEquals(Status.UNSTABLE, ModelFile.load(savedFile).record().status());
    assertTrue(result.stderr().contains(savedFile.toString()), result.stderr());
  }

  @Test
  void selectsOtherFileWhenOutputAppearsDuringTraining() throws IOException {
    var trainer = new Trainer(Tasks.load("sos"));
    Request request = Request.of("lqr");
    var output =
        new ModelReplacementRule(
            trainer.getTask(), request, trainer.trial(request), List.of(), LogSettings.DEFAULT);
    RunRecord record = trainer.train(request).record();
    assertEquals(modelFile, output.selectFile(modelFile, record));
    Files.writeString(modelFile, "written by another process");
    assertEquals(directory.resolve("m-ok.ctrl"), output.selectFile(modelFile, record));
  }

  @Test
  void rejectsExistingFilesOfOtherPrograms() throws IOException {
    Path archive = directory.resolve("data.npz");
    try (var zip = new ZipOutputStream(Files.newOutputStream(archive))) {
      zip.putNextEntry(new ZipEntry("x.npy"));
    }
    Path table = Files.writeString(directory.resolve("results.csv"), "user data");
    assertRejected(CommandError.OUTPUT_EXISTS, taskFile, "new", taskFile);
    assertRejected(CommandError.NOT_A_MODEL, archive, "train sos --method lqr --out", archive);
    assertRejected(CommandError.LOG_EXISTS, table, "simulate sos --out", table);
    assertRejected(
        CommandError.NOT_AN_UNMODIFIED_EXPORT, table, "export sos --to python --out", table);
    assertRejected(
        StorageError.UNRELATED_FILE, table, "compare sos --methods lqr --out", directory);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"train --method lqr --overwrite", "simulate --overwrite", "export --to python"})
  void neverOverwritesTaskFile(String command) throws IOException {
    Path symbolicLink = Files.createSymbolicLink(directory.resolve("symbolic"), taskFile);
    Path hardLink = Files.createLink(directory.resolve("hard"), taskFile);
    for (Path output : List.of(taskFile, symbolicLink, hardLink)) {
      assertInputProtected(taskFile, command, taskFile, "--out", output);
    }
  }

  @Test
  void neverOverwritesLogOrModelInput() throws IOException {
    Path log = directory.resolve("log.csv");
    CliRunner.runForJson("simulate sos --out", log);
    assertInputProtected(log, "train sos --method ipa --overwrite --data", log, "--out", log);
    Files.copy(
        Path.of(System.getProperty("ctrlbench.root"), "models", "pretrained", "sos-cfvi.ctrl"),
        modelFile,
        StandardCopyOption.REPLACE_EXISTING);
    assertInputProtected(modelFile, "simulate --overwrite", modelFile, "--out", modelFile);
    assertInputProtected(modelFile, "export --to c", modelFile, "--out", modelFile);
    assertInputProtected(
        modelFile,
        "train sos --method cfvi --overwrite --set",
        "start_from='" + modelFile + "'",
        "--out",
        modelFile);
  }

  @ParameterizedTest
  @ValueSource(strings = {"results.csv", "report.html", "tables/01-x.csv", "models/key.ctrl"})
  void neverOverwritesStudyInputThroughReportFile(String outputName) throws IOException {
    Path study =
        Files.writeString(
            directory.resolve("study.toml"), "tasks = ['plant.toml']\nmethods = ['lqr']");
    Path output = directory.resolve("out");
    Path link = output.resolve(outputName);
    Files.createDirectories(link.resolveSibling(""));
    Files.createSymbolicLink(link, taskFile);
    assertInputProtected(taskFile, "compare --methods lqr --overwrite --out", output, taskFile);
    assertRejected(CommandError.OUTPUT_IS_TASK, taskFile, "run --overwrite --out", output, study);
    Files.delete(link);
    Files.createSymbolicLink(link, study);
    assertInputProtected(study, "run --overwrite --out", output, study);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"new", "train sos --method lqr", "simulate sos", "export sos --to python"})
  void writesThroughDanglingSymbolicLink(String command) throws IOException {
    Path target = directory.resolve("target.py");
    Path link = Files.createSymbolicLink(directory.resolve("link.py"), Path.of("target.py"));
    CliRunner.runForJson(command + " --out", link);
    assertTrue(Files.isSymbolicLink(link));
    assertTrue(Files.size(target) > 0);
  }

  @Test
  void writesReportFilesThroughSymbolicLinks() throws IOException {
    Path output = Files.createDirectory(directory.resolve("out"));
    List<String> names = List.of("report.html", "results.csv", "results.json", "study.json");
    for (String name : names) {
      Files.createSymbolicLink(output.resolve(name), Files.createFile(directory.resolve(name)));
    }
    CliRunner.runForJson("compare sos --methods lqr --overwrite --out", output);
    for (String name : names) {
      assertTrue(Files.isSymbolicLink(output.resolve(name)), name);
      assertTrue(Files.size(directory.resolve(name)) > 0, name);
    }
  }

  private void assertDiffers(String difference, String command, Object... arguments)
      throws IOException {
    BadInputException error =
        assertRejected(CommandError.DIFFERENT_REQUEST, modelFile, command, arguments);
    assertEquals(List.of(difference), error.getField("differences"));
  }

  private static void assertInputProtected(Path input, String command, Object... arguments)
      throws IOException {
    BadInputException error =
        assertRejected(CommandError.OUTPUT_IS_INPUT, input, command, arguments);
    assertEquals(input.toString(), error.getField("input"));
  }

  /// Asserts that the command is rejected before any work starts, and leaves `file` unchanged.
  private static BadInputException assertRejected(
      ErrorCode expectedCode, Path file, String command, Object... arguments) throws IOException {
    byte[] original = Files.readAllBytes(file);
    CliRunner result = CliRunner.runCommand(command, arguments);
    assertEquals(1, result.stderr().lines().count(), "expected no progress: " + result.stderr());
    assertArrayEquals(original, Files.readAllBytes(file));
    return result.assertError(expectedCode);
  }
}
