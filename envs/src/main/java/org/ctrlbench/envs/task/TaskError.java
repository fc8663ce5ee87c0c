package org.ctrlbench.envs.task;

import org.ctrlbench.envs.ErrorCode;

/// Errors in a task file, or in values that must match a task.
public enum TaskError implements ErrorCode {

  // Using a task
  UNKNOWN_TASK("unknown task '{name:short}'. {hint} Or give the path of a task file."),
  MODEL_FILE_AS_TASK(
      "this is a model file, not a task file. To score the model, run: ctrl eval {file}. To use its task, extract it first: unzip {file} task.toml"),
  WRONG_STATE_LENGTH(
      "the initial state {state} has {actual:value}, but {task} has {expected:state}: {stateNames}."),
  STATE_NOT_FINITE("the initial state {state} is not finite."),
  ACTUAL_PLANT_WITHOUT_TRIM("{plant} has no usable trim near the nominal one: {cause}"),
  PARAMETER_NOT_IN_DYNAMICS(
      "the actual plant cannot differ in '{name}', which is not in its dynamics. Limits, ranges and the cost always use the nominal values."),

  // Declarations
  EMPTY_SECTION("the section is empty."),
  TOO_MANY_SYMBOLS("a task may have at most {maxCount} {kind}s."),
  INVALID_NAME(
      "'{name:short}' is not a valid name: use letters, digits and _, and do not start with a digit."),
  DUPLICATE_NAME("'{name}' is already the name of a declared {kind}."),
  STATE_NOT_TABLE("write the state as {name} = { range = [-1, 1] }."),
  ANGLE_NOT_IN_RADIANS(
      "a wrapped angle must be in radians, with a half-range of at most 4 pi. For gains in degrees, scale it under [design.states]."),
  PARAMETER_NOT_CONSTANT(
      "a parameter must be a constant. Put an expression that depends on other names under [terms]."),
  PARAMETER_OUTSIDE_RANGE("the value {value:6} lies outside the range [{low:6}, {high:6}]."),
  CYCLIC_TERMS("the terms form a cycle: {cycle}."),

  // Values
  FORBIDDEN_DEPENDENCY("this value cannot depend on the {kind} '{name}'."),
  EXPANSION_TOO_DEEP(
      "with its terms expanded, the expression is nested more than {maxDepth} operations deep."),
  VALUE_NOT_FINITE("the value must be finite, but is {value}."),
  VALUE_NOT_POSITIVE("the value must be positive, but is {value}."),
  WRONG_BOUND_COUNT("expected [low, high], found {actual:value}."),
  BOUNDS_NOT_ORDERED("expected [low, high] with low < high, found [{low:6}, {high:6}]."),
  RANGE_WIDTH_UNSUPPORTED("the half-width must lie between {min} and {max}, but is {halfWidth}."),
  WRONG_ROW_COUNT(
      "expected a {rowCount} x {columnCount} matrix as a list of rows, found {actual:row}."),
  WRONG_ROW_LENGTH(
      "expected a {rowCount} x {columnCount} matrix as a list of rows, found {actual:value} in row {row}."),

  // Dynamics and equilibrium
  MISSING_EQUATION(
      "the equation for the state '{state}' is missing. Add {state} = \"...\" with its time derivative."),
  NOT_AFFINE(
      "the input {inputs} enters non-affinely in `{subexpression:short}`. The plant must have the form f(x) + g(x) u: make the input a state and control its derivative, or, to saturate it, give it a limit under [inputs]."),
  NOT_DIFFERENTIABLE(
      "the derivative of d({state})/dt with respect to '{variable}' is not finite at the equilibrium, so the plant has no linearization there. Smooth the term, or choose another equilibrium."),
  ORIGIN_NOT_EQUILIBRIUM(
      "{cause} Give the operating point under [equilibrium]; omitted inputs are solved for."),
  INVALID_EQUILIBRIUM(
      "{cause} Correct the values, or write name = { guess = value } to solve for one."),
  TRIM_OUTSIDE_RANGE("the range [{low:6}, {high:6}] must contain the equilibrium, {trimValue:6}."),

  // Design coordinates
  WRONG_DESIGN_SIZE(
      "expected at least 1 design state and exactly {expectedInputCount:design input}, found {stateCount} and {inputCount}."),
  COORDINATE_NOT_LINEAR(
      "a design coordinate must be a weighted sum with no constant term, in which each name stands for its deviation from the trim."),
  COORDINATE_DEPENDENT("'{name}' is 0 or a linear combination of the preceding coordinates."),
  ANGLE_MIXED("a wrapped angle cannot be combined with other states, as in '{coordinate}'."),
  EMPTY_LOOP("the list is empty."),
  ALREADY_IN_LOOP("'{name}' is already in a loop."),
  NOT_IN_LOOP("every design state and input must be in a loop, but no loop has {names}."),

  // Cost
  WRONG_WEIGHT_COUNT(
      "expected {expected:weight} ({names}) or a {expected} x {expected} matrix, found {actual}."),
  LOG_COS_ASYMMETRIC_LIMIT(
      "the log-cos cost needs a limit on '{input}' that is symmetric about its trim."),
  LOG_COS_NOT_DIAGONAL("the log-cos cost needs a diagonal R."),
  LOG_COS_WITH_CROSS_TERM("a cross weight N needs the quadratic input cost, not log-cos."),
  COST_OF_HIDDEN_STATE("the cost depends on {state}, which is not fed back."),
  COST_NEGATIVE("the cost must be finite and non-negative, but is {value} at x = {x}."),
  COST_NOT_MINIMAL_AT_TRIM(
      "the cost and its gradient must be 0 at the equilibrium {x}, but are {value} and {gradient}. Write the cost in deviations from the equilibrium, such as (x - 2)^2."),

  // Constraints
  CONSTRAINT_NOT_EXPRESSION(
      "a constraint is one expression in quotes that must stay at or below 0. For abs(x) <= 2, write {name} = \"abs(x) - 2\"."),

  // Initial states
  WRONG_POINT_LENGTH("expected {expected:value}, one for each state, found {actual}."),
  GRID_COUNT_NOT_INTEGER("count must be an integer, but is {count}."),
  GRID_TOO_LARGE("the grid may have at most {maxCount} initial states."),
  NO_INITIAL_STATE("there is no initial state. Give points = [[...]] or a [starts.grid].");

  private final String template;

  TaskError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
