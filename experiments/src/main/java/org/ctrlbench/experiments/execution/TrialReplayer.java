package org.ctrlbench.experiments.execution;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.remote.ExternalController;
import org.ctrlbench.experiments.storage.TrialRepository;
import org.ctrlbench.experiments.study.SettingsTomlWriter;
import org.ctrlbench.experiments.trial.TrialRecord;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.store.ModelFile;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/// Trains a stored run again from its own task file, settings and seed, and compares the results.
public final class TrialReplayer {
  private static final List<String> COMPARED_KEYS =
      List.of("status", "counts", "gain", "mean_cost");

  /// The keys that a record of release 0.1.0 lacks.
  private static final List<String> SUCCESS_KEYS =
      List.of("success_rate", "median_cost", "constraint_violation_rate");

  private TrialReplayer() {}

  /// Replays a trial record (`.json`) or a model file.
  ///
  /// @throws BadInputException if `file` is unreadable, or its run used a log or an external
  ///   controller
  public static ReplayResult replayFile(
      Path file, int threadCount, ProgressListener progressListener) {
    if (file.toString().endsWith(".json")) {
      TrialRecord trial = TrialRepository.readRecordFile(file);
      Task task = Tasks.parseTask(trial.run().task(), trial.taskText());
      return replayRun(task, trial.run(), threadCount, progressListener);
    }
    Model model = ModelFile.load(file);
    return replayRun(model.task(), model.record(), threadCount, progressListener);
  }

  private static ReplayResult replayRun(
      Task task, RunRecord stored, int threadCount, ProgressListener progressListener) {
    if (stored.log() != null || stored.method().equals(ExternalController.METHOD)) {
      throw new BadInputException(ExecutionError.NOT_REPLAYABLE);
    }
    List<String> settings =
        stored
            .settings()
            .propertyStream()
            .filter(setting -> !setting.getValue().isNull())
            .map(setting ->
                setting.getKey() + "=" + SettingsTomlWriter.formatValue(setting.getValue()))
            .toList();
    PlantSpec trainingPlant = Objects.requireNonNullElse(stored.trainedOn(), stored.getPlant());
    var request =
        new Request(
            stored.method(),
            stored.preset(),
            settings,
            trainingPlant.actual(),
            trainingPlant.scenario(),
            stored.budget(),
            stored.platform().getDevice(),
            Optional.ofNullable(stored.initialState()),
            stored.seed(),
            threadCount);
    Trainer trainer = new Trainer(task).withProgress(progressListener);
    Run run = trainer.train(request);
    RunRecord replayed =
        run.model()
            .filter(_ -> stored.trainedOn() != null)
            .map(model -> trainer.testModel(model, stored.getPlant(), threadCount))
            .orElse(run)
            .record();
    JsonNode storedTree = Json.toTree(stored);
    JsonNode replayedTree = Json.toTree(replayed);
    if (stored.counts().plant().measurements() == 0) {
      // Format version 1 did not count measurements.
      ((ObjectNode) replayedTree.at("/counts/plant")).put("measurements", 0L);
    }
    List<String> differences =
        Stream.concat(
                COMPARED_KEYS.stream(), SUCCESS_KEYS.stream().filter(_ -> !stored.hasLegacyScore()))
            .filter(key -> !storedTree.path(key).equals(replayedTree.path(key)))
            .toList();
    return new ReplayResult(stored, replayed, differences);
  }
}
