package org.ctrlbench.experiments.storage;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.experiments.CliRunner;
import org.ctrlbench.experiments.StudyOutputReader;
import org.ctrlbench.experiments.StudyRunner;
import org.ctrlbench.experiments.study.Studies;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.StudyListener;
import org.ctrlbench.models.Json;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class OutputDirectoryTest {
  private static final String STUDY =
      """
      tasks = [{ task = "sos", starts = [[1, 1]], optimum = false }]
      actual = { nu = [1, 1.25] }
      methods = ["lqr", { method = "ipa", seeds = 3, settings = { iterations = 2 } }]
      """;

  private static final int TRIAL_COUNT = 8;

  @TempDir Path directory;
  private Path study;
  private Path output;

  @BeforeEach
  void writeStudy() throws IOException {
    study = Files.writeString(directory.resolve("study.toml"), STUDY);
    output = directory.resolve("out");
  }

  @Test
  void mergesShardsIntoRecordsOfUnshardedRun() throws IOException {
    Path expectedOutput = directory.resolve("unsharded");
    JsonNode expected = CliRunner.runForJson("run --out", expectedOutput, study);
    List<Path> shards = Stream.of("a", "b", "c").map(directory::resolve).toList();
    int recordCount = 0;
    for (int index = 0; index < shards.size(); index++) {
      String command = "run --shard " + (index + 1) + "/3";
      assertEquals(
          CliRunner.runForJson(command + " --dry-run", study).required("trials").size(),
          CliRunner.runForJson(command + " --out", shards.get(index), study)
              .required("trials_run")
              .asInt());
      recordCount += StudyOutputReader.readRecords(shards.get(index)).size();
    }
    assertEquals(TRIAL_COUNT, recordCount);
    JsonNode actual =
        CliRunner.runForJson("report --out", output, shards.get(0), shards.get(1), shards.get(2));
    assertEquals(
        StudyOutputReader.readRecords(expectedOutput), StudyOutputReader.readRecords(output));
    assertEquals(
        StudyOutputReader.removeTimings(expected.get("rows")),
        StudyOutputReader.removeTimings(actual.get("rows")));
  }

  @Test
  void rejectsShardsOfDifferentStudies() throws IOException {
    CliRunner.runForJson("run --shard 1/2 --out", output, study);
    Files.writeString(study, STUDY.replace("1.25", "1.2"));
    CliRunner.runForJson("run --shard 2/2 --out", directory.resolve("other"), study);
    CliRunner.runForError(
        StorageError.SHARD_MISMATCH, "report", output, directory.resolve("other"));
  }

  @Test
  void prefersSuccessfulTrialToFailedTrialInMerge() throws IOException {
    Path successfulOutput = directory.resolve("successful");
    runPendingTrials(successfulOutput);
    runPendingTrials(output);
    editRecord(
        2,
        tree -> {
          tree.put("status", "failed").remove("checksum");
          tree.put("checksum", RecordChecksum.computeChecksum(tree.toString()));
        });
    String status = "/rows/2/status";
    assertEquals("failed", CliRunner.runForJson("report", output).at(status).asString());
    assertEquals(
        "ok", CliRunner.runForJson("report", successfulOutput, output).at(status).asString());
    assertEquals(
        "ok", CliRunner.runForJson("report", output, successfulOutput).at(status).asString());
  }

  @Test
  void repeatsTrialsWithModifiedIncompleteOrEmptyRecords() throws IOException {
    runPendingTrials(output);
    var expected = StudyOutputReader.readRecords(output);
    editRecord(1, tree -> tree.put("mean_cost", 0.5));
    editRecord(2, tree -> tree.remove(List.of("checksum", "costs")));
    Files.write(getRecordFile(3), new byte[0]);
    Files.write(getRecordFile(4), new byte[4096]);
    editRecord(5, tree -> tree.remove("checksum"));
    Files.write(getRecordFile(6), new byte[] {(byte) 0xff, (byte) 0xfe});
    assertEquals(6, runPendingTrials(output));
    assertEquals(expected, StudyOutputReader.readRecords(output));
  }

  @Test
  void rejectsStudyWithSameTitleAndOtherTasks() throws IOException {
    runPendingTrials(output);
    Files.writeString(study, "tasks = 'vrabie'\nmethods = 'lqr'");
    CliRunner.runForError(StorageError.OTHER_STUDY, "run --out", output, study);
    CliRunner.runForJson("run --shard 1/1 --overwrite --out", output, study);
  }

  @Test
  void writesNoReportOverUnrelatedFileOrWithMissingShard() throws IOException {
    CliRunner.runForJson("run --shard 1/2 --out", output, study);
    Path userFile = Files.writeString(directory.resolve("report.html"), "user content");
    CliRunner.runForError(StorageError.UNRELATED_FILE, "report --out", directory, output);
    assertEquals("user content", Files.readString(userFile));
    var error = CliRunner.runForError(StorageError.TRIALS_MISSING, "report", output);
    assertEquals(Map.of("missingCount", 4, "totalCount", TRIAL_COUNT), error.getFields());
    assertFalse(Files.exists(output.resolve("report.html")));
  }

  @Test
  void rejectsManifestWithoutStudy() throws IOException {
    Files.writeString(directory.resolve("study.json"), "{\"format_version\": 1}");
    CliRunner.runForError(StorageError.MANIFEST_UNREADABLE, "report", directory);
  }

  @Test
  void skipsWriteOfIdenticalManifest() throws IOException {
    CliRunner.runForJson("run --shard 1/2 --out", output, study);
    Path manifest = output.resolve("study.json");
    FileTime expected = FileTime.fromMillis(1_000_000);
    Files.setLastModifiedTime(manifest, expected);
    CliRunner.runForJson("run --shard 2/2 --out", output, study);
    assertEquals(expected, Files.getLastModifiedTime(manifest));
    Files.writeString(study, STUDY.replace("seeds = 3", "seeds = 2"));
    CliRunner.runForJson("run --shard 2/2 --out", output, study);
    assertEquals(6, new OutputDirectory(output).readManifest().keys().size());
  }

  @Test
  void keepsTrialsWhenResultsCsvCannotBeReplaced() throws IOException {
    Path resultsCsv = output.resolve("results.csv");
    // A directory that appears after the initial check fails the write, as a Windows lock does.
    var listener =
        new StudyListener() {
          @Override
          public void beginStage(String description) {
            resultsCsv.toFile().mkdir();
          }

          @Override
          public void reportProgress(int completedCount, int totalCount) {}
        };
    var runner = new StudyRunner(1, listener, _ -> {});
    var context = new StudyContext(Studies.read(study));
    var error =
        assertThrows(
            BadInputException.class,
            () -> runner.runStudy(context, new OutputDirectory(output), false));
    assertEquals(StorageError.REPORT_NOT_WRITTEN, error.getCode());
    assertTrue(error.getMessage().startsWith(resultsCsv.toString()), error.getMessage());
    Files.delete(resultsCsv);
    assertEquals(0, runPendingTrials(output));
    assertEquals(TRIAL_COUNT, CliRunner.runForJson("report", output).required("rows").size());
  }

  @Test
  void invalidatesResultsThroughSymbolicLink() throws IOException {
    runPendingTrials(output);
    Path target = Files.writeString(directory.resolve("linked.json"), "{}");
    Path link = Files.createSymbolicLink(output.resolve("results.json"), target);
    Files.delete(getRecordFile(0));
    assertEquals(1, runPendingTrials(output));
    assertTrue(Files.isSymbolicLink(link));
    assertFalse(Files.exists(target));
  }

  @Test
  void rejectsRecordOfLaterFormatVersion() throws IOException {
    runPendingTrials(output);
    editRecord(0, tree -> tree.put("format_version", 3));
    var error =
        CliRunner.runForError(CommonError.UNSUPPORTED_FORMAT_VERSION, "run --out", output, study);
    assertEquals(3, error.getField("version"));
    assertEquals(getRecordFile(0).toString(), error.findFileLocation().orElseThrow().file());
  }

  @Test
  void deletesOnlyTemporaryFilesOfKilledWriter() throws IOException {
    runPendingTrials(output);
    Path temporaryFile = Files.createFile(output.resolve("models/." + UUID.randomUUID() + ".tmp"));
    Path userFile = Files.createFile(output.resolve("models/.notes.tmp"));
    assertEquals(0, runPendingTrials(output));
    assertFalse(Files.exists(temporaryFile));
    assertTrue(Files.exists(userFile));
  }

  @ParameterizedTest
  @ValueSource(strings = {"report.html", "results.csv", "results.json", "study.json"})
  void leavesDirectoryWithUnrelatedFileUnchanged(String fileName) throws IOException {
    String content = "{\"user\": 1}";
    Path userFile = Files.writeString(Files.createDirectory(output).resolve(fileName), content);
    var error = CliRunner.runForError(StorageError.UNRELATED_FILE, "run --out", output, study);
    assertEquals(userFile.toString(), error.findFileLocation().orElseThrow().file());
    assertEquals(content, Files.readString(userFile));
    assertEquals(List.of(fileName), List.of(output.toFile().list()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"records", "models", "figures"})
  void rejectsUnwritableSubdirectoryBeforeFirstTrial(String name) throws IOException {
    Path file = Files.createFile(Files.createDirectory(output).resolve(name));
    CliRunner result = CliRunner.runCommand("run --overwrite --out", output, study);
    assertEquals(2, result.exitCode());
    assertTrue(result.stderr().contains(file.toString()), result.stderr());
    // A started trial would have printed its stage.
    assertEquals(1, result.stderr().lines().count());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"--shard 0/3", "--shard 4/3", "--shard 2", "--time-limit 0", "--time-limit NaN"})
  void rejectsInvalidShardOrTimeLimit(String option) {
    CliRunner result = CliRunner.runCommand("run " + option + " --out", output, study);
    assertEquals(2, result.exitCode());
    assertTrue(result.stderr().contains(option.split(" ", -1)[0]), result.stderr());
    assertFalse(Files.exists(output));
  }

  private Path getRecordFile(int trialIndex) {
    String key = new OutputDirectory(output).readManifest().keys().get(trialIndex);
    return output.resolve(OutputDirectory.getRecordFileName(key));
  }

  private void editRecord(int trialIndex, Consumer<ObjectNode> modification) throws IOException {
    Path file = getRecordFile(trialIndex);
    var tree = (ObjectNode) Json.parse(Files.readString(file));
    modification.accept(tree);
    Files.writeString(file, Json.formatIndented(tree));
  }

  /// Runs the study without a report, and returns the number of trials that it executed.
  private int runPendingTrials(Path outputDirectory) {
    return CliRunner.runForJson("run --shard 1/1 --out", outputDirectory, study)
        .required("trials_run")
        .asInt();
  }
}
