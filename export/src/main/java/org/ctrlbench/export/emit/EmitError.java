package org.ctrlbench.export.emit;

import org.ctrlbench.envs.ErrorCode;

/// Error codes for programs that a target language cannot express.
public enum EmitError implements ErrorCode {
  INVALID_PREFIX(
      "the name '{name:short}' is not a valid prefix. Use up to {maxLength} letters, digits and _, with a letter first."),
  RESERVED_PREFIX(
      "the name '{name}' is a keyword of the target language, or a name that the exported code uses. Choose another prefix."),
  SINGLE_PRECISION_OVERFLOW(
      "the constant {value} is beyond the range of single precision. Export in double precision, or rescale the task's units."),
  INVALID_MATLAB_NAME(
      "MATLAB calls a function by its file name, and '{name:short}' is not a valid function name."
          + " Use letters, digits and _, with a letter first, and no keyword."),
  MATLAB_NAME_COLLISION(
      "a MATLAB function named '{name}' would shadow a name that it uses. Choose another file name.");

  private final String template;

  EmitError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
