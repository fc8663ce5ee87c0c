package org.ctrlbench.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/// Measures Spark's overhead with a study of near-empty trials, run on two threads and then on two
/// workers. It is a program and not a test, and lives here to share [LoopbackSpark] and its class
/// path. `docs/cluster.md` has the command.
public final class OverheadBenchmark {
  private static final int CORE_COUNT = 2;

  /// The times of one run.
  ///
  /// @param fixedSeconds the time before the first record and after the last
  /// @param trialMillis the core time of one trial, averaged from the first record to the last
  private record Timing(double fixedSeconds, double trialMillis) {}

  private final LoopbackSpark spark;
  private final Path directory;
  private final int trialCount;

  private OverheadBenchmark(LoopbackSpark spark, Path directory, int trialCount) {
    this.spark = spark;
    this.directory = directory;
    this.trialCount = trialCount;
  }

  /// Takes the parent of a new working directory, and the number of trials.
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path directory = Files.createTempDirectory(Path.of(arguments[0]), "overhead-");
    int trialCount = Integer.parseInt(arguments[1]);
    Files.writeString(
        directory.resolve("study.toml"),
        """
        tasks = [{ task = "vrabie", starts = [[1, 1]], optimum = false }]
        methods = [{ method = "lqr", seeds = %s }]
        """
            .formatted(trialCount));
    try (var spark = new LoopbackSpark(directory, "")) {
      var benchmark = new OverheadBenchmark(spark, directory, trialCount);
      Timing local =
          benchmark.timeStudy(
              "local", SparkCliRunner.createLocalCommand("local") + " --threads " + CORE_COUNT);
      spark.startCluster();
      Timing remote =
          benchmark.timeStudy("remote", SparkCliRunner.createDocumentedCommand("remote"));
      System.out.printf(
          Locale.ROOT,
          "Start and stop: %.1f s locally, %.1f s on Spark.%n"
              + "One trial: %.1f ms of a core locally, %.1f ms on Spark.%n",
          local.fixedSeconds,
          remote.fixedSeconds,
          local.trialMillis,
          remote.trialMillis);
    }
  }

  private Timing timeStudy(String outputName, String command)
      throws IOException, InterruptedException {
    long startNanos = System.nanoTime();
    int exitStatus = spark.startCommand(outputName, command + " --shard 1/1").waitFor();
    double elapsedSeconds = (System.nanoTime() - startNanos) / 1e9;
    var writeTimes =
        LoopbackSpark.listFiles(directory.resolve(outputName).resolve("records")).stream()
            .mapToLong(file -> file.toFile().lastModified())
            .summaryStatistics();
    if (exitStatus != 0 || writeTimes.getCount() != trialCount) {
      throw new IllegalStateException(
          "The %s run exited with status %d and stored %d of %d records:%n%s"
              .formatted(
                  outputName,
                  exitStatus,
                  writeTimes.getCount(),
                  trialCount,
                  spark.readLog(outputName)));
    }
    double spanMillis = (double) (writeTimes.getMax() - writeTimes.getMin());
    return new Timing(
        elapsedSeconds - spanMillis / 1e3, spanMillis * CORE_COUNT / (trialCount - 1));
  }
}
