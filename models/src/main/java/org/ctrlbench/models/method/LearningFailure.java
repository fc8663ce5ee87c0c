package org.ctrlbench.models.method;

import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.envs.ErrorDetail;
import org.jspecify.annotations.Nullable;

/// Signals that valid input produced no controller. The trainer turns it into a run record with its
/// status and message. The message gives the cause, the values and the remedy; programs read the
/// same facts from [#getCode] and [#getField].
public final class LearningFailure extends RuntimeException {
  private static final long serialVersionUID = 2L;

  private final Status status;
  private final ErrorDetail detail;
  private final int iterationCount;
  private final transient @Nullable Record diagnostics;

  /// Creates a failure with the code [CommonError#UNSPECIFIED], for plug-ins that declare no codes.
  public LearningFailure(Status status, String message) {
    this(status, message, 0, null);
  }

  /// Creates a failure with the code [CommonError#UNSPECIFIED] after `iterationCount` iterations.
  public LearningFailure(
      Status status, String message, int iterationCount, @Nullable Record diagnostics) {
    this(status, ErrorDetail.of(CommonError.UNSPECIFIED, message), iterationCount, diagnostics);
  }

  /// Creates a failure from `code` and one value for each of its fields. The first value that is a
  /// `Throwable` becomes the cause.
  public LearningFailure(Status status, ErrorCode code, @Nullable Object... values) {
    this(status, ErrorDetail.of(code, values));
    for (Object value : values) {
      if (value instanceof Throwable cause) {
        initCause(cause);
        break;
      }
    }
  }

  /// Creates a failure before the first iteration.
  public LearningFailure(Status status, ErrorDetail detail) {
    this(status, detail, 0, null);
  }

  /// Creates a failure after `iterationCount` iterations.
  ///
  /// @param diagnostics the diagnostics of those iterations, for the run record
  public LearningFailure(
      Status status, ErrorDetail detail, int iterationCount, @Nullable Record diagnostics) {
    super(detail.message());
    this.status = status;
    this.detail = detail;
    this.iterationCount = iterationCount;
    this.diagnostics = diagnostics;
  }

  /// Returns the status of the failed run.
  public Status getStatus() {
    return status;
  }

  /// Returns the code, the fields and the message.
  public ErrorDetail getDetail() {
    return detail;
  }

  /// Returns the error code.
  public ErrorCode getCode() {
    return detail.code();
  }

  /// Returns the value of the field `name`; see [ErrorDetail#getField].
  public Object getField(String name) {
    return detail.getField(name);
  }

  /// Returns the number of iterations that completed.
  public int getIterationCount() {
    return iterationCount;
  }

  /// Returns the diagnostics of the completed iterations, or null if there are none.
  public @Nullable Record getDiagnostics() {
    return diagnostics;
  }
}
