package org.ctrlbench.models.run;

import org.ctrlbench.envs.ErrorCode;

/// Errors in a training request, and failures that the trainer itself reports.

public enum RunError implements ErrorCode {
  NO_PUBLISHED_SETTINGS(
      "There are no published settings for {method} on {task}: the task has no "
          + "[paper.{method}] table. Use the default preset."),
  METHOD_CRASHED("{method} crashed: {exception}"),
  NO_POLICY_WITHIN_BUDGET("{cause} The method had learned no policy by then. Raise the budget."),
  ACTUAL_PLANT_REQUIRED(
      "these settings of {method} read the actual plant's equations, so they require a "
          + "simulated plant."),
  LOG_WITH_SIMULATED_PLANT(
      "a log determines the plant and its initial state, so a request to learn from logs "
          + "cannot set actual parameters, an initial state, or a scenario key other than sample_time and measured."),
  LOG_NOT_SUPPORTED("{method} cannot learn from a log: {reason}"),
  MALFORMED_ASSIGNMENT("the setting '{assignment:short}' must be written key=value."),
  WRONG_SETTING_TYPE("the setting {key} must be {expected}, but is {actual:short}.");

  private final String template;

  RunError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
