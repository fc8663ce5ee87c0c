package org.ctrlbench.models.policy;

import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.numerics.Internal;

/// Error codes of policies.
@Internal
public enum PolicyError implements ErrorCode {
  WRONG_ARGUMENT_COUNT(
      "the controller takes {expectedStates:state} and {expectedIntegrals:integral}, not"
          + " {actualStates} and {actualIntegrals}.");

  private final String template;

  PolicyError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
