package org.ctrlbench.experiments.protocol;

/// The kinds of response. A constant's ordinal is its code in a frame.
public enum ResponseCode {
  OK,
  /// A submitted policy is being scored; the client must send [RequestCode#RETURN_ACTIONS].
  COMPUTE_ACTIONS,
  BAD_INPUT,
  BUDGET_EXHAUSTED,
  INTERNAL_ERROR
}
