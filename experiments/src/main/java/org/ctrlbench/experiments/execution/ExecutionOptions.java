package org.ctrlbench.experiments.execution;

import java.time.Duration;
import java.util.Optional;

/// Where a study's trials run. Neither option changes the record of a trial that completes.
///
/// @param timeLimit the limit for one trial, from preparation to scoring
/// @param clusterExecutor runs the jobs that need no file or program of this machine
public record ExecutionOptions(
    Optional<Duration> timeLimit, Optional<JobExecutor> clusterExecutor) {
  /// In this process, without a time limit.
  public static final ExecutionOptions LOCAL =
      new ExecutionOptions(Optional.empty(), Optional.empty());
}
