package org.ctrlbench.fvi.settings;

import org.ctrlbench.envs.ErrorCode;

/// Error codes for invalid settings of cFVI and rFVI.
public enum FviSettingsError implements ErrorCode {
  BATCH_EXCEEDS_STATES("fit.batch ({batchSize}) must be at most sampling.states ({stateCount})."),
  VALIDATION_REQUIRED(
      "sampling.mode = cloud samples near validation trajectories, so survey.every must be at least 1."),
  ADVERSARIES_NOT_SUPPORTED("the setting adversaries does not apply to this method. Use rfvi."),
  INVALID_BOX(
      "{key} must have {stateCount:pair} [low, high] of finite numbers with low ≤ high, one for each of {stateNames}."),
  MODEL_HAS_NO_NETWORK(
      "{model} was trained by {method} and has no value network. Use a cfvi or rfvi model."),
  MODEL_STATES_DIFFER(
      "the network in {model} takes the states {actual} of {task}. It must take {expected}, with the same states marked as angles.");

  private final String template;

  FviSettingsError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
