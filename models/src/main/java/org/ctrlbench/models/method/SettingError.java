package org.ctrlbench.models.method;

import org.ctrlbench.envs.ErrorCode;

/// The errors that [Require] reports. `key` names the setting.

public enum SettingError implements ErrorCode {
  OUT_OF_RANGE("{key} must be from {min:9} to {max:9}, but is {actual:9}."),
  NOT_POSITIVE("{key} must be a finite number above 0, but is {actual:9}."),
  WRONG_LENGTH("{key} needs {expected} (one for each {element}), but has {actual}."),
  INVALID_VECTOR("{key} must be a list of {length:finite number}."),
  INVALID_MATRIX(
      "{key} must be a {rowCount} x {columnCount} matrix of numbers, as a list of rows.");

  private final String template;

  SettingError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
