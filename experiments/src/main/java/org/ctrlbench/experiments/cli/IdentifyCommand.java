package org.ctrlbench.experiments.cli;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.envs.toml.TomlSource;
import org.ctrlbench.experiments.cli.format.LogReportFormatter;
import org.ctrlbench.experiments.cli.options.LogOptions;
import org.ctrlbench.experiments.cli.options.OutputPaths;
import org.ctrlbench.experiments.cli.options.PlantOptions;
import org.ctrlbench.experiments.cli.options.SettingOptions;
import org.ctrlbench.experiments.identification.IdentificationOutput;
import org.ctrlbench.experiments.identification.IdentificationPage;
import org.ctrlbench.experiments.identification.IdentifiedTaskWriter;
import org.ctrlbench.experiments.identification.ObjectiveEditor;
import org.ctrlbench.experiments.report.ReportWriter;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.identification.IdentificationSummary;
import org.ctrlbench.models.identification.IdentifiedPlant;
import org.ctrlbench.models.logged.LogSettings;
import org.ctrlbench.models.run.AnalyzedLogs;
import org.ctrlbench.models.run.LogTrainer;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.store.AtomicFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/// `ctrl identify`.
@Command(
    name = "identify",
    description = "Fit a task's parameters, dead time and friction to logs of the real plant.",
    footer = {
      "",
      "The page that plots the model against the logs goes in NAME-report, beside NAME.toml.",
      "Example: ctrl identify rig.toml --data run1.csv run2.csv --out rig-identified.toml"
    })
final class IdentifyCommand extends AbstractCommand {
  private static final String RESULTS_FILE_NAME = "identification.json";

  @Parameters(paramLabel = "TASK", description = "A built-in name or the path of a task file.")
  String taskArgument = "";

  @Option(
      names = "--out",
      paramLabel = "TASK.toml",
      description = "The identified task. Default: a new TASK-identified.toml.")
  @Nullable Path outputArgument;

  @Option(names = "--overwrite", description = "Replace an existing output, but never an input.")
  boolean overwrites;

  @Option(
      names = "--set",
      paramLabel = "log.KEY=VALUE",
      description =
          "Set log.columns.NAME, log.time, log.sample_time, log.encoding or log.input. Repeatable.")
  List<String> assignments = new ArrayList<>();

  @Mixin LogOptions logOptions = new LogOptions();
  @Mixin PlantOptions plantOptions = new PlantOptions();

  @Override
  public Integer call() {
    if (!logOptions.hasLogs()) {
      throw new BadInputException(
          CommandError.INVALID_USAGE,
          "Missing required option: --data LOG",
          getSpec().qualifiedName());
    }
    Task task = Tasks.load(taskArgument);
    var trainer = new Trainer(task);
    LogSettings settings = SettingOptions.parseLogSettings(assignments);
    if (plantOptions.hasActualParameters()) {
      throw new BadInputException(CommandError.SIMULATION_OPTION_WITH_LOG, "--actual");
    }
    Path taskFile =
        outputArgument != null
            ? outputArgument
            : OutputPaths.findUnusedPath(Path.of(""), task.name() + "-identified", ".toml");
    Path directory = taskFile.resolveSibling(TomlSource.getBaseName(taskFile) + "-report");
    checkOutputs(taskFile, directory);

    AnalyzedLogs logs =
        new LogTrainer(trainer, settings)
            .analyzeLogs(plantOptions.parsePlant(trainer), logOptions.getFiles());
    Optional<IdentifiedPlant> plant = logs.findPlant();
    boolean isAccepted = logs.findFailure().isEmpty();
    Path pageFile = directory.resolve(ReportWriter.PAGE_FILE_NAME);
    var output =
        IdentificationOutput.of(
            task,
            logs,
            isAccepted ? taskFile.toString() : null,
            plant.isPresent() ? pageFile.toString() : null);
    boolean isTaskValid = isAccepted && writeTask(task, logs, taskFile);
    if (plant.isPresent()) {
      AtomicFile.writeFile(directory.resolve(RESULTS_FILE_NAME), Json.formatIndented(output));
      ReportWriter.writePage(
          "Identification of %s from %s".formatted(task.name(), logs.getReport().formatFileNames()),
          IdentificationPage.buildSections(task, plant.get(), logs.getReport()),
          RESULTS_FILE_NAME,
          directory,
          this::printWarning);
    }
    printResult(
        output,
        () ->
            LogReportFormatter.formatAnalysis(task, logs)
                + (isAccepted ? "Task file: " + taskFile + "\n" : "")
                + (plant.isPresent() ? "Report: " + pageFile : ""));
    if (!isAccepted) {
      printWarning(output.status() + ": " + output.message());
    }
    return isTaskValid ? ExitCode.SUCCESS : ExitCode.FAILURE;
  }

  private void checkOutputs(Path taskFile, Path directory) {
    var inputFiles =
        new InputFiles()
            .addTask(taskArgument)
            .addFiles(logOptions.getFiles())
            .addFiles(plantOptions.getFiles());
    AtomicFile.requireWritable(taskFile);
    inputFiles.checkOutputFile(taskFile);
    if (!overwrites
        && Files.exists(taskFile, LinkOption.NOFOLLOW_LINKS)
        && taskFile.toFile().length() > 0) {
      throw new BadInputException(CommandError.LOG_EXISTS)
          .withLocation(ErrorLocation.ofFile(taskFile));
    }
    // The check creates the directory, which must not remain if a log is invalid.
    if (Files.exists(directory)) {
      PageDirectories.checkWritable(inputFiles, directory, RESULTS_FILE_NAME, overwrites);
    }
  }

  /// Writes the identified task, and returns whether it loads.
  private boolean writeTask(Task task, AnalyzedLogs logs, Path file) {
    IdentificationSummary summary = logs.findPlant().orElseThrow().summary();
    AtomicFile.writeFile(
        file,
        IdentifiedTaskWriter.formatHeader(summary, logs.getReport().formatFileNames())
            + IdentifiedTaskWriter.formatTask(task, summary, logs.createScoringScenario()));
    try {
      if (ObjectiveEditor.hasChangedObjective(task, Tasks.readTask(file))) {
        printWarning(
            "%s has other limits, ranges or cost weights than %s, because they depend on an identified parameter or on the trim."
                .formatted(file, task.name()));
      }
      return true;
    } catch (BadInputException e) {
      printWarning(
          "the identified task needs an edit before it loads. "
              + Objects.requireNonNull(e.getMessage()));
      return false;
    }
  }
}
