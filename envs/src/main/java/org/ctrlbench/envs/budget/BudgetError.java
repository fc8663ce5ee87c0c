package org.ctrlbench.envs.budget;

import org.ctrlbench.envs.ErrorCode;

/// Error codes of budgets.
public enum BudgetError implements ErrorCode {
  INVALID_BUDGET("the budget of {key} must be finite and at least 0, not {value}."),
  FRACTIONAL_BUDGET("the budget of {key} must be a whole number, not {value:9}."),
  BUDGET_EXHAUSTED(
      "the budget of {key} is exhausted: {requested:7} requested, {remaining:7} left.");

  private final String template;

  BudgetError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
