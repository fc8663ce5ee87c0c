package org.ctrlbench.experiments.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.study.StudyTask;
import org.ctrlbench.experiments.trial.Shard;
import org.ctrlbench.experiments.trial.StudyManifest;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.store.AtomicFile;
import org.ctrlbench.models.store.ModelFile;
import tools.jackson.databind.JsonNode;

/// The layout of a study's output directory, and the rules for writing to it. Every file is written
/// atomically. [TrialRepository] reads and writes the trials.
public record OutputDirectory(Path path) {
  /// The cached content of the report. Storing a trial deletes it.
  static final String RESULTS_FILE = "results.json";

  private static final String MANIFEST_FILE = "study.json";

  /// The study with its tuned settings. Only a study with a search writes it.
  public static final String TUNED_STUDY_FILE = "tuned.toml";

  /// The task files to which that study refers.
  public static final String TUNED_TASK_DIRECTORY = "tuned-tasks";

  /// The files that a study writes at the top level of its output directory.
  public static final List<String> FILE_NAMES =
      List.of("report.html", "results.csv", RESULTS_FILE, MANIFEST_FILE);

  private static final List<String> TRIAL_SUBDIRECTORIES = List.of("records", "models");
  private static final List<String> REPORT_SUBDIRECTORIES = List.of("tables", "figures");

  /// Returns the path of a trial's record, relative to the output directory.
  public static String getRecordFileName(String key) {
    return "records/" + key + ".json";
  }

  /// Returns the path of a trial's model, relative to the output directory.
  public static String getModelFileName(String key) {
    return "models/" + key + ModelFile.EXTENSION;
  }

  /// Returns the trials that are stored in this directory.
  public TrialRepository getTrials() {
    return new TrialRepository(path);
  }

  /// Locks the directory for `shard` and writes `manifest`. Without `overwrite`, the directory may
  /// contain only an earlier run of a study with the same title and a task in common.
  ///
  /// @throws BadInputException if the directory has other content, is locked, or is not writable
  public DirectoryLock claimForStudy(StudyManifest manifest, Shard shard, boolean overwrite) {
    AtomicFile.requireWritable(path.resolve(MANIFEST_FILE));
    // Checked before locking, so that a rejected directory gets no lock file, and again after.
    checkOwnership(manifest.study(), overwrite);
    DirectoryLock lock = DirectoryLock.acquireLock(path, shard);
    try {
      checkOwnership(manifest.study(), overwrite);
      checkWritable();
      if (shard.equals(Shard.ALL) && lock.isEnforced()) {
        Stream.of(List.of(""), TRIAL_SUBDIRECTORIES, REPORT_SUBDIRECTORIES)
            .flatMap(List::stream)
            .map(path::resolve)
            .forEach(AtomicFile::deleteTemporaryFiles);
      }
      writeManifest(manifest);
      return lock;
    } catch (RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  /// Replaces the manifest. The caller holds the lock of [#claimForStudy].
  public void writeManifest(StudyManifest manifest) {
    writeJsonIfChanged(MANIFEST_FILE, manifest);
  }

  /// Reads the manifest of the study that last ran in this directory.
  ///
  /// @throws BadInputException if it is missing, corrupt, or of a later format version
  public StudyManifest readManifest() {
    return VersionedJson.readValue(
            path.resolve(MANIFEST_FILE), StudyManifest.class, StudyManifest.FORMAT_VERSION)
        .orElseThrow(() ->
            new BadInputException(StorageError.MANIFEST_UNREADABLE, MANIFEST_FILE)
                .withLocation(ErrorLocation.ofFile(path)));
  }

  /// Reads `results.json`, unless it is missing or corrupt.
  ///
  /// @throws BadInputException if its format version is later than `latestVersion`
  public <T> Optional<T> findCachedResults(Class<T> type, int latestVersion) {
    return VersionedJson.readValue(path.resolve(RESULTS_FILE), type, latestVersion);
  }

  /// Writes `results.json`.
  public void writeResults(Record results) {
    writeJsonIfChanged(RESULTS_FILE, results);
  }

  private void checkOwnership(Study study, boolean overwrite) {
    if (overwrite) {
      return;
    }
    // Listed before the manifest is read: a concurrent shard may write the manifest in between.
    Optional<Path> existingOutput =
        Stream.of(
                FILE_NAMES,
                REPORT_SUBDIRECTORIES,
                study.tunings().isEmpty()
                    ? List.<String>of()
                    : List.of(TUNED_STUDY_FILE, TUNED_TASK_DIRECTORY))
            .flatMap(List::stream)
            .map(path::resolve)
            .filter(Files::exists)
            .findFirst();
    Optional<JsonNode> storedStudy =
        VersionedJson.readTree(path.resolve(MANIFEST_FILE))
            .map(manifest -> manifest.path("study"))
            .filter(tree -> tree.hasNonNull("title"));
    if (storedStudy.isPresent() && !isSameStudy(storedStudy.get(), study)) {
      String title = storedStudy.get().path("title").asString("");
      throw new BadInputException(StorageError.OTHER_STUDY, title)
          .withLocation(ErrorLocation.ofFile(path));
    }
    if (storedStudy.isEmpty() && existingOutput.isPresent()) {
      throw new BadInputException(StorageError.UNRELATED_FILE)
          .withLocation(ErrorLocation.ofFile(existingOutput.get()));
    }
  }

  /// The title alone is ambiguous, because it defaults to the name of the study file.
  private static boolean isSameStudy(JsonNode storedStudy, Study study) {
    List<String> taskNames = study.tasks().stream().map(StudyTask::name).toList();
    return storedStudy.path("title").asString("").equals(study.title())
        && storedStudy
            .path("subjects")
            .valueStream()
            .anyMatch(task -> taskNames.contains(task.path("name").asString("")));
  }

  /// Fails before the first trial if an output cannot be written.
  private void checkWritable() {
    Stream<Path> subdirectories =
        Stream.concat(
            TRIAL_SUBDIRECTORIES.stream().map(path::resolve),
            REPORT_SUBDIRECTORIES.stream().map(path::resolve).filter(Files::exists));
    subdirectories.forEach(directory -> AtomicFile.requireWritable(directory.resolve("NAME")));
    FILE_NAMES.stream()
        .map(path::resolve)
        .filter(Files::exists)
        .forEach(AtomicFile::requireWritable);
  }

  /// On NFS, replacing `study.json` gives a stale file handle to another shard that is reading it,
  /// so an identical write is skipped.
  private void writeJsonIfChanged(String fileName, Record value) {
    Path file = path.resolve(fileName);
    byte[] content = Json.MAPPER.writeValueAsBytes(value);
    if (!hasContent(file, content)) {
      AtomicFile.writeFile(file, content);
    }
  }

  private static boolean hasContent(Path file, byte[] content) {
    try {
      return Arrays.equals(Files.readAllBytes(file), content);
    } catch (IOException _) {
      return false;
    }
  }
}
