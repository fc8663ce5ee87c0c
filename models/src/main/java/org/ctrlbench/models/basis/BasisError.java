package org.ctrlbench.models.basis;

import org.ctrlbench.envs.ErrorCode;

/// Errors in the specification of a basis.

public enum BasisError implements ErrorCode {
  TOO_MANY_TERMS(
      "the basis would have {termCount:7} functions, and the limit is {limit}. Lower its "
          + "degree, or list the terms explicitly."),
  DEGREE_TOO_HIGH("{spec} has a degree above {limit}.");

  private final String template;

  BasisError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
