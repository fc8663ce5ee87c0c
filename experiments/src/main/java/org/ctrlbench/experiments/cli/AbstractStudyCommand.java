package org.ctrlbench.experiments.cli;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.experiments.StudyRunner;
import org.ctrlbench.experiments.analysis.Results;
import org.ctrlbench.experiments.cli.format.ProgressBar;
import org.ctrlbench.experiments.cli.format.StudyOutput;
import org.ctrlbench.experiments.cli.format.TrialListFormatter;
import org.ctrlbench.experiments.cli.options.ConditionOptions;
import org.ctrlbench.experiments.cli.options.StudyOptions;
import org.ctrlbench.experiments.execution.ExecutionOptions;
import org.ctrlbench.experiments.storage.OutputDirectory;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.trial.Shard;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.StudyManifest;
import org.ctrlbench.experiments.tuning.RandomSearch;
import picocli.CommandLine.Mixin;

/// The part of `compare`, `run` and `reproduce` that runs a study and prints its results.
abstract class AbstractStudyCommand extends AbstractCommand {
  /// The parent of the default output directories.
  static final Path RESULTS_DIRECTORY = Path.of("results");

  @Mixin StudyOptions studyOptions = new StudyOptions();
  @Mixin ConditionOptions conditionOptions = new ConditionOptions();

  record DryRunOutput(String title, List<TrialSpec> trials, List<TrialSpec> tuningTrials) {}

  record ShardOutput(
      String title,
      @JsonProperty("folder") String outputDirectory,
      String shard,
      @JsonProperty("trials_run") int executedTrialCount) {}

  /// Runs the study, or the shard that `--shard` selects, and returns the exit status.
  ///
  /// @param inputFiles the files that the command line names; the study's own inputs are added
  /// @param defaultDirectory the output directory if there is no `--out`
  final int runStudy(StudyContext context, InputFiles inputFiles, Path defaultDirectory) {
    int threadCount = conditionOptions.getPlantOptions().getThreadCount();
    Optional<Shard> shard = studyOptions.parseShard();
    var executionOptions =
        new ExecutionOptions(studyOptions.getTimeLimit(), getApplication().getClusterExecutor());
    if (studyOptions.isDryRun()) {
      printTrials(context, shard);
      return ExitCode.SUCCESS;
    }
    var directory = new OutputDirectory(studyOptions.getOutputDirectory().orElse(defaultDirectory));
    if (Files.exists(directory.path())) {
      inputFiles
          .addFiles(conditionOptions.getFiles())
          .addStudy(context)
          .checkOutputDirectory(directory.path());
    }
    var progressBar = new ProgressBar(getStderr());
    var runner =
        new StudyRunner(threadCount, executionOptions, progressBar, progressBar::printMessage);
    var shutdownHook = new Thread(() -> progressBar.printMessage(formatResumeHint(directory)));
    Runtime.getRuntime().addShutdownHook(shutdownHook);
    List<FailedTrial> failedTrials;
    try (progressBar) {
      boolean overwrites = studyOptions.allowsOverwrite();
      if (shard.isPresent()) {
        StudyRunner.ShardResult result =
            runner.runShard(context, directory, overwrites, shard.get());
        progressBar.clearLine();
        printShard(context.getStudy(), directory, shard.get(), result.executedTrialCount());
        failedTrials = result.failedTrials().stream().map(FailedTrial::of).toList();
      } else {
        Results results = runner.runStudy(context, directory, overwrites);
        progressBar.clearLine();
        var output = StudyOutput.of(results, directory.path());
        printResult(output, output::toText);
        failedTrials = FailedTrial.findInRows(results.rows());
      }
    } finally {
      if (!Ctrl.isShuttingDown()) {
        Runtime.getRuntime().removeShutdownHook(shutdownHook);
      }
    }
    FailedTrial.formatLines(failedTrials).forEach(this::printWarning);
    return failedTrials.isEmpty() ? ExitCode.SUCCESS : ExitCode.FAILURE;
  }

  private void printTrials(StudyContext context, Optional<Shard> shard) {
    Study study = context.getStudy();
    List<TrialSpec> trials =
        shard.isEmpty()
            ? study.trials()
            : shard.get().selectJobs(StudyManifest.of(context).jobs()).stream()
                .flatMap(List::stream)
                .sorted()
                .map(study.trials()::get)
                .toList();
    List<TrialSpec> tuningTrials = new RandomSearch(context).listTrials();
    printResult(
        new DryRunOutput(study.title(), trials, tuningTrials),
        () ->
            (tuningTrials.isEmpty()
                    ? ""
                    : TrialListFormatter.formatTrials("Tuning", tuningTrials) + "\n")
                + TrialListFormatter.formatTrials(study.title(), trials));
  }

  private void printShard(Study study, OutputDirectory directory, Shard shard, int executedCount) {
    String shardName = shard.number() + "/" + shard.count();
    printResult(
        new ShardOutput(study.title(), directory.path().toString(), shardName, executedCount),
        () ->
            "Shard %s is finished. Merge the shards with: ctrl report DIR...".formatted(shardName));
  }

  private String formatResumeHint(OutputDirectory directory) {
    return "ctrl: stopped. The finished trials are in %s. To resume, run the same command again%s"
        .formatted(
            directory.path(),
            studyOptions.getOutputDirectory().isEmpty() ? " with --out " + directory.path() : ".");
  }
}
