package org.ctrlbench.experiments.trial;

import org.ctrlbench.envs.ErrorCode;

/// The errors of a trial or a shard.
public enum TrialError implements ErrorCode {
  LOGS_CHANGED("the logs {files} have changed since the comparison started. Run it again."),
  INVALID_SHARD("invalid shard '{text:short}': expected K/N with K from 1 to N, as in 2/8."),
  MODEL_MISMATCH(
      "{model} is a model of {modelMethod} for {modelTask}, and does not match {method} on {task}."),
  MODEL_OVER_BUDGET("{model} was trained with more plant data than the budget {budget}."),
  CONTROLLER_NOT_RUNNABLE("The controller cannot run on this plant: {cause}"),
  CRASHED("{method} crashed: {error}"),
  EXTERNAL_CONTROLLER_MISSING(
      "the external controller '{name}' must be given on the command line.");

  private final String template;

  TrialError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
