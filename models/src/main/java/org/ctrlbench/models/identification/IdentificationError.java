package org.ctrlbench.models.identification;

import org.ctrlbench.envs.ErrorCode;

/// The reasons for which data give no model.
public enum IdentificationError implements ErrorCode {
  NO_MEASURED_STATE("No state is measured in every log."),
  TOO_FEW_ROWS(
      "The data have {stepCount} usable steps, and identification requires {requiredCount}. Record"
          + " for longer and without gaps."),
  NON_FINITE_DYNAMICS(
      "The task's equations are not finite at some logged states. Check the units, or "
          + "remove those rows."),
  EXACT_EQUATION_CONTRADICTED(
      "The log contradicts d{state}/dt = {equation:short}: the left side is {ratio:2} times the "
          + "right side. Check the signs and units of these columns and of the time. An equation "
          + "without a parameter is taken to be exact; if it is not, give it a parameter."),
  NO_TRIM("The identified model has no trim: {reason} Record closer to the trim.");

  private final String template;

  IdentificationError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
