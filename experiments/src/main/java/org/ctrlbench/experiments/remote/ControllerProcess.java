package org.ctrlbench.experiments.remote;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;
import org.jspecify.annotations.Nullable;

/// A running controller program that follows [LineProtocol]. It is thread-safe, and handles one
/// batch at a time.
final class ControllerProcess implements AutoCloseable {
  private static final String TIMEOUT_ADVICE =
      " The program must read the complete batch and then flush its output. If it is only slow,"
          + " increase ";

  private final ChildProcess process;
  private final Duration timeout;
  private final String timeoutName;
  private final int inputCount;
  private @Nullable LearningFailure failure;

  /// Starts `command` in a shell.
  ///
  /// @param timeout the limit for one batch; the first batch includes the program's start-up
  /// @param timeoutName how error messages refer to `timeout`
  ControllerProcess(String command, Duration timeout, String timeoutName, int inputCount) {
    this.timeout = timeout;
    this.timeoutName = timeoutName;
    this.inputCount = inputCount;
    try {
      this.process =
          ChildProcess.startProcess(
              ShellCommand.createArguments(command), Map.of(), ChildProcess.StderrMode.CAPTURE);
    } catch (ChildProcessException e) {
      throw new LearningFailure(Status.FAILED, e.getDetail());
    }
  }

  /// Returns the program's physical input for each of `requestRows`.
  ///
  /// @param integerCount the number of leading entries of a row that are integers
  /// @throws LearningFailure in this and every later call, if the program times out, exits or
  ///   violates the protocol
  synchronized List<double[]> requestInputs(List<double[]> requestRows, int integerCount) {
    if (failure != null) {
      throw failure;
    }
    if (requestRows.isEmpty()) {
      return List.of();
    }
    try {
      return process.exchangeMessages(
          LineProtocol.formatRequest(requestRows, integerCount),
          timeout,
          lines -> LineProtocol.readResponse(lines, requestRows, inputCount));
    } catch (ChildProcessException e) {
      throw abortWithError(e.getDetail());
    }
  }

  /// Kills the program, and returns a failure with `error` and the tail of its standard error.
  synchronized LearningFailure abortWithError(ErrorDetail error) {
    process.killProcess();
    String message =
        error.message()
            + (error.code() == RemoteError.TIMEOUT ? TIMEOUT_ADVICE + timeoutName + "." : "");
    failure =
        new LearningFailure(
            Status.FAILED,
            process.appendStderrTail(new ErrorDetail(error.code(), error.fields(), message)));
    return failure;
  }

  @Override
  public void close() {
    process.close();
  }
}
