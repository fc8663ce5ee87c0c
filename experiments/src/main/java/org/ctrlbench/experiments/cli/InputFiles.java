package org.ctrlbench.experiments.cli;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.envs.toml.TomlSource;
import org.ctrlbench.experiments.report.ReportWriter;
import org.ctrlbench.experiments.storage.OutputDirectory;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.models.run.Trial;
import org.ctrlbench.models.store.Digests;
import org.ctrlbench.models.store.PretrainedModels;

/// The files that a command reads. No output may be one of them, directly or through a symbolic or
/// hard link, even with `--overwrite`.
final class InputFiles {
  private static final String ATTACHMENT_NAME_PATTERN = "\\d+[a-z0-9-]*\\.(csv|md|tex|svg)";

  /// Twice the size limit of a task file, which allows for CRLF line ends.
  private static final long MAX_TASK_FILE_BYTES = 2_000_000;

  private final Set<Path> files = new HashSet<>();

  /// A study holds the text of its task files and not their paths, so they are matched by content.
  private final Map<String, String> taskNamesByText = new HashMap<>();

  private boolean writesTunedStudy;

  InputFiles addFiles(Collection<Path> paths) {
    files.addAll(paths);
    return this;
  }

  /// Adds the task file, unless `nameOrPath` is the name of a built-in task.
  InputFiles addTask(String nameOrPath) {
    return Tasks.BUILT_IN.contains(nameOrPath) ? this : addFiles(List.of(Path.of(nameOrPath)));
  }

  /// Adds a model file, or the file of a pretrained model.
  InputFiles addModel(String nameOrPath) {
    return addFiles(List.of(PretrainedModels.resolveModel(Path.of(nameOrPath))));
  }

  /// Adds the models that the resolved settings name, such as that of `start_from`.
  InputFiles addModelsInSettings(Trial trial) {
    Digests.findReferencedModels(trial.settings()).forEach(this::addModel);
    return this;
  }

  /// Adds the task files of a study and the models that its trials read.
  InputFiles addStudy(StudyContext context) {
    context.getStudy().tasks().forEach(task -> taskNamesByText.put(task.text(), task.name()));
    writesTunedStudy = !context.getStudy().tunings().isEmpty();
    var visitedGroups = new HashSet<TrialSpec.TrialGroupKey>();
    for (TrialSpec trial : context.getStudy().trials()) {
      if (!trial.isExternal() && visitedGroups.add(trial.getGroupKey())) {
        context.findModelsInSettings(trial).forEach(this::addModel);
        Stream.ofNullable(trial.model()).forEach(this::addModel);
      }
    }
    return this;
  }

  /// Adds the manifests of the shard directories, except that of `outputDirectory` itself.
  InputFiles addOtherShards(List<Path> shardDirectories, Path outputDirectory) {
    for (Path directory : shardDirectories) {
      if (!isSameFile(directory, outputDirectory)) {
        files.add(directory.resolve("study.json"));
      }
    }
    return this;
  }

  /// @throws BadInputException if writing `outputFile` would replace an input file
  void checkOutputFile(Path outputFile) {
    if (!Files.isRegularFile(outputFile)) {
      return;
    }
    for (Path inputFile : files) {
      if (isSameFile(inputFile, outputFile)) {
        throw createError(outputFile, CommandError.OUTPUT_IS_INPUT, inputFile);
      }
    }
    Optional<String> taskName = findTaskWithContentOf(outputFile);
    if (taskName.isPresent()) {
      throw createError(outputFile, CommandError.OUTPUT_IS_TASK, taskName.get());
    }
  }

  /// @throws BadInputException if a study that writes to `outputDirectory` could replace an input
  void checkOutputDirectory(Path outputDirectory) {
    var outputFiles = new ArrayList<Path>();
    outputFiles.add(outputDirectory.resolve(ReportWriter.INVENTORY_FILE_NAME));
    OutputDirectory.FILE_NAMES.forEach(name -> outputFiles.add(outputDirectory.resolve(name)));
    if (writesTunedStudy) {
      outputFiles.add(outputDirectory.resolve(OutputDirectory.TUNED_STUDY_FILE));
    }
    listFiles(outputDirectory, "tables", "figures")
        .filter(file -> String.valueOf(file.getFileName()).matches(ATTACHMENT_NAME_PATTERN))
        .forEach(outputFiles::add);
    // A stored model is a valid input: its name is a digest that no other trial has.
    listFiles(outputDirectory, "records", "models")
        .filter(Files::isSymbolicLink)
        .forEach(outputFiles::add);
    outputFiles.forEach(this::checkOutputFile);
  }

  private static Stream<Path> listFiles(Path parent, String... directoryNames) {
    return Stream.of(directoryNames)
        .flatMap(name -> Stream.ofNullable(parent.resolve(name).toFile().listFiles()))
        .flatMap(Stream::of)
        .map(File::toPath);
  }

  private static boolean isSameFile(Path input, Path output) {
    try {
      return Files.exists(input) && Files.exists(output) && Files.isSameFile(input, output);
    } catch (IOException e) {
      throw createError(output, CommonError.FILE_UNREADABLE, e);
    }
  }

  private Optional<String> findTaskWithContentOf(Path file) {
    if (taskNamesByText.isEmpty() || file.toFile().length() > MAX_TASK_FILE_BYTES) {
      return Optional.empty();
    }
    try {
      String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
      return Optional.ofNullable(taskNamesByText.get(new TomlSource("", text).text()));
    } catch (IOException e) {
      throw createError(file, CommonError.FILE_UNREADABLE, e);
    }
  }

  private static BadInputException createError(Path output, ErrorCode code, Object value) {
    return new BadInputException(code, value).withLocation(ErrorLocation.ofFile(output));
  }
}
