package org.ctrlbench.experiments.execution;

import java.time.Duration;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.experiments.remote.ChildProcessException;
import org.ctrlbench.experiments.remote.RemoteError;
import org.ctrlbench.experiments.trial.Job;
import org.ctrlbench.experiments.trial.TrialResult;
import org.ctrlbench.experiments.trial.TrialRunner;

/// Runs each trial in a [WorkerProcess], which is killed at the time limit. Workers are reused, so
/// that JVM start-up and warm-up are paid once for each concurrent job.
final class SubprocessJobExecutor extends HostJobExecutor {
  private final WorkerConfig config;
  private final Queue<WorkerProcess> idleWorkers = new ConcurrentLinkedQueue<>();

  SubprocessJobExecutor(WorkerConfig config) {
    this.config = config;
  }

  @Override
  TrialResult runNextTrial(Job job, TrialRunner runner) {
    // An external controller or learner is a child of this process, which enforces its timeouts.
    if (job.getNextTrial().spec().isExternal()) {
      return runner.runNextTrial(job);
    }
    WorkerProcess worker =
        Objects.requireNonNullElseGet(idleWorkers.poll(), () -> WorkerProcess.startWorker(config));
    try {
      TrialResult result =
          worker.runTrial(
              new WorkerProtocol.TrialRequest(job.withNextTrialOnly(), runner.getThreadCount()),
              Duration.ofMillis(config.timeLimitMillis()),
              runner.getProgressListener());
      idleWorkers.add(worker);
      return result;
    } catch (ChildProcessException e) {
      ErrorDetail error =
          e.getDetail().code() == RemoteError.TIMEOUT
              ? ErrorDetail.of(ExecutionError.TIME_LIMIT_EXCEEDED, config.timeLimitMillis() / 1e3)
              : e.getDetail();
      return runner.createFailedResult(job.getNextTrial(), error.message());
    }
  }

  @Override
  public void close() {
    for (WorkerProcess worker = idleWorkers.poll(); worker != null; worker = idleWorkers.poll()) {
      worker.killProcess();
    }
  }
}
