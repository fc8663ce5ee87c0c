package org.ctrlbench.numerics.concurrent;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Runs indexed jobs on a bounded number of platform threads, one of which is the calling thread.
///
/// - **Completion.** A call returns or throws only after all its started jobs have finished.
/// - **Failure.** After a job throws, no further job starts. The first exception is rethrown, with
///   any later ones suppressed.
/// - **Cancellation.** If the calling thread is interrupted, no further job starts, here or in
///   calls nested in its jobs, and the call throws [CancellationException]. The interrupt status
///   stays set.
/// - **Overhead.** With one thread or one job there is no handoff, so a call can be as fine-grained
///   as one optimizer step.
public final class ParallelExecutor {
  /// The cancellation token of the outermost call, while one of its workers runs.
  private static final ScopedValue<CancellationToken> CURRENT_TOKEN = ScopedValue.newInstance();

  // The pool is unbounded because a job may make a nested call and wait for it.
  private static final ExecutorService POOL =
      Executors.newCachedThreadPool(
          Thread.ofPlatform().name("ctrlbench-worker-", 1).daemon().factory());

  private final int jobCount;
  private final Supplier<IntConsumer> workerFactory;
  private final CancellationToken token =
      CURRENT_TOKEN.isBound() ? CURRENT_TOKEN.get() : new CancellationToken();
  private final AtomicInteger nextIndex = new AtomicInteger();
  private final AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();

  /// Reports an interruption of the thread that created it.
  private static final class CancellationToken {
    private final Thread owner = Thread.currentThread();

    /// Set before the owner blocks in `join`, which clears its interrupt status until it returns.
    private volatile boolean cancelled;

    boolean isCancelled() {
      return owner.isInterrupted() || cancelled;
    }
  }

  private ParallelExecutor(int jobCount, Supplier<IntConsumer> workerFactory) {
    this.jobCount = jobCount;
    this.workerFactory = workerFactory;
  }

  /// Returns `job(0)` to `job(jobCount − 1)`, in index order.
  public static <T> List<T> mapIndices(int threadCount, int jobCount, IntFunction<T> job) {
    var results = new AtomicReferenceArray<T>(jobCount);
    runJobs(threadCount, jobCount, () -> index -> results.set(index, job.apply(index)));
    return IntStream.range(0, jobCount).mapToObj(results::get).toList();
  }

  /// Runs the jobs 0 to `jobCount − 1`. Each thread obtains one worker from `workerFactory` and
  /// passes it the indices of its jobs, so a worker can own working memory.
  public static void runJobs(int threadCount, int jobCount, Supplier<IntConsumer> workerFactory) {
    if (jobCount > 0) {
      new ParallelExecutor(jobCount, workerFactory).runWorkers(Math.min(threadCount, jobCount));
    }
  }

  private void runWorkers(int workerCount) {
    Runnable scopedWorker = () -> ScopedValue.where(CURRENT_TOKEN, token).run(this::runWorker);
    var poolWorkers = new ArrayList<CompletableFuture<Void>>();
    try {
      for (int i = 1; i < workerCount; i++) {
        poolWorkers.add(CompletableFuture.runAsync(scopedWorker, POOL));
      }
    } catch (OutOfMemoryError e) {
      // The operating system refused another thread; the started workers must still be joined.
      recordFailure(e);
    }
    scopedWorker.run();
    poolWorkers.forEach(this::awaitWorker);
    switch (firstFailure.get()) {
      case null -> {}
      case RuntimeException e -> throw e;
      case Error e -> throw e;
      case Throwable e -> throw new CompletionException(e);
    }
  }

  /// Waits until `worker` has finished, even if the calling thread is interrupted.
  private void awaitWorker(CompletableFuture<Void> worker) {
    Thread caller = Thread.currentThread();
    CompletableFuture<Void> notification = worker.thenRun(() -> LockSupport.unpark(caller));
    // Unlike join, park leaves the interrupt status visible to the other workers.
    while (!worker.isDone() && !caller.isInterrupted()) {
      LockSupport.park(this);
    }
    if (caller.isInterrupted()) {
      token.cancelled = true;
    }
    notification.join();
  }

  private void runWorker() {
    try {
      IntConsumer worker = workerFactory.get();
      for (int index = nextIndex.getAndIncrement();
          index < jobCount;
          index = nextIndex.getAndIncrement()) {
        if (token.isCancelled()) {
          throw new CancellationException(
              "Thread %s was interrupted.".formatted(token.owner.getName()));
        }
        worker.accept(index);
      }
    } catch (Throwable e) {
      recordFailure(e);
    }
  }

  @SuppressWarnings("ReferenceEquality") // An exception cannot suppress itself.
  private void recordFailure(Throwable failure) {
    nextIndex.set(jobCount);
    Throwable earlierFailure = firstFailure.compareAndExchange(null, failure);
    if (earlierFailure != null && earlierFailure != failure) {
      earlierFailure.addSuppressed(failure);
    }
  }
}
