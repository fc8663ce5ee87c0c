package org.ctrlbench.experiments.study;

import org.ctrlbench.envs.ErrorCode;

/// The errors of a study file.
public enum StudyError implements ErrorCode {
  EMPTY_SECTION("the study has no {key}. For example: {example}"),
  MISSING_KEY("the key '{key}' is missing."),
  DUPLICATE_TASK("the study already has a task named '{name}'."),
  DUPLICATE_LABEL(
      "two methods have the label '{label}'. Give each a unique label with label = \"...\"."),
  TOO_MANY_TRIALS("the study has more than the limit of {maxCount} trials."),
  INVALID_PLANT_COUNT("a task must have from 1 to {maxCount} actual plants."),
  INVALID_SEED_COUNT("there must be from 1 to {maxCount} seeds, but there are {count:10}."),
  NOT_AN_INTEGER("expected an integer, but got {value:10}."),
  SWEEP_NOT_A_LIST("'{key}' needs a non-empty list of values to sweep."),
  INVALID_INITIAL_STATES("expected \"starts\", \"random\" or a non-empty list of states."),
  TRAINING_BOX_MISSING("from = \"random\" requires a training_box for the task {task}."),
  PARAMETER_ALREADY_SET(
      "the study sets its own values of '{parameter}' on {task}. Change them in the study file."),
  INVALID_RANGE(
      "the range of '{key}' must be [low, high], a table with low and high, or a table with a non-empty list of values."),
  INVALID_RANGE_BOUNDS(
      "the range of '{key}' needs finite bounds with low < high, and low > 0 if it is logarithmic, but is from {low} to {high}."),
  SWEPT_AND_TUNED("'{key}' is swept, so it cannot be tuned."),
  TUNING_WITH_MODEL("a method with 'model' is not trained, so it cannot be tuned."),
  LEARNER_MISSING("the external learner '{name}' must be given on the command line."),
  EMPTY_TEST("a test needs 'actual', 'scenario' or both."),
  INVALID_BUDGET_COUNT("there must be from 1 to {maxCount} budgets, but there are {count:10}."),
  SCENARIO_KEY_ALREADY_SET(
      "the study sets its own scenario key '{key}' on {task}. Change it in the study file."),
  CURVE_LENGTH_MISMATCH(
      "a quoted curve has {iterationCount:iteration} and {costCount:cost}, but needs one cost for each iteration."),
  COST_MAP_NEEDS_TWO_STATES("a map requires a task with at least 2 states."),
  AMBIGUOUS_STEP("a step must have exactly one of 'from' and 'command'."),
  COMMAND_WITHOUT_INTEGRATOR("a command requires an integrator on '{output}'. Use 'from' instead."),
  ZERO_STEP("the step does not change '{output}'."),
  TOO_MANY_CELLS("the row has {cellCount:cell}, but the table has {columnCount:column}."),
  INCOMPLETE_QUERY("a query cell needs a label and a value."),
  UNKNOWN_CONDITION("no trial of the study has the {key} '{value}'."),
  UNKNOWN_PLANT("the study has no actual plant {actual}.");

  private final String template;

  StudyError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
