package org.ctrlbench.envs.expr;

import org.ctrlbench.envs.ErrorCode;

/// Errors from parsing, printing and compiling expressions.
public enum ExpressionError implements ErrorCode {
  TOO_LONG("the expression is longer than {maxLength} characters."),
  TOO_DEEP("the expression is nested more than {maxDepth} operations deep."),
  UNEXPECTED_END("expected {expected}, found the end of the expression."),
  UNEXPECTED_CHARACTER("expected {expected}, found '{actual}'."),
  UNEXPECTED_COMMA("expected {expected}, found ','. Use a point as the decimal separator."),
  MISSING_OPERATOR("expected {expected}, found '{actual}'. Write * to multiply."),
  MISSING_ARGUMENTS("'{name}' is a function: write {name}(...)."),
  NOT_A_FUNCTION("'{name}' is not a function. To multiply, write {name} * (...)."),
  WRONG_ARGUMENT_COUNT("{name} takes {expected:argument}, not {actual}."),
  DIVISION_BY_ZERO("division by zero."),
  CONSTANT_NOT_FINITE("this subexpression evaluates to {value}, which is not a finite number."),
  TOO_LONG_TO_PRINT("an expression is longer than {maxLength} characters with its terms expanded."),
  TOO_MANY_OPERATIONS(
      "the expressions and their derivatives need {operationCount} operations; the limit is {maxOperationCount}.");

  private final String template;

  ExpressionError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
