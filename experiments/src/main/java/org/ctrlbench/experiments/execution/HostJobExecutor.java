package org.ctrlbench.experiments.execution;

import java.util.List;
import java.util.function.Consumer;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.trial.Job;
import org.ctrlbench.experiments.trial.StudyListener;
import org.ctrlbench.experiments.trial.TrialResult;
import org.ctrlbench.experiments.trial.TrialRunner;
import org.ctrlbench.numerics.concurrent.ParallelExecutor;

/// Divides the threads of one machine among jobs. A subclass decides in which process a trial runs.
/// An instance serves one [WorkerConfig], and is thread-safe.
abstract sealed class HostJobExecutor implements JobExecutor, AutoCloseable
    permits LocalJobExecutor, SubprocessJobExecutor {
  /// Jobs run concurrently only if each slot gets this many; with fewer, slots would be idle for
  /// much of the time, so the jobs run in sequence on all threads.
  private static final int MIN_JOBS_PER_SLOT = 6;

  /// A larger batch reports one progress count instead of a stage for each trial.
  private static final int MAX_JOBS_WITH_STAGES = 40;

  /// Creates the executor for `config`. Java cannot stop an uncooperative thread, so a time limit
  /// requires subprocesses.
  static HostJobExecutor of(WorkerConfig config) {
    return config.timeLimitMillis() == 0
        ? new LocalJobExecutor()
        : new SubprocessJobExecutor(config);
  }

  /// Runs the next trial of `job`, with the thread count and the listener of `runner`.
  abstract TrialResult runNextTrial(Job job, TrialRunner runner);

  /// Ends the processes that this executor started.
  @Override
  public abstract void close();

  @Override
  public final void executeJobs(JobBatch batch, Consumer<TrialResult> resultConsumer) {
    int slotCount = Math.clamp(batch.jobs().size() / MIN_JOBS_PER_SLOT, 1, batch.threadCount());
    executeJobs(batch, slotCount, resultConsumer);
  }

  /// Runs `slotCount` jobs at a time, each on an equal part of the threads, or on one thread.
  final void executeJobs(JobBatch batch, int slotCount, Consumer<TrialResult> resultConsumer) {
    List<Job> jobs = batch.jobs();
    boolean reportsStages =
        slotCount == 1
            && jobs.size() <= MAX_JOBS_WITH_STAGES
            && jobs.stream().noneMatch(Job::hasBudgetList);
    if (!reportsStages) {
      batch.listener().beginStage("Running %s trials".formatted(Job.countTrials(jobs)));
    }
    StudyListener trialListener = reportsStages ? batch.listener() : StudyListener.NO_OP;
    Consumer<TrialResult> consumer =
        reportsStages ? resultConsumer : batch.addProgressReporting(resultConsumer);
    int threadsPerJob = Math.max(1, batch.threadCount() / slotCount);
    ParallelExecutor.runJobs(
        slotCount,
        jobs.size(),
        () -> index -> runJob(batch, jobs.get(index), threadsPerJob, trialListener, consumer));
  }

  private void runJob(
      JobBatch batch,
      Job job,
      int threadCount,
      StudyListener listener,
      Consumer<TrialResult> resultConsumer) {
    var runner =
        new TrialRunner(
            batch.context(),
            threadCount,
            batch.config().warmTiming(),
            batch.config().getTimeLimit(),
            listener);
    for (Job remainingJob = job; !remainingJob.trials().isEmpty(); ) {
      listener.beginStage(describeTrial(remainingJob.getNextTrial().spec()));
      TrialResult result = runNextTrial(remainingJob, runner);
      resultConsumer.accept(result);
      remainingJob = remainingJob.withNextTrialCompleted(result);
    }
  }

  private static String describeTrial(TrialSpec spec) {
    return "%s on %s%s"
        .formatted(
            spec.getLabel(),
            spec.getConditions().formatName(),
            spec.seed() == 0 ? "" : ", seed " + spec.seed());
  }
}
