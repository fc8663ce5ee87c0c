package org.ctrlbench.fvi.backend.opencl;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.ctrlbench.fvi.backend.opencl.driver.DeviceException;
import org.ctrlbench.fvi.backend.opencl.driver.DeviceQueue;
import org.jspecify.annotations.Nullable;

/// Combines the fits of concurrent sessions with one network shape. One fit is too small to occupy
/// a GPU, so a batch of them takes much less than the sum of their times. Thread-safe.
///
/// A job waits while other sessions compute their targets, because their fits are about to arrive.
/// The thread of the oldest job then runs every waiting job that has the same schedule.
final class FitScheduler {
  private static final long POLL_NANOS = 5_000_000;

  /// The bound on the wait for other sessions, which need not fit their targets at all.
  private static final long MAX_DELAY_NANOS = 2_000_000_000L;

  private final Supplier<BatchTrainer> trainerFactory;
  private final Set<OpenClSession> expectedSessions = new HashSet<>();
  private final List<Request> waitingRequests = new ArrayList<>();
  private int sessionCount;
  private boolean isBusy;

  /// Used by the thread that has set `isBusy`; null while no session is open.
  private @Nullable BatchTrainer trainer;

  /// The mutable fields are guarded by the scheduler.
  private static final class Request {
    final FitJob job;
    final Thread thread = Thread.currentThread();
    final long startNanos = System.nanoTime();
    boolean isDone;
    double meanLoss;
    @Nullable DeviceException failure;

    Request(FitJob job) {
      this.job = job;
    }
  }

  FitScheduler(Supplier<BatchTrainer> trainerFactory) {
    this.trainerFactory = trainerFactory;
  }

  synchronized void addSession() {
    sessionCount++;
  }

  synchronized void removeSession(OpenClSession session) {
    expectedSessions.remove(session);
    if (--sessionCount == 0 && trainer != null) {
      trainer.close();
      trainer = null;
    }
  }

  /// Delays other fits until `session` has submitted its own.
  synchronized void expectFit(OpenClSession session) {
    expectedSessions.add(session);
  }

  /// Runs `job`, on this thread or on that of another job, and returns its mean loss.
  double runJob(OpenClSession session, FitJob job) {
    var request = new Request(job);
    synchronized (this) {
      expectedSessions.remove(session);
      waitingRequests.add(request);
      LockSupport.unpark(waitingRequests.getFirst().thread);
    }
    while (true) {
      List<Request> batch;
      synchronized (this) {
        if (request.failure != null) {
          throw new DeviceException(String.valueOf(request.failure.getMessage()));
        }
        if (request.isDone) {
          return request.meanLoss;
        }
        batch = claimBatch(request);
      }
      if (batch.isEmpty()) {
        LockSupport.parkNanos(POLL_NANOS);
      } else {
        runBatch(batch);
      }
    }
  }

  /// Returns the batch that the thread of `request` must run now, or an empty list. A request in a
  /// running batch cannot be cancelled, because that batch uses its session's buffers.
  private List<Request> claimBatch(Request request) {
    int index = waitingRequests.indexOf(request);
    if (index < 0) {
      return List.of();
    }
    try {
      DeviceQueue.checkCancellation();
      boolean isDue =
          expectedSessions.isEmpty() || System.nanoTime() - request.startNanos > MAX_DELAY_NANOS;
      if (isBusy || index > 0 || !isDue) {
        return List.of();
      }
      if (trainer == null) {
        trainer = trainerFactory.get();
      }
    } catch (CancellationException | DeviceException e) {
      waitingRequests.remove(index);
      throw e;
    }
    List<Request> batch =
        waitingRequests.stream()
            .filter(other -> other.job.hasSameSchedule(request.job))
            .limit(trainer.computeCapacity(request.job))
            .toList();
    waitingRequests.removeAll(batch);
    isBusy = true;
    return batch;
  }

  /// If this thread is cancelled, the other jobs of the batch wait again.
  private void runBatch(List<Request> batch) {
    double[] meanLosses = null;
    DeviceException failure = null;
    try {
      meanLosses =
          Objects.requireNonNull(trainer)
              .runJobs(batch.stream().map(request -> request.job).toList());
    } catch (DeviceException e) {
      failure = e;
    } finally {
      finishBatch(batch, meanLosses, failure);
    }
  }

  private synchronized void finishBatch(
      List<Request> batch, double @Nullable [] meanLosses, @Nullable DeviceException failure) {
    isBusy = false;
    if (meanLosses == null && failure == null) {
      waitingRequests.addAll(0, batch.subList(1, batch.size()));
    }
    for (int i = 0; i < batch.size(); i++) {
      Request request = batch.get(i);
      request.failure = failure;
      if (meanLosses != null) {
        request.isDone = true;
        request.meanLoss = meanLosses[i];
      }
      LockSupport.unpark(request.thread);
    }
    waitingRequests.forEach(request -> LockSupport.unpark(request.thread));
  }
}
