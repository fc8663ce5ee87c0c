package org.ctrlbench.experiments.execution;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.experiments.CliRunner;
import org.ctrlbench.experiments.StudyOutputReader;
import org.ctrlbench.experiments.remote.RemoteError;
import org.ctrlbench.experiments.storage.StorageError;
import org.ctrlbench.experiments.trial.TrialError;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.method.Method;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/// Runs studies with [FaultInjectionMethod] as a plug-in, each in its own process.
@Timeout(300)
class FaultToleranceTest {
  private static final int SIGTERM_EXIT_STATUS = 143;

  @TempDir Path directory;
  private Path pidDirectory;
  private Path outputDirectory;
  private final List<Process> processes = new ArrayList<>();

  @BeforeEach
  void installPlugin() throws IOException {
    Path services = Files.createDirectories(directory.resolve("plugin/META-INF/services"));
    Files.writeString(
        services.resolve(Method.class.getName()), FaultInjectionMethod.class.getName());
    pidDirectory = Files.createDirectory(directory.resolve("pids"));
    outputDirectory = directory.resolve("out");
  }

  @AfterEach
  void killProcesses() {
    processes.forEach(Process::destroyForcibly);
  }

  @Test
  void reportsErrorInLearningScoringOrSavingAsFailedRow() throws Exception {
    Process process = startStudy("run", "'throw', 'invalid_policy', 'unsavable_policy'");
    JsonNode output = waitForFailedStudy(process);
    JsonNode rows = output.required("rows");
    assertEquals(List.of("ok", "failed", "failed", "failed", "ok"), getColumn(rows, "status"));
    assertEquals(
        ErrorDetail.of(TrialError.CRASHED, "faulty", "java.lang.AssertionError: injected")
            .message(),
        rows.at("/1/message").asString());
    assertTrue(rows.at("/2/message").asString().startsWith("faulty crashed: "));
    // A crashed trial's counts and time are unknown, and not 0.
    assertTrue(rows.at("/1/counts").isNull());
    assertTrue(rows.at("/1/train_seconds").isNull());
    JsonNode tableRow =
        output
            .at("/tables/0/rows")
            .valueStream()
            .filter(row -> row.at("/0/text").asString().contains("throw"))
            .findFirst()
            .orElseThrow();
    assertEquals("failed", tableRow.at("/1/text").asString());
    assertEquals("unknown", tableRow.get(tableRow.size() - 1).path("text").asString());
    // A training whose model cannot be saved keeps its counts.
    assertEquals(1, rows.at("/3/counts/iterations").asInt());
    assertTrue(rows.at("/3/model").isNull());
  }

  @Test
  void reportsTimeoutAndWorkerExitAsFailedRows() throws Exception {
    Process process = startStudy("run --time-limit 6", "'infinite_loop', 'halt'");
    ProcessHandle worker = waitForInfiniteLoop();
    StudyOutputReader.waitUntil(
        () -> StudyOutputReader.listFiles(outputDirectory.resolve("records")).size() > 1);
    assertFalse(worker.isAlive());
    JsonNode rows = waitForFailedStudy(process).required("rows");
    assertEquals(List.of("ok", "failed", "failed", "ok"), getColumn(rows, "status"));
    assertEquals(
        List.of(
            ErrorDetail.of(ExecutionError.TIME_LIMIT_EXCEEDED, 6.0).message(),
            ErrorDetail.of(RemoteError.EXITED, 7).message()),
        getColumn(rows, "message").subList(1, 3));
  }

  @Test
  void stopsWorkerWhenStudyIsKilled() throws Exception {
    Process process = startStudy("run --time-limit 1000", "'infinite_loop'");
    ProcessHandle worker = waitForInfiniteLoop();
    try {
      assertTrue(isRunning(worker));
      process.destroyForcibly();
      StudyOutputReader.waitUntil(() -> !isRunning(worker));
    } finally {
      worker.destroyForcibly();
    }
  }

