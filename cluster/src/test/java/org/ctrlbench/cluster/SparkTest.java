package org.ctrlbench.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.ctrlbench.experiments.storage.TrialRepository;
import org.ctrlbench.experiments.study.Studies;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.trial.TrialResult;
import org.ctrlbench.models.Json;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/// Submits the command of `docs/cluster.md` to a standalone master with two workers.
@Timeout(400)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SparkTest {
  private static final String STUDY =
      """
      tasks = [{ task = "sos", starts = [[1, 1], [-1, 0.5]], optimum = false }]
      actual = { nu = [1, 1.25] }
      seeds = 2
      methods = [
        { method = "ipa", seeds = 4 },
        { method = "radp", settings = { iterations = 3, search.degrees = [] } },
        { method = "cfvi", settings = { iterations = 1, sampling.states = 128, survey.starts = 8, network.width = 16 } },
      ]
      """;

  @TempDir static Path directory;
  private static LoopbackSpark spark;
  private static Map<String, JsonNode> expectedRecords;

  @BeforeAll
  static void startSparkAndRunLocally() throws IOException, InterruptedException {
    Files.writeString(directory.resolve("study.toml"), STUDY);
    // These processes are too short-lived to benefit from the optimizing compiler.
    spark = new LoopbackSpark(directory, "-XX:TieredStopAtLevel=1");
    Process localRun =
        spark.startCommand("local", SparkCliRunner.createLocalCommand("local") + " --shard 1/1");
    spark.startCluster();
    assertEquals(0, localRun.waitFor(), spark.readLog("local"));
    expectedRecords = readRecords("local");
    assertEquals(16, expectedRecords.size());
    assertEquals(
        Set.of("ipa", "radp", "cfvi"),
        expectedRecords.values().stream()
            .filter(record -> record.path("costs").size() == 2)
            .map(record -> record.path("method").asString())
            .collect(Collectors.toSet()));
  }

  @AfterAll
  static void stopSpark() throws IOException {
    spark.close();
  }

  @Test
  @Order(1)
  void storesKeysAndRecordsOfLocalRun() throws IOException, InterruptedException {
    String command = SparkCliRunner.createDocumentedCommand("results/study");
    assertEquals(0, spark.startCommand("study", command).waitFor(), spark.readLog("study"));
    assertEquals(expectedRecords, readRecords("results/study"));
    assertFalse(spark.readLog("study").contains("SLF4J"), spark.readLog("study"));
    assertTrue(Files.size(directory.resolve("results/study/report.html")) > 0);
    assertTrue(countFinishedTasks(0) > 0 && countFinishedTasks(1) > 0);
    assertEquals(8, countFinishedTasks(0) + countFinishedTasks(1));
  }

  @Test
  @Order(2)
  @EnabledIfSystemProperty(named = "long", matches = "true")
  void storesSameRecordsWhenWorkerIsKilled() throws IOException, InterruptedException {
    int[] logOffsets = {spark.readExecutorLog(0).length(), spark.readExecutorLog(1).length()};
    IntFunction<String> newLog = index -> spark.readExecutorLog(index).substring(logOffsets[index]);
    String command = SparkCliRunner.createDocumentedCommand("killed") + " --shard 1/1";
    Process driver = spark.startCommand("killed", command);
    // Task 6 trains the first network: it takes seconds, and starts after most other jobs.
    String taskStarted = "Running task 6.0 ";
    LoopbackSpark.waitUntil(
        () -> (newLog.apply(0) + newLog.apply(1)).contains(taskStarted) || !driver.isAlive());
    int killedIndex = newLog.apply(0).contains(taskStarted) ? 0 : 1;
    spark.killWorker(killedIndex);
    assertEquals(0, driver.waitFor(), spark.readLog("killed"));
    assertTrue(
        newLog.apply(1 - killedIndex).contains("Finished task 6.1 "), spark.readLog("killed"));
    assertEquals(expectedRecords, readRecords("killed"));
  }

  @Test
  void rejectsCommandThatWouldLoadSparkLibrariesFirst() throws IOException, InterruptedException {
    String command =
        SparkCliRunner.createDocumentedCommand("rejected").replace("First=true", "First=false");
    assertEquals(2, spark.startCommand("rejected", command).waitFor());
    assertTrue(spark.readLog("rejected").contains("--conf spark.driver.userClassPathFirst=true"));
    assertFalse(Files.exists(directory.resolve("rejected")));
  }

  @Test
  void exitsWithStatus1AfterReportWhenTrialFails() throws IOException, InterruptedException {
    Files.writeString(
        directory.resolve("timeout.toml"),
        "tasks = [{ task = 'sos', starts = [[1, 1]], optimum = false }]\nmethods = 'ipa'");
    String command =
        SparkCliRunner.createDocumentedCommand("timeout")
                .replace("study.toml", "timeout.toml")
                .replace("\"$MASTER\"", "local")
            + " --time-limit 0.001";
    assertEquals(1, spark.startCommand("timeout", command).waitFor(), spark.readLog("timeout"));
    JsonNode results = Json.parse(Files.readString(directory.resolve("timeout/results.json")));
    assertEquals("failed", results.at("/rows/0/status").asString());
    assertTrue(Files.size(directory.resolve("timeout/report.html")) > 0);
  }

  @Test
  void listsTwentySeedsOfEachNetworkInPaperStudy() {
    Study study = Studies.read(LoopbackSpark.ROOT.resolve("cluster/paper-networks.toml"));
    assertEquals(
        3 * 2 * 20,
        study.trials().stream()
            .map(spec -> List.of(spec.task(), spec.method(), spec.seed()))
            .distinct()
            .count());
  }

  /// Reads the records by trial key, without their times and the digests of files that contain
  /// times, and asserts that each has an intact model.
  private static Map<String, JsonNode> readRecords(String outputName) throws IOException {
    Path output = directory.resolve(outputName);
    var records = new TreeMap<String, JsonNode>();
    for (Path file : LoopbackSpark.listFiles(output.resolve("records"))) {
      var record = (ObjectNode) Json.parse(Files.readString(file));
      String key = record.path("key").asString();
      TrialResult result = new TrialRepository(output).findResult(key).orElseThrow();
      assertTrue(result.modelBytes() != null, record::toString);
      record.remove(List.of("train_seconds", "timed_repeats", "threads", "model_hash", "checksum"));
      for (JsonNode phase : record.path("diagnostics").findParents("seconds")) {
        ((ObjectNode) phase).remove("seconds");
      }
      records.put(key, record);
    }
    return records;
  }

  private static int countFinishedTasks(int workerIndex) {
    return spark.readExecutorLog(workerIndex).split("Finished task", -1).length - 1;
  }
}
