package org.ctrlbench.fvi.critic;

import org.ctrlbench.envs.ErrorCode;

/// Error codes for an invalid network in a model file.
enum NetworkFormatError implements ErrorCode {
  FEATURES_DIFFER(
      "the network has {actualCount:feature} and the state periods {actualPeriods}, but the task requires {expectedCount} and {expectedPeriods}.");

  private final String template;

  NetworkFormatError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
