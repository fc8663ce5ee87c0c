package org.ctrlbench.experiments.cli;

import java.util.Set;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.experiments.execution.ExecutionError;
import org.ctrlbench.experiments.recording.RecordingError;
import org.ctrlbench.experiments.storage.StorageError;
import org.ctrlbench.experiments.study.StudyError;
import org.ctrlbench.models.score.ScoreError;
import org.jspecify.annotations.Nullable;

/// Names the relevant option in the errors of other packages, which know nothing of the command
/// line. Where a command passes one option's value on, it adds the option as a location instead.
final class OptionHints {
  private OptionHints() {}

  /// Returns the message of an `error` of `command`, with any hint.
  static String formatError(BadInputException error, String command) {
    String message = String.valueOf(error.getMessage());
    boolean mayBeLearner =
        error.getCode() == CommonError.UNKNOWN_NAME
            && error.getField("kind").equals("method")
            && Set.of("run", "compare", "train").contains(command);
    return mayBeLearner
        ? message.replaceFirst("[^.?]$", "$0.")
            + " A method in another process needs --learner NAME=COMMAND."
        : appendHint(message, error.getCode());
  }

  /// Returns `message`, followed by the hint for `code` if there is one.
  static String appendHint(String message, ErrorCode code) {
    String hint = findHint(code);
    return hint == null ? message : message + " " + hint;
  }

  private static @Nullable String findHint(ErrorCode code) {
    return switch (code) {
      case StorageError.OTHER_STUDY, StorageError.UNRELATED_FILE -> "See --out and --overwrite.";
      case StorageError.DIRECTORY_LOCKED -> "See --out.";
      case StorageError.REPORT_NOT_WRITTEN -> "Use ctrl report.";
      case ExecutionError.INSUFFICIENT_DISK_SPACE -> "See --out.";
      case ExecutionError.WORKER_START_FAILED -> "See --time-limit.";
      case StudyError.PARAMETER_ALREADY_SET -> "See --actual.";
      case StudyError.LEARNER_MISSING -> "See --learner.";
      case StudyError.SCENARIO_KEY_ALREADY_SET -> "See --scenario.";
      case ScoreError.SAMPLE_TIME_OUT_OF_RANGE, ScoreError.SAMPLE_TIME_MISMATCH ->
          "See --sample-time.";
      case RecordingError.INVALID_SAMPLE_RATE, RecordingError.TOO_MANY_ROWS -> "See --rate.";
      case RecordingError.INVALID_NOISE -> "See --noise.";
      case RecordingError.INVALID_LOG_DURATION -> "See --seconds.";
      case RecordingError.INVALID_PROBE_FACTOR -> "See --probe.";
      case RecordingError.INVALID_ROW_COUNT -> "See --seconds and --rate.";
      default -> null;
    };
  }
}
