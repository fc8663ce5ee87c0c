package org.ctrlbench.envs.design;

import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.numerics.Internal;

/// Error codes of the design model.
@Internal
public enum DesignError implements ErrorCode {
  UNDECLARED_MODEL_ACCESS("the method read the model's {term}, which it did not declare");

  private final String template;

  DesignError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
