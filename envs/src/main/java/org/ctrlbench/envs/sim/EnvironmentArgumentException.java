package org.ctrlbench.envs.sim;

import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.numerics.Internal;

/// Signals an invalid argument to an [Environment] or an [Episode]. It is a defect of the calling
/// method rather than of the user's input, so it fails that method's run and no other.
public final class EnvironmentArgumentException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  private final ErrorDetail detail;

  private EnvironmentArgumentException(ErrorDetail detail) {
    super(detail.message());
    this.detail = detail;
  }

  /// Creates the exception from `code` and one value for each of its fields.
  @Internal
  public static EnvironmentArgumentException of(EnvironmentError code, Object... values) {
    return new EnvironmentArgumentException(ErrorDetail.of(code, values));
  }

  public ErrorDetail getDetail() {
    return detail;
  }

  /// Rejects a duration that is not positive and finite.
  @Internal
  public static void checkDuration(double seconds) {
    if (!(seconds > 0 && Double.isFinite(seconds))) {
      throw new EnvironmentArgumentException(
          ErrorDetail.of(EnvironmentError.INVALID_DURATION, seconds));
    }
  }

  /// Rejects an initial `state` whose length is not `expectedLength`.
  @Internal
  public static void checkStateLength(double[] state, int expectedLength) {
    if (state.length != expectedLength) {
      throw new EnvironmentArgumentException(
          ErrorDetail.of(EnvironmentError.WRONG_STATE_LENGTH, state.length, expectedLength));
    }
  }
}
