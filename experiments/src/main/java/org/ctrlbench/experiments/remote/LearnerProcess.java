package org.ctrlbench.experiments.remote;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.experiments.protocol.FrameChannel;
import org.ctrlbench.experiments.protocol.FrameChannel.Request;
import org.ctrlbench.experiments.protocol.RequestHandler;
import org.ctrlbench.experiments.protocol.ResponseCode;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;
import org.jspecify.annotations.Nullable;

/// A running learner. Its frames are read and written on the calling thread, since a handoff would
/// take longer than a step. A watchdog thread ends a blocked call by killing the process.
///
/// Every method throws [LearningFailure] after a timeout, and [CancellationException] if the thread
/// that created the instance is interrupted.
final class LearnerProcess implements AutoCloseable {
  private static final Duration WATCHDOG_PERIOD = Duration.ofMillis(50);

  private final ExternalLearner learner;
  private final ChildProcess process;
  private final FrameChannel channel;
  private final Thread owner = Thread.currentThread();
  private final Thread watchdog;

  /// The time of the last frame in either direction.
  private volatile long activityNanos = System.nanoTime();

  /// Whether the owner is waiting for the learner, and is not scoring.
  private volatile boolean isWaiting;

  private volatile @Nullable ErrorDetail timeoutError;

  /// @param threadCount the default size of the learner's numerical thread pools
  LearnerProcess(ExternalLearner learner, int threadCount, Optional<Duration> timeLimit) {
    this.learner = learner;
    var variables = new HashMap<>(Map.of("CTRL_LEARNER", learner.name()));
    if (System.getenv("OMP_NUM_THREADS") == null) {
      variables.put("OMP_NUM_THREADS", Integer.toString(threadCount));
    }
    List<String> arguments = ShellCommand.createArguments(learner.command());
    try {
      process = ChildProcess.startProcess(arguments, variables, ChildProcess.StderrMode.FORWARD);
    } catch (ChildProcessException e) {
      throw new LearningFailure(Status.FAILED, e.getDetail());
    }
    channel = process.openFrameChannel();
    watchdog = Thread.ofPlatform().daemon().start(() -> enforceLimits(timeLimit));
  }

  /// Returns empty if the learner has closed its pipe.
  Optional<Request> readRequest() {
    setWaiting(true);
    try {
      return Optional.of(channel.readRequest());
    } catch (BadInputException e) {
      throw new LearningFailure(Status.FAILED, e.getDetail());
    } catch (IOException _) {
      return Optional.empty();
    } finally {
      setWaiting(false);
    }
  }

  void respondToRequest(Request request, RequestHandler handler) {
    setWaiting(true);
    try {
      handler.respondToRequest(request, channel);
    } catch (IOException _) {
      throw createExitFailure();
    }
  }

  void writeResponse(ResponseCode code, byte[] payload) {
    setWaiting(true);
    try {
      channel.writeResponse(code, payload);
    } catch (IOException _) {
      throw createExitFailure();
    }
  }

  /// Waits for the exit of a learner whose trial has ended; a timeout then is no failure.
  void awaitExit() {
    while (readRequest().isPresent()) {
      writeResponse(
          ResponseCode.INTERNAL_ERROR, "The trial has ended.".getBytes(StandardCharsets.UTF_8));
    }
    waitForExitStatus();
  }

  /// Waits for the exit of a learner that has closed its pipe.
  void requireSuccessfulExit() {
    if (waitForExitStatus() != 0 || timeoutError != null) {
      throw createExitFailure();
    }
  }

  /// Describes why the learner has closed its pipe.
  LearningFailure createExitFailure() {
    int exitStatus = waitForExitStatus();
    ErrorDetail timeout = timeoutError;
    return new LearningFailure(
        Status.FAILED,
        process.appendStderrTail(
            timeout != null ? timeout : ErrorDetail.of(RemoteError.LEARNER_EXITED, exitStatus)));
  }

  @Override
  public void close() {
    watchdog.interrupt();
    process.killProcess();
  }

  private int waitForExitStatus() {
    setWaiting(true);
    int exitStatus = process.awaitExitStatus();
    if (owner.isInterrupted()) {
      throw new CancellationException("Interrupted while waiting for a learner.");
    }
    return exitStatus;
  }

  private void setWaiting(boolean value) {
    activityNanos = System.nanoTime();
    isWaiting = value;
  }

  private void enforceLimits(Optional<Duration> timeLimit) {
    long startNanos = System.nanoTime();
    try {
      while (timeoutError == null && !owner.isInterrupted()) {
        Thread.sleep(WATCHDOG_PERIOD);
        if (timeLimit.isPresent() && System.nanoTime() - startNanos > timeLimit.get().toNanos()) {
          timeoutError =
              ErrorDetail.of(RemoteError.LEARNER_TIME_LIMIT, timeLimit.get().toMillis() / 1e3);
        } else if (isWaiting && System.nanoTime() - activityNanos > learner.timeout().toNanos()) {
          timeoutError =
              ErrorDetail.of(
                  RemoteError.LEARNER_TIMEOUT,
                  learner.timeout().toMillis() / 1e3,
                  learner.timeoutName());
        }
      }
      process.killProcess();
    } catch (InterruptedException _) {
      // The owner has closed the process.
    }
  }
}
