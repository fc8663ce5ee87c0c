package org.ctrlbench.models.method;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/// The final status of a run.
public enum Status {
  /// The policy passed the stability check on the actual plant.
  OK,
  /// The loop is stable and comes to rest, but too far from the trim. The policy can be saved and
  /// scored.
  OFFSET,
  /// A policy was learned, and can be saved and scored, but failed the stability check.
  UNSTABLE,
  /// The plant state or the weights diverged during learning.
  DIVERGED,
  /// The data do not determine the weights.
  INSUFFICIENT_DATA,
  /// The method has no variant or no published settings for this task.
  NOT_APPLICABLE,
  /// A crash, a timeout, a missing library or a limit of the ODE solver.
  FAILED;

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
