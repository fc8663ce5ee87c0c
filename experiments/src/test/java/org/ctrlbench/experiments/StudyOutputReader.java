package org.ctrlbench.experiments;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.ctrlbench.models.Json;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/// Reads the output directory of a study, which may still be running.
public final class StudyOutputReader {
  /// Times, thread counts, and the digests of files that contain times.
  private static final List<String> TIMING_KEYS =
      List.of("train_seconds", "timed_repeats", "threads", "model_hash", "checksum");

  private static final Duration WAIT_TIMEOUT = Duration.ofMinutes(3);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(2);

  private StudyOutputReader() {}

  /// Reads the text of each record, by file name.
  public static Map<String, String> readRecordTexts(Path outputDirectory) throws IOException {
    var texts = new TreeMap<String, String>();
    for (File file : listFiles(outputDirectory.resolve("records"))) {
      texts.put(file.getName(), Files.readString(file.toPath()));
    }
    return texts;
  }

  /// Reads each record without its timings, by file name.
  public static Map<String, JsonNode> readRecords(Path outputDirectory) throws IOException {
    var records = new TreeMap<String, JsonNode>();
    readRecordTexts(outputDirectory)
        .forEach((name, text) -> records.put(name, removeTimings(Json.parse(text))));
    return records;
  }

  /// Removes the timings from a record or a list of rows, in place, and returns `tree`.
  public static JsonNode removeTimings(JsonNode tree) {
    if (tree instanceof ObjectNode object) {
      object.remove(TIMING_KEYS);
      // FVI's diagnostics have wall times. The seconds in `counts` are plant time, and stay.
      object
          .path("diagnostics")
          .findParents("seconds")
          .forEach(phase -> ((ObjectNode) phase).remove("seconds"));
    }
    tree.forEach(StudyOutputReader::removeTimings);
    return tree;
  }

  /// Lists the files of `directory` that are not hidden; none if it does not exist.
  public static List<File> listFiles(Path directory) {
    File[] files = directory.toFile().listFiles(file -> !file.getName().startsWith("."));
    return files == null ? List.of() : List.of(files);
  }

  /// Polls a `condition` on another process. The timeout only keeps a broken test from hanging.
  public static void waitUntil(BooleanSupplier condition) throws InterruptedException {
    long deadlineNanos = System.nanoTime() + WAIT_TIMEOUT.toNanos();
    while (!condition.getAsBoolean()) {
      assertTrue(System.nanoTime() < deadlineNanos, "The condition is false after " + WAIT_TIMEOUT);
      Thread.sleep(POLL_INTERVAL);
    }
  }
}
