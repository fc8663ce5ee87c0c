package org.ctrlbench.experiments.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.experiments.trial.Job;
import org.ctrlbench.experiments.trial.TrialRecord;
import org.ctrlbench.experiments.trial.TrialResult;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.store.AtomicFile;
import org.ctrlbench.models.store.Digests;
import org.ctrlbench.models.store.ModelFile;
import tools.jackson.databind.node.ObjectNode;

/// The records and models in an output directory, by trial key. A record is written after its model
/// and contains the model's digest, so a valid record implies a completely stored trial.
public record TrialRepository(Path outputDirectory) {
  /// Reads a record file without verifying its checksum or its model.
  ///
  /// @throws BadInputException if `file` is missing or is not a trial record
  public static TrialRecord readRecordFile(Path file) {
    return VersionedJson.readValue(file, TrialRecord.class, TrialRecord.FORMAT_VERSION)
        .orElseThrow(() ->
            new BadInputException(StorageError.RECORD_UNREADABLE)
                .withLocation(ErrorLocation.ofFile(file)));
  }

  /// Stores `result`, and returns its approximate size in bytes.
  public long storeResult(TrialResult result) {
    String key = result.record().key();
    ObjectNode tree = Json.toObjectNode(result.record());
    String checksum = RecordChecksum.computeChecksum(tree.toPrettyString());
    String json = tree.put(RecordChecksum.KEY, checksum).toPrettyString();
    deleteCachedResults();
    byte[] modelBytes = result.modelBytes();
    if (modelBytes != null) {
      AtomicFile.writeFile(getModelFile(key), modelBytes);
    }
    AtomicFile.writeFile(getRecordFile(key), json);
    return (long) json.length() + (modelBytes == null ? 0 : modelBytes.length);
  }

  /// Reads a trial's record, unless the record or its model is missing or corrupt.
  ///
  /// @throws BadInputException if the record has a later format version
  public Optional<TrialRecord> findRecord(String key) {
    return findResult(key).map(TrialResult::record);
  }

  /// Reads a trial's record and model file, unless one of them is missing or corrupt.
  ///
  /// @throws BadInputException if the record has a later format version
  public Optional<TrialResult> findResult(String key) {
    return VersionedJson.readValue(
            getRecordFile(key),
            TrialRecord.class,
            TrialRecord.FORMAT_VERSION,
            RecordChecksum::hasValidChecksum)
        .filter(record -> key.equals(record.key()))
        .flatMap(this::attachModelBytes);
  }

  /// Returns the trials of `job` that have no reusable result, or empty if there are none.
  public Optional<Job> findPendingTrials(Job job) {
    var pendingTrials = new ArrayList<Job.KeyedTrial>();
    var storedResults = new HashMap<String, TrialResult>();
    Set<String> testedKeys =
        job.trials().stream()
            .flatMap(trial -> Stream.ofNullable(trial.trainingKey()))
            .collect(Collectors.toSet());
    byte[] sharedModelBytes = null;
    for (Job.KeyedTrial trial : job.trials()) {
      Optional<TrialResult> storedResult = findResult(trial.key()).filter(TrialResult::isReusable);
      if (storedResult.isEmpty()) {
        pendingTrials.add(trial);
        continue;
      }
      if (pendingTrials.isEmpty() && sharedModelBytes == null) {
        sharedModelBytes = storedResult.get().getPlantIndependentModelBytes();
      }
      if (testedKeys.contains(trial.key())) {
        storedResults.put(trial.key(), storedResult.get());
      }
    }
    if (pendingTrials.isEmpty()) {
      return Optional.empty();
    }
    if (job.getNextTrial().spec().learner() == null) {
      return Optional.of(new Job(pendingTrials, sharedModelBytes, storedResults));
    }
    // A learner leaves no model, so a missing test needs a new run, which replaces all its trials.
    Set<String> runKeys =
        pendingTrials.stream().map(Job.KeyedTrial::getRunKey).collect(Collectors.toSet());
    return Optional.of(
        Job.of(
            job.trials().stream().filter(trial -> runKeys.contains(trial.getRunKey())).toList()));
  }

  /// Copies the trial `key` from `source` if it is missing here, or if it failed here and not
  /// there.
  public void mergeTrial(TrialRepository source, String key) {
    Optional<TrialResult> existingResult = findResult(key);
    if (existingResult.filter(TrialResult::isReusable).isEmpty()) {
      source
          .findResult(key)
          .filter(result -> existingResult.isEmpty() || result.isReusable())
          .ifPresent(this::storeResult);
    }
  }

  Model loadModel(String key) {
    return ModelFile.load(getModelFile(key));
  }

  private Optional<TrialResult> attachModelBytes(TrialRecord record) {
    if (record.modelHash() == null) {
      return Optional.of(new TrialResult(record, null));
    }
    try {
      return Optional.of(Files.readAllBytes(getModelFile(record.key())))
          .filter(modelBytes -> Digests.digestBytes(modelBytes).equals(record.modelHash()))
          .map(modelBytes -> new TrialResult(record, modelBytes));
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  /// Deletes `results.json`. If it is a symbolic link, the link stays and its target is deleted.
  private void deleteCachedResults() {
    Path file = outputDirectory.resolve(OutputDirectory.RESULTS_FILE);
    try {
      Files.deleteIfExists(AtomicFile.resolveLinks(file));
    } catch (IOException e) {
      throw new BadInputException(StorageError.STALE_RESULTS_UNDELETABLE)
          .withLocation(ErrorLocation.ofFile(file))
          .withCause(e);
    }
  }

  private Path getRecordFile(String key) {
    return outputDirectory.resolve(OutputDirectory.getRecordFileName(key));
  }

  private Path getModelFile(String key) {
    return outputDirectory.resolve(OutputDirectory.getModelFileName(key));
  }
}
