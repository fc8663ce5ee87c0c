package org.ctrlbench.experiments.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.ctrlbench.experiments.StudyRunner;
import org.ctrlbench.experiments.analysis.Results;
import org.ctrlbench.experiments.cli.format.ProgressBar;
import org.ctrlbench.experiments.cli.format.StudyOutput;
import org.ctrlbench.experiments.cli.options.ThreadOption;
import org.ctrlbench.experiments.storage.OutputDirectory;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/// `ctrl report`.
@Command(
    name = "report",
    description = "Regenerate a study's report, or merge its shards, without training.")
final class ReportCommand extends AbstractCommand {
  @Parameters(
      arity = "1..*",
      paramLabel = "DIR",
      description = "The output directory of the study, or those of all its shards.")
  List<Path> inputDirectories = new ArrayList<>();

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "The directory for the merged trials and the report. Default: the first DIR.")
  @Nullable Path outputDirectory;

  @Option(
      names = "--overwrite",
      description = "Replace the report of another study in the output directory.")
  boolean overwrites;

  @Mixin ThreadOption threadOption = new ThreadOption();

  @Override
  public Integer call() {
    Path directory = Objects.requireNonNullElse(outputDirectory, inputDirectories.getFirst());
    new InputFiles().addOtherShards(inputDirectories, directory).checkOutputDirectory(directory);
    Results results;
    try (var progressBar = new ProgressBar(getStderr())) {
      results =
          new StudyRunner(threadOption.getThreadCount(), progressBar, progressBar::printMessage)
              .writeReport(
                  inputDirectories.stream().map(OutputDirectory::new).toList(),
                  new OutputDirectory(directory),
                  overwrites);
    }
    var output = StudyOutput.of(results, directory);
    printResult(output, output::toText);
    return ExitCode.SUCCESS;
  }
}
