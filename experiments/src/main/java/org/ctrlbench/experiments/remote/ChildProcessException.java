package org.ctrlbench.experiments.remote;

import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.envs.ErrorDetail;

/// Signals that a [ChildProcess] did not start, timed out, exited or violated its protocol.
public final class ChildProcessException extends Exception {
  private static final long serialVersionUID = 1L;

  private final ErrorDetail detail;

  ChildProcessException(ErrorCode code, Object... values) {
    this.detail = ErrorDetail.of(code, values);
  }

  /// Returns the error code and its fields.
  public ErrorDetail getDetail() {
    return detail;
  }

  @Override
  public String getMessage() {
    return detail.message();
  }
}
