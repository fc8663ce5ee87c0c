package org.ctrlbench.experiments.execution;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.experiments.trial.Job;
import org.ctrlbench.experiments.trial.TrialResult;
import org.ctrlbench.models.Json;
import tools.jackson.core.json.JsonWriteFeature;

/// The messages between a study's process and its workers. Each is one line of JSON in ASCII.
///
/// A worker process receives a [WorkerConfig] and then any number of [TrialRequest]s, and responds
/// with [WorkerMessage]s. A cluster node receives a [Job] and responds with a [JobResult].
final class WorkerProtocol {
  /// Encloses each [WorkerMessage], since the JVM and native libraries also write to standard
  /// output.
  private static final String DELIMITER = "@ctrl@";

  /// Requests the next trial of `job`.
  record TrialRequest(Job job, int threadCount) {}

  /// The results of all trials of one job.
  record JobResult(List<TrialResult> results) {}

  /// A message from a worker process.
  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
  sealed interface WorkerMessage {}

  /// The worker accepted the configuration.
  record Ready() implements WorkerMessage {}

  /// The worker cannot run the study, and exits.
  record Rejected(String reason) implements WorkerMessage {}

  /// The progress of the current trial.
  record Progress(int completedCount, int totalCount) implements WorkerMessage {}

  /// The result of the current trial.
  record Completed(TrialResult result) implements WorkerMessage {}

  private WorkerProtocol() {}

  static String encodeValue(Object value) {
    return Json.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII).writeValueAsString(value);
  }

  static <T> T decodeValue(String json, Class<T> type) {
    return Json.MAPPER.readValue(json, type);
  }

  /// Encodes `message` on a line of its own, even if other output left a line unterminated.
  static String encodeMessage(WorkerMessage message) {
    return "\n" + DELIMITER + encodeValue(message) + DELIMITER + "\n";
  }

  /// Decodes a line of a worker's standard output; empty for other output or a truncated message.
  static Optional<WorkerMessage> decodeMessage(String line) {
    int end = line.length() - DELIMITER.length();
    return end > DELIMITER.length() && line.startsWith(DELIMITER) && line.endsWith(DELIMITER)
        ? Optional.of(decodeValue(line.substring(DELIMITER.length(), end), WorkerMessage.class))
        : Optional.empty();
  }
}
