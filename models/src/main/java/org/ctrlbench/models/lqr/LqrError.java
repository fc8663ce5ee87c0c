package org.ctrlbench.models.lqr;

import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.linalg.SystemMode;

/// The reasons for which no linear-quadratic regulator exists.

public enum LqrError implements ErrorCode {
  NOT_STABILIZABLE(
      "the linearized plant is not stabilizable: the mode at s = {pole} (in {states}) is "
          + "uncontrollable and does not decay."),
  NOT_DETECTABLE(
      "the plant is not detectable through the cost: the mode at s = {pole} (in {states}) "
          + "has no weight in Q and does not decay. Give it a weight in Q."),
  ILL_CONDITIONED(
      "the Riccati equation of the linearized plant cannot be solved in double precision: "
          + "the plant is barely stabilizable or detectable, or its entries differ too much in "
          + "magnitude.");

  private final String template;

  LqrError(String template) {
    this.template = template;
  }

  /// Returns the value of a `{pole}` placeholder.
  @Internal
  public static String formatPole(SystemMode mode) {
    String realPart = NumberFormats.formatNumber(mode.realPart());
    return mode.imaginaryPart() == 0
        ? realPart
        : "%s +/- %sj".formatted(realPart, NumberFormats.formatNumber(mode.imaginaryPart()));
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
