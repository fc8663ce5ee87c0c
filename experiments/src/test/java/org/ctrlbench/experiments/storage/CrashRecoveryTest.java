package org.ctrlbench.experiments.storage;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.ctrlbench.experiments.CliRunner;
import org.ctrlbench.experiments.StudyOutputReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/// Kills a study with SIGKILL, and resumes it.
class CrashRecoveryTest {
  private static final int KILL_COUNT = Boolean.getBoolean("long") ? 20 : 2;

  private static final String STUDY =
      """
      tasks = [{ task = "sos", starts = [[1, 1], [-1, 0.5]], optimum = false }]
      actual = { nu = [1, 1.1, 1.25] }
      methods = [
        "lqr",
        { method = "ipa", seeds = 3 },
        { method = "irl", settings = { iterations = 3, search.degrees = [] } },
        { method = "cfvi", settings = { iterations = 1, sampling.states = 256 } },
      ]
      """;

  @TempDir Path directory;

  @Test
  void resumesKilledStudyWithoutLosingOrRepeatingTrials() throws IOException, InterruptedException {
    Path study = Files.writeString(directory.resolve("study.toml"), STUDY);
    Path expectedOutput = directory.resolve("uninterrupted");
    JsonNode expectedRows = runStudy(study, expectedOutput);
    int totalFileCount = countFiles(expectedOutput);
    var random = new SplittableRandom(8);
    boolean killedBetweenTrials = false;
    for (int killIndex = 0; killIndex < KILL_COUNT; killIndex++) {
      // Stratified file counts spread the kills over the trials and the report.
      double fraction = (killIndex + random.nextDouble()) / KILL_COUNT;
      Path output = directory.resolve("killed" + killIndex);
      killStudyAtFileCount(study, output, 1 + (int) (fraction * (totalFileCount - 1)));
      Map<String, String> storedTexts = StudyOutputReader.readRecordTexts(output);
      killedBetweenTrials |= !storedTexts.isEmpty() && storedTexts.size() < expectedRows.size();

      assertEquals(expectedRows, runStudy(study, output));
      assertEquals(
          StudyOutputReader.readRecords(expectedOutput), StudyOutputReader.readRecords(output));
      // A repeated trial would have another training time.
      assertTrue(
          StudyOutputReader.readRecordTexts(output).entrySet().containsAll(storedTexts.entrySet()));
      try (Stream<Path> files = Files.walk(output)) {
        assertEquals(0, files.filter(file -> file.toString().endsWith(".tmp")).count());
      }
      assertEquals(totalFileCount, countFiles(output));
    }
    assertTrue(killedBetweenTrials, "No kill occurred between the first and the last trial.");
  }

  private static JsonNode runStudy(Path study, Path output) {
    return StudyOutputReader.removeTimings(
        CliRunner.runForJson("run --out", output, study).required("rows"));
  }

  private static void killStudyAtFileCount(Path study, Path output, int fileCount)
      throws IOException, InterruptedException {
    Process process =
        CliRunner.createProcessBuilder("run --out", output, study)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      StudyOutputReader.waitUntil(() -> countFiles(output) >= fileCount || !process.isAlive());
    } finally {
      process.destroyForcibly().waitFor();
    }
  }

  private static int countFiles(Path output) {
    return Stream.of("", "records", "models", "tables", "figures")
        .mapToInt(name -> StudyOutputReader.listFiles(output.resolve(name)).size())
        .sum();
  }
}
