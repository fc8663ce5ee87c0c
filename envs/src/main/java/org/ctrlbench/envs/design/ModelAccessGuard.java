package org.ctrlbench.envs.design;

import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.numerics.Internal;

/// Restricts and counts the use of a model and of every model derived from it. Thread-safe.
@Internal
public final class ModelAccessGuard {
  final ModelUsageCounter counter = new ModelUsageCounter();

  private volatile boolean driftAllowed = true;
  private volatile boolean inputGainAllowed = true;

  /// Resets the counts and sets which terms of dx/dt = f(x) + g(x) u may be read from now on.
  public void restrictAccess(boolean driftAllowed, boolean inputGainAllowed) {
    this.driftAllowed = driftAllowed;
    this.inputGainAllowed = inputGainAllowed;
    counter.resetCounts();
  }

  /// Returns the counts since the last [#restrictAccess].
  public ModelUsage getUsage() {
    return counter.getUsage();
  }

  void requireDriftAccess() {
    if (!driftAllowed) {
      throw new ModelAccessException(ErrorDetail.of(DesignError.UNDECLARED_MODEL_ACCESS, "f"));
    }
  }

  void requireInputGainAccess() {
    if (!inputGainAllowed) {
      throw new ModelAccessException(ErrorDetail.of(DesignError.UNDECLARED_MODEL_ACCESS, "g"));
    }
  }
}
