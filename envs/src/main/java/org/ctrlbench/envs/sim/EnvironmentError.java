package org.ctrlbench.envs.sim;

import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.numerics.Internal;

/// Error codes of environments.
@Internal
public enum EnvironmentError implements ErrorCode {
  INVALID_DURATION("the duration of an interval must be positive and finite, not {duration} s."),
  START_NOT_ALLOWED(
      "under reset = \"starts\", an episode can start only at the trim or at one of the task's"
          + " starts, not at {state}."),
  START_NOT_FINITE("the initial state must be finite, not {state}."),
  INVALID_INPUT("the input must be {expected:number}, all finite, not {input}."),
  NO_RUNNING_EPISODE("no episode is running. Reset the environment first."),
  WRONG_BATCH_SIZE(
      "the batch has {actual:input}, expected one for each of {expected:environment}."),
  WRONG_STATE_LENGTH("the initial state has {actual:value}, expected {expected}.");

  private final String template;

  EnvironmentError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
