package org.ctrlbench.models.planning;

import org.ctrlbench.envs.ErrorCode;

/// Error codes of the `-id` methods.
public enum PlanningError implements ErrorCode {
  BUDGET_BELOW_ONE_STEP(
      "The budget ({budget}) does not cover one step of {periodSeconds} s, so the plant cannot be"
          + " identified."),
  IDENTIFIED_MODEL_UNUSABLE("No controller can be planned on the identified model: {cause}");

  private final String template;

  PlanningError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
