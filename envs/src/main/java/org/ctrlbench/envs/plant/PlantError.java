package org.ctrlbench.envs.plant;

import org.ctrlbench.envs.ErrorCode;

/// Errors in a plant's parameters or trim.
public enum PlantError implements ErrorCode {
  WRONG_PARAMETER_COUNT("the plant has {expected:parameter}, but {actual} values were given."),
  PARAMETER_NOT_FINITE("parameter '{name}' must be finite, but is {value}."),
  TRIM_NOT_FOUND("x = {x}, u = {u} is not an equilibrium: the residual is {residuals}."),
  TRIM_OUTSIDE_LIMIT(
      "the equilibrium needs {name} = {value:6}, which must lie strictly inside the limit"
          + " [{low:6}, {high:6}].");

  private final String template;

  PlantError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