  @Test
  void locksDirectoryUntilSignalStopsStudy() throws Exception {
    Process process = startStudy("run", "'infinite_loop'");
    assertEquals(process.pid(), waitForInfiniteLoop().pid());
    Path secondStudy = writeSecondStudy();
    CliRunner.runForError(StorageError.DIRECTORY_LOCKED, "run --out", outputDirectory, secondStudy);

    // The JVM handles SIGTERM like SIGINT, which a background process would ignore.
    process.destroy();
    assertEquals(SIGTERM_EXIT_STATUS, process.waitFor());
    String stderr = readStream("stderr", process);
    assertTrue(stderr.contains(outputDirectory.toString()) && stderr.contains("resume"), stderr);
    assertEquals(1, StudyOutputReader.readRecords(outputDirectory).size());
    assertEquals(0, CliRunner.runCommand("run --out", outputDirectory, secondStudy).exitCode());
  }

  @Test
  void sharesDirectoryOnlyWithOtherShardsOfSameCount() throws Exception {
    startStudy("run --shard 2/3", "'infinite_loop'");
    waitForInfiniteLoop();
    Path secondStudy = writeSecondStudy();
    for (String shard : List.of("1/3", "3/3")) {
      CliRunner.runForJson("run --shard " + shard + " --out", outputDirectory, secondStudy);
    }
    for (String shard : List.of("2/3", "1/2", "4/4", "1/1")) {
      CliRunner.runForError(
          StorageError.DIRECTORY_LOCKED,
          "run --shard " + shard + " --out",
          outputDirectory,
          secondStudy);
    }
  }

  /// Starts a study of LQR, one trial for each of `faults`, and another LQR.
  private Process startStudy(String commandLine, String faults) throws IOException {
    String text =
        """
        tasks = [{ task = "sos", starts = [[1, 1]], optimum = false }]
        methods = [
          "lqr",
          { method = "faulty", settings = { pid_directory = '%s' }, sweep = { fault = [%s] } },
          { method = "lqr", label = "last", settings = { decentralised = false } },
        ]
        """
            .formatted(pidDirectory, faults);
    Path study = Files.writeString(directory.resolve("study.toml"), text);
    ProcessBuilder builder =
        CliRunner.createProcessBuilder(
            commandLine + " --threads 1 --json --out", outputDirectory, study);
    List<String> command = builder.command();
    int classPathIndex = command.indexOf("-cp") + 1;
    command.set(
        classPathIndex,
        command.get(classPathIndex) + File.pathSeparator + directory.resolve("plugin"));
    builder.redirectError(directory.resolve("stderr" + processes.size()).toFile());
    builder.redirectOutput(directory.resolve("stdout" + processes.size()).toFile());
    processes.add(builder.start());
    return processes.getLast();
  }

  /// Writes a study that has the title and the task of the running one, and needs no plug-in.
  private Path writeSecondStudy() throws IOException {
    Path file = Files.createDirectory(directory.resolve("second")).resolve("study.toml");
    return Files.writeString(file, "tasks = 'sos'\nmethods = 'ipa'\noptimum = false");
  }

  private String readStream(String streamName, Process process) throws IOException {
    return Files.readString(directory.resolve(streamName + processes.indexOf(process)));
  }

  /// Asserts the exit status 1 without a stack trace, and returns the JSON output.
  private JsonNode waitForFailedStudy(Process process) throws IOException, InterruptedException {
    int exitStatus = process.waitFor();
    String stderr = readStream("stderr", process);
    assertEquals(1, exitStatus, stderr);
    assertFalse(stderr.contains("\tat "), stderr);
    return Json.parse(readStream("stdout", process));
  }

  private ProcessHandle waitForInfiniteLoop() throws InterruptedException {
    StudyOutputReader.waitUntil(() -> !StudyOutputReader.listFiles(pidDirectory).isEmpty());
    long pid = Long.parseLong(StudyOutputReader.listFiles(pidDirectory).getFirst().getName());
    return ProcessHandle.of(pid).orElseThrow();
  }

  private static List<String> getColumn(JsonNode rows, String key) {
    return rows.valueStream().map(row -> row.path(key).asString()).toList();
  }

  /// A zombie process is still alive for [ProcessHandle], but has no command.
  private static boolean isRunning(ProcessHandle process) {
    return process.info().command().isPresent();
  }
}
