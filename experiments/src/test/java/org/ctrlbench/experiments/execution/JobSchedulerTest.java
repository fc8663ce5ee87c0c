package org.ctrlbench.experiments.execution;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.experiments.CliRunner;
import org.ctrlbench.experiments.StudyOutputReader;
import org.ctrlbench.experiments.StudyRunner;
import org.ctrlbench.experiments.storage.OutputDirectory;
import org.ctrlbench.experiments.study.Studies;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.trial.Job;
import org.ctrlbench.experiments.trial.Shard;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.StudyListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class JobSchedulerTest {
  @TempDir Path directory;

  @Test
  void storesEqualRecordsInProcessAndInSubprocesses() throws IOException {
    Study study = createStudy("'lqr', 'ipa'");
    runStudy(study, "local", ExecutionOptions.LOCAL);
    runStudy(study, "subprocess", createTimeLimit(Duration.ofHours(1)));
    assertEquals(4, readRecords("subprocess").size());
    assertEquals(readRecords("local"), readRecords("subprocess"));
    assertEquals(0, ProcessHandle.current().children().count());
  }

  @Test
  void carriesScenarioBudgetsAndTestsToClusterNode() throws IOException {
    Study study =
        createStudy(
            """
            { method = ['lqr', 'ipa'], actual.nu = 1.25, scenario.input_gain = 0.9, \
            budget.episodes = [0, 1], test.scenario = 'ideal' }
            """);
    JobExecutor cluster =
        (batch, resultConsumer) -> {
          var runner = new RemoteJobRunner(batch.config());
          batch.jobs().stream()
              .map(job -> runner.runJob(RemoteJobRunner.encodeJob(job), 1))
              .forEach(response -> RemoteJobRunner.decodeResults(response).forEach(resultConsumer));
        };
    runStudy(study, "local", ExecutionOptions.LOCAL);
    runStudy(study, "cluster", new ExecutionOptions(Optional.empty(), Optional.of(cluster)));
    assertEquals(8, readRecords("cluster").size());
    assertEquals(readRecords("local"), readRecords("cluster"));
  }

  @Test
  void recordsUnknownCountsForTimedOutTrial() throws IOException {
    var result = runStudy(createStudy("'radp'"), "out", createTimeLimit(Duration.ofMillis(1)));
    assertEquals(2, result.failedTrials().size());
    assertEquals(2, readRecords("out").size());
    for (JsonNode record : readRecords("out").values()) {
      assertEquals("failed", record.required("status").asString());
      assertEquals("unknown", record.at("/counts/source").asString());
      assertFalse(record.required("settings").isEmpty());
    }
  }

  @Test
  void storesNoRecordForInterruptedTrial() throws IOException {
    var listener =
        new StudyListener() {
          @Override
          public void beginStage(String description) {
            Thread.currentThread().interrupt();
          }

          @Override
          public void reportProgress(int completedCount, int totalCount) {}
        };
    var context = new StudyContext(createStudy("'lqr'"));
    var output = new OutputDirectory(directory.resolve("out"));
    try {
      assertThrows(
          CancellationException.class,
          () -> new StudyRunner(1, listener, _ -> {}).runShard(context, output, false, Shard.ALL));
    } finally {
      assertTrue(Thread.interrupted());
    }
    assertEquals(Map.of(), readRecords("out"));
  }

  @Test
  void keepsTrialsThatReadModelFileOffCluster() throws IOException {
    CliRunner.runForJson("train sos --method lqr --out", directory.resolve("saved.ctrl"));
    Study study =
        createStudy(
            """
            'ipa',
            { method = 'lqr', model = 'saved.ctrl' },
            { method = 'cfvi', settings = { start_from = 'sos-cfvi', iterations = 1 } }
            """);
    var submittedMethods = new ArrayList<String>();
    JobExecutor cluster =
        (batch, resultConsumer) -> {
          var runner = new RemoteJobRunner(batch.config());
          for (Job job : batch.jobs()) {
            submittedMethods.add(job.getNextTrial().spec().method());
            String response = runner.runJob(RemoteJobRunner.encodeJob(job), 1);
            RemoteJobRunner.decodeResults(response).forEach(resultConsumer);
          }
        };
    runStudy(study, "out", new ExecutionOptions(Optional.empty(), Optional.of(cluster)));
    assertEquals(List.of("ipa"), submittedMethods);
    assertEquals(6, readRecords("out").size());
  }

  @Test
  void rejectsStudyInProcessWithOtherCode() throws IOException {
    Study study = createStudy("'lqr'");
    var config = new WorkerConfig(study, "another build", false, 1000);
    var nodeError =
        assertThrows(BadInputException.class, () -> new RemoteJobRunner(config).runJob("", 1));
    assertEquals(ExecutionError.CODE_MISMATCH, nodeError.getCode());
    var workerError =
        assertThrows(BadInputException.class, () -> WorkerProcess.startWorker(config));
    assertEquals(ExecutionError.WORKER_REJECTED_STUDY, workerError.getCode());
    assertEquals(nodeError.getMessage(), workerError.getField("reason"));
  }

  /// The title is not ASCII, which tests the encoding of worker messages.
  private Study createStudy(String methods) throws IOException {
    String text =
        """
        title = 'Größe'
        tasks = [{ task = 'sos', starts = [[1, 1]], actual.nu = [1, 1.25] }]
        methods = [%s]
        """
            .formatted(methods);
    return Studies.read(Files.writeString(directory.resolve("study.toml"), text));
  }

  private static ExecutionOptions createTimeLimit(Duration timeLimit) {
    return new ExecutionOptions(Optional.of(timeLimit), Optional.empty());
  }

  private StudyRunner.ShardResult runStudy(
      Study study, String outputName, ExecutionOptions options) {
    var output = new OutputDirectory(directory.resolve(outputName));
    return new StudyRunner(1, options, StudyListener.NO_OP, _ -> {})
        .runShard(new StudyContext(study), output, false, Shard.ALL);
  }

  private Map<String, JsonNode> readRecords(String outputName) throws IOException {
    return StudyOutputReader.readRecords(directory.resolve(outputName));
  }
}
