package org.ctrlbench.experiments.cli.options;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.experiments.trial.Shard;
import org.ctrlbench.models.method.Require;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/// The options of every command that runs a study.
public final class StudyOptions {
  @Option(
      names = "--out",
      order = 10,
      paramLabel = "DIR",
      description =
          "The output directory for the report, records and models. Trials stored there are not run again. Default: under results/.")
  @Nullable Path outputDirectory;

  @Option(
      names = "--overwrite",
      order = 70,
      description = "Replace the report of another study in the output directory.")
  boolean overwrites;

  @Option(names = "--dry-run", order = 71, description = "List the trials without running them.")
  boolean isDryRun;

  @Option(
      names = "--shard",
      order = 72,
      paramLabel = "K/N",
      description = "Run only shard K of N, counted from 1. ctrl report merges the shards.")
  @Nullable String shardArgument;

  @Option(
      names = "--time-limit",
      order = 73,
      paramLabel = "SECONDS",
      description = "Stop a trial after this time, and record it as failed. Default: no limit.")
  @Nullable Double timeLimitSeconds;

  public Optional<Path> getOutputDirectory() {
    return Optional.ofNullable(outputDirectory);
  }

  public boolean allowsOverwrite() {
    return overwrites;
  }

  public boolean isDryRun() {
    return isDryRun;
  }

  public Optional<Shard> parseShard() {
    return Optional.ofNullable(shardArgument)
        .map(text -> BadInputException.at("--shard", () -> Shard.parse(text)));
  }

  public Optional<Duration> getTimeLimit() {
    if (timeLimitSeconds == null) {
      return Optional.empty();
    }
    Require.between("--time-limit", timeLimitSeconds, 0.001, 1e9);
    return Optional.of(Duration.ofMillis(Math.round(timeLimitSeconds * 1e3)));
  }
}
