package org.ctrlbench.experiments.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.experiments.cli.options.OutputPaths;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.logged.LogDigest;
import org.ctrlbench.models.logged.LogReport;
import org.ctrlbench.models.logged.LogSettings;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trial;
import org.ctrlbench.models.store.ModelFile;

/// The replacement rule of `train` without `--overwrite`: an existing model is replaced only by an
/// `ok` result of the same request.
///
/// @param logFiles empty for a simulated plant
record ModelReplacementRule(
    Task task, Request request, Trial trial, List<Path> logFiles, LogSettings logSettings) {

  /// Runs before training, so that no training time is spent on a result that cannot be saved.
  ///
  /// @throws BadInputException if `file` has content other than a model of this request
  void checkReplaceable(Path file) {
    Optional<BadInputException> conflict = findConflict(file, this::computeLogDigests);
    if (conflict.isPresent()) {
      throw conflict.get().withLocation(ErrorLocation.ofFile(file));
    }
  }

  /// Returns `file` if the result `record` may be written to it now, and otherwise an unused path
  /// beside it. The file is examined again because it can change during training.
  Path selectFile(Path file, RunRecord record) {
    Status status = record.status();
    // The digests come from the record, since the log files may have changed or been deleted.
    if (isEmpty(file)
        || (status == Status.OK && findConflict(file, () -> getLogDigests(record)).isEmpty())) {
      return file;
    }
    String stem = String.valueOf(file.getFileName()).replaceFirst("\\.ctrl$", "");
    return OutputPaths.findUnusedPath(
        file.resolveSibling(""), stem + "-" + status, ModelFile.EXTENSION);
  }

  private Optional<BadInputException> findConflict(Path file, Supplier<List<String>> logDigests) {
    if (isEmpty(file)) {
      return Optional.empty();
    }
    if (!ModelFile.isModelFile(file)) {
      return Optional.of(new BadInputException(CommandError.NOT_A_MODEL));
    }
    Model existingModel;
    try {
      existingModel = ModelFile.load(file);
    } catch (BadInputException e) {
      return Optional.of(new BadInputException(CommandError.UNREADABLE_MODEL).withCause(e));
    }
    List<String> differences = findDifferences(existingModel, logDigests);
    return differences.isEmpty()
        ? Optional.empty()
        : Optional.of(new BadInputException(CommandError.DIFFERENT_REQUEST, differences));
  }

  /// Returns the names of the request fields in which `existingModel` differs.
  private List<String> findDifferences(Model existingModel, Supplier<List<String>> logDigests) {
    RunRecord record = existingModel.record();
    var differences = new ArrayList<String>();
    if (!existingModel.task().source().text().equals(task.source().text())) {
      differences.add("task");
    }
    if (!record.method().equals(request.method())) {
      differences.add("method");
    } else if (record.preset() != request.preset()) {
      differences.add("preset");
    } else if (!Json.parse(Json.formatIndented(trial.settings())).equals(record.settings())) {
      // Both trees are parsed from text, so equal numbers have equal node types.
      differences.add("settings");
    }
    if (record.seed() != request.seed()) {
      differences.add("seed");
    }
    if (!record.actual().equals(request.actual())) {
      differences.add("actual plant");
    }
    // The record of a run on logs also has the delay and the noise that were identified.
    ScenarioSpec expectedScenario =
        record.log() == null
            ? request.scenario()
            : record.scenario().withOverrides(request.scenario());
    if (!record.scenario().equals(expectedScenario)) {
      differences.add("scenario");
    }
    if (!record.budget().equals(request.budget())) {
      differences.add("budget");
    }
    if (!Arrays.equals(record.initialState(), request.initialState().orElse(null))) {
      differences.add("initial state");
    }
    LogReport log = record.log();
    if ((log == null) != logFiles.isEmpty()) {
      differences.add("data source");
    } else if (log != null) {
      if (!getLogDigests(record).equals(logDigests.get())) {
        differences.add("log content");
      }
      if (!log.settings().equals(logSettings)) {
        differences.add("log settings");
      }
    }
    return differences;
  }

  /// A record of release 0.1.0 has no digests; the empty string matches no log.
  private static List<String> getLogDigests(RunRecord record) {
    return Stream.ofNullable(record.log())
        .flatMap(log -> log.files().stream())
        .map(file -> Objects.requireNonNullElse(file.sha256(), ""))
        .toList();
  }

  private List<String> computeLogDigests() {
    return logSettings
        .readLogs(logFiles, task.equations(), trial.getScenario().getUnmeasuredStates())
        .stream()
        .map(LogDigest::computeSha256)
        .toList();
  }

  /// True for a missing file, and for an empty one such as `mktemp` creates.
  private static boolean isEmpty(Path file) {
    return file.toFile().length() == 0;
  }
}
