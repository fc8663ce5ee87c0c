package org.ctrlbench.experiments.cli.options;

import org.ctrlbench.envs.ErrorCode;

/// Errors in the values of the shared options.

public enum OptionError implements ErrorCode {
  INVALID_ASSIGNMENT("{option} {assignment:short}: expected name=value."),
  DUPLICATE_PARAMETER("--actual sets the parameter '{parameter}' twice."),
  BUDGET_LIST(
      "--budget gives {count} budgets, but this command trains once. Use ctrl compare for a list."),
  TOO_MANY_TESTS("--test-actual and --test-scenario give more than {maxCount} test plants."),
  INVALID_NUMBER("{option} {argument:short}: '{text:short}' is not a finite number."),
  METHOD_NOT_SELECTED("--set: {method} is not among the selected methods."),
  LOG_SETTING_WITHOUT_DATA("--set {assignment:short} is a log setting, so it requires --data."),
  NOT_A_LOG_SETTING("--set {assignment:short}: this command has only the settings log.KEY."),
  COLUMN_NAME_MISSING(
      "--set {assignment:short}: expected log.columns.NAME=HEADER, once for each state or input."),
  INVALID_LEARNER(
      "--learner '{argument:short}': expected NAME=COMMAND, as in \"mine=python3 mine.py\". A name has"
          + " up to 60 letters, digits and the characters _ . + -"),
  LEARNER_NAME_IN_USE("--learner: the name '{name}' belongs to a method or to another learner."),
  STATEFUL_WITHOUT_PROGRAM("--stateful applies to --program, which is not given."),
  INVALID_CONTROLLER_NAME(
      "the controller name '{name}' is blank, or is that of a method or another controller. In a"
          + " controller file, set name = \"...\".");

  private final String template;

  OptionError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
