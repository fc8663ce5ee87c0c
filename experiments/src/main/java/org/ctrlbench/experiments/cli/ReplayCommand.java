package org.ctrlbench.experiments.cli;

import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ctrlbench.experiments.cli.format.ProgressBar;
import org.ctrlbench.experiments.cli.options.ThreadOption;
import org.ctrlbench.experiments.execution.ReplayResult;
import org.ctrlbench.experiments.execution.TrialReplayer;
import org.ctrlbench.models.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/// `ctrl replay`.
@Command(
    name = "replay",
    description = "Train a stored run again, and compare the results.",
    footer = {"", "The exit status is 1 if they differ."})
final class ReplayCommand extends AbstractCommand {
  @Parameters(paramLabel = "FILE", description = "A trial's record (.json) or a model.")
  Path inputFile = Path.of("");

  @Mixin ThreadOption threadOption = new ThreadOption();

  @Override
  public Integer call() {
    ReplayResult result;
    try (var progressBar = new ProgressBar(getStderr())) {
      progressBar.beginStage("Replaying " + inputFile);
      result = TrialReplayer.replayFile(inputFile, threadOption.getThreadCount(), progressBar);
    }
    printResult(result, () -> formatDifferences(result));
    return result.differences().isEmpty() ? ExitCode.SUCCESS : ExitCode.FAILURE;
  }

  private static String formatDifferences(ReplayResult result) {
    if (result.differences().isEmpty()) {
      return "The replay gives the same status, counts, gain and mean cost.";
    }
    JsonNode stored = Json.toTree(result.stored());
    JsonNode replayed = Json.toTree(result.replayed());
    // The platform is the most likely cause of a difference, so it is always printed.
    return Stream.concat(result.differences().stream(), Stream.of("platform"))
        .map(key ->
            "%s\n  stored    %s\n  replayed  %s\n"
                .formatted(key, stored.path(key), replayed.path(key)))
        .collect(Collectors.joining("", "The replay differs.\n", result.getCaveat()));
  }
}
