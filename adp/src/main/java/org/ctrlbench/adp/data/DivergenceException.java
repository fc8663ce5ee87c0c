package org.ctrlbench.adp.data;

import org.ctrlbench.envs.ErrorDetail;
import org.jspecify.annotations.Nullable;

/// Signals that the plant or the weights diverged during learning.
public final class DivergenceException extends RuntimeException {
  private static final long serialVersionUID = 2L;

  private final ErrorDetail detail;
  private final @Nullable Double time;

  /// Creates the exception.
  ///
  /// @param time in the plant's seconds or in a flow's artificial time; null if neither applies
  public DivergenceException(@Nullable Double time, ErrorDetail detail) {
    super(detail.message(), null, false, false);
    this.detail = detail;
    this.time = time;
  }

  public ErrorDetail getDetail() {
    return detail;
  }

  public @Nullable Double getTime() {
    return time;
  }
}
