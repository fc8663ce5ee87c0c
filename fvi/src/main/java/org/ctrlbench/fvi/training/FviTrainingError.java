package org.ctrlbench.fvi.training;

import org.ctrlbench.envs.ErrorCode;

/// Error codes for a training run that diverges.
enum FviTrainingError implements ErrorCode {
  NON_FINITE_TARGET(
      "{iteration}: the target at the design state {state} is not finite. Restrict sampling.box and rollout.clip to the domain of the equations, or reduce rollout.dt."),
  NON_FINITE_WEIGHTS(
      "{iteration}: a weight or the loss is not finite at learning rate {learningRate}. Reduce fit.rate or rollout.dt.");

  private final String template;

  FviTrainingError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
