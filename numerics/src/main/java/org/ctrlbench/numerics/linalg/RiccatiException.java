package org.ctrlbench.numerics.linalg;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Signals that a Riccati equation has no stabilizing solution, or none in double precision.
public final class RiccatiException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /// Why the equation was not solved.
  public enum Reason {
    /// R is not positive definite.
    INDEFINITE_INPUT_WEIGHT,
    /// (A, B) has an uncontrollable mode that does not decay.
    NOT_STABILIZABLE,
    /// (A, Q) has an unobservable mode that does not decay.
    NOT_DETECTABLE,
    /// The entries overflow, or the iteration does not reach a small residual.
    ILL_CONDITIONED
  }

  private final Reason reason;
  private final @Nullable SystemMode mode;

  RiccatiException(Reason reason, @Nullable SystemMode mode) {
    super(mode == null ? reason.name() : reason + ": " + mode);
    this.reason = reason;
    this.mode = mode;
  }

  /// Returns why the equation was not solved.
  public Reason getReason() {
    return reason;
  }

  /// Returns the offending mode for [Reason#NOT_STABILIZABLE] and [Reason#NOT_DETECTABLE].
  public Optional<SystemMode> getMode() {
    return Optional.ofNullable(mode);
  }
}
