package org.ctrlbench.numerics.concurrent;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/// Runs a sequence of stages, each of one job per thread, that may be as short as tens of
/// microseconds. A stage starts when the previous one has finished, and sees its writes.
///
/// There is no barrier at which every thread must arrive. A thread claims a job only when it can
/// run, so the others continue without a thread that the operating system has descheduled between
/// jobs. Failure and cancellation are those of [ParallelExecutor], which observes an interrupt only
/// when a thread starts.
public final class StagedExecutor {
  /// A waiting thread spins for this long, about one wake-up latency, before it parks.
  private static final long SPIN_NANOS = 100_000;

  /// One job of one stage.
  @FunctionalInterface
  public interface StageJob {
    void runJob(int stageIndex, int jobIndex);
  }

  /// The distance between the counters of `nextStages`, which puts each in its own cache line.
  private static final int COUNTER_STRIDE = 32;

  private final int threadCount;
  private final int stageCount;
  private final StageJob job;

  /// For each job index, the first stage in which that job has not been claimed.
  private final AtomicIntegerArray nextStages;

  private final AtomicLong finishedCount = new AtomicLong();
  private volatile boolean hasFailed;

  private StagedExecutor(int threadCount, int stageCount, StageJob job) {
    this.threadCount = threadCount;
    this.stageCount = stageCount;
    this.job = job;
    nextStages = new AtomicIntegerArray(threadCount * COUNTER_STRIDE);
  }

  /// Runs the jobs 0 to `threadCount − 1` of each of the stages 0 to `stageCount − 1`.
  public static void runStages(int threadCount, int stageCount, StageJob job) {
    var executor = new StagedExecutor(threadCount, stageCount, job);
    ParallelExecutor.runJobs(threadCount, threadCount, () -> executor::runWorker);
  }

  private void runWorker(int workerIndex) {
    try {
      for (int stageIndex = 0; stageIndex < stageCount; stageIndex = awaitStage(stageIndex + 1)) {
        // A thread tries its own job first, because that job's data are in its cache.
        for (int i = 0; i < threadCount; i++) {
          int jobIndex = (workerIndex + i) % threadCount;
          if (claimJob(stageIndex, jobIndex)) {
            job.runJob(stageIndex, jobIndex);
            finishedCount.incrementAndGet();
          }
        }
      }
    } catch (RuntimeException | Error e) {
      hasFailed = true;
      throw e;
    }
  }

  private boolean claimJob(int stageIndex, int jobIndex) {
    int counterIndex = jobIndex * COUNTER_STRIDE;
    return nextStages.get(counterIndex) == stageIndex
        && nextStages.compareAndSet(counterIndex, stageIndex, stageIndex + 1);
  }

  /// Waits until `stageIndex` or a later stage is current, and returns the index of that stage.
  private int awaitStage(int stageIndex) {
    long requiredCount = (long) stageIndex * threadCount;
    long startNanos = 0;
    for (int spinCount = 0; finishedCount.get() < requiredCount && !hasFailed; spinCount++) {
      if (spinCount == 0) {
        startNanos = System.nanoTime();
      } else if (System.nanoTime() - startNanos < SPIN_NANOS) {
        Thread.onSpinWait();
      } else {
        LockSupport.parkNanos(SPIN_NANOS);
      }
    }
    return hasFailed ? stageCount : (int) (finishedCount.get() / threadCount);
  }
}
