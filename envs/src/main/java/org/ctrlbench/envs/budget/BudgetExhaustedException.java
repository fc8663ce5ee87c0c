package org.ctrlbench.envs.budget;

import org.ctrlbench.envs.ErrorDetail;

/// Signals a request for more of the plant than the [Budget] has left. The request returns no data.
/// A learner may catch this and make a smaller request; otherwise the last policy that it published
/// is scored.
public final class BudgetExhaustedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ErrorDetail detail;

  BudgetExhaustedException(String key, double requested, double remaining) {
    this(ErrorDetail.of(BudgetError.BUDGET_EXHAUSTED, key, requested, remaining));
  }

  private BudgetExhaustedException(ErrorDetail detail) {
    super(detail.message());
    this.detail = detail;
  }

  /// Returns [BudgetError#BUDGET_EXHAUSTED] with the fields `key`, `requested` and `remaining`.
  public ErrorDetail getDetail() {
    return detail;
  }
}
