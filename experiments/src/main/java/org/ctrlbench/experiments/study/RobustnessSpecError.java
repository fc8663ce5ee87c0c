package org.ctrlbench.experiments.study;

import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.numerics.Internal;

/// The errors of a study's `robustness` table.
@Internal
public enum RobustnessSpecError implements ErrorCode {
  INTEGER_OUT_OF_RANGE("expected an integer from {min} to {max}, but got {value:10}."),
  NUMBER_OUT_OF_RANGE("expected {expected}, but got {value:10}."),
  INVALID_LIST_LENGTH("expected from 1 to {maxCount} entries, but got {count}."),
  AMBIGUOUS_LEVELS("give either 'values', or 'from' and 'to'."),
  TARGETS_WITHOUT_LEVELS(
      "'of' selects physical units, so it requires 'values', or 'from' and 'to'.");

  private final String template;

  RobustnessSpecError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
