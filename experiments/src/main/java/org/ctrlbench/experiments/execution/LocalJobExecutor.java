package org.ctrlbench.experiments.execution;

import org.ctrlbench.experiments.trial.Job;
import org.ctrlbench.experiments.trial.TrialResult;
import org.ctrlbench.experiments.trial.TrialRunner;

/// Runs trials on the threads of this process, without a time limit.
final class LocalJobExecutor extends HostJobExecutor {
  @Override
  TrialResult runNextTrial(Job job, TrialRunner runner) {
    return runner.runNextTrial(job);
  }

  @Override
  public void close() {}
}
