package org.ctrlbench.envs.design;

import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.numerics.Internal;

/// Signals that a method evaluated a term of the model that its declared knowledge excludes.
@Internal
public final class ModelAccessException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  private final ErrorDetail detail;

  ModelAccessException(ErrorDetail detail) {
    super(detail.message());
    this.detail = detail;
  }

  public ErrorDetail getDetail() {
    return detail;
  }
}
