package org.ctrlbench.experiments.execution;

import java.util.function.Consumer;
import org.ctrlbench.experiments.trial.TrialResult;

/// Runs jobs in this process, in worker processes or on a cluster. All implementations produce the
/// same records, apart from times and thread counts.
@FunctionalInterface
public interface JobExecutor {
  /// Runs every trial of `batch`. A trial that crashes or exceeds the time limit has a `failed`
  /// record.
  ///
  /// @param resultConsumer receives each result as soon as it is available, possibly from several
  ///   threads. An exception that it throws stops the execution and is rethrown.
  void executeJobs(JobBatch batch, Consumer<TrialResult> resultConsumer);
}
