package org.ctrlbench.models.estimation;

import org.ctrlbench.envs.BadInputException;

/// The hold, the delays and the actuator for which a controller is designed. Times are in seconds.
///
/// The total delay is (d + φ) h with a whole d and 0 ≤ φ < 1. From the time that measurement k
/// describes, the plant gets the command k − d − 1 for φ h, and then one command for each h.
///
/// @param actuatorTimeConstant 0 for no lag
public record LoopTiming(
    double sampleTime,
    double inputDelay,
    double measurementDelay,
    double actuatorTimeConstant,
    double inputGain) {
  /// Each step of the predictor costs one evaluation of the model for each sample of delay.
  public static final int MAX_DELAY_SAMPLE_COUNT = 1000;

  /// A delay within this fraction of a sample of a whole number is rounding error.
  private static final double WHOLE_SAMPLE_TOLERANCE = 1e-9;

  public LoopTiming {
    if (!(sampleTime > 0
        && inputDelay >= 0
        && measurementDelay >= 0
        && actuatorTimeConstant >= 0
        && Double.isFinite(sampleTime + actuatorTimeConstant + inputGain))) {
      throw new BadInputException(EstimationError.INVALID_SPEC, "timing");
    }
    double delay = inputDelay + measurementDelay;
    if (delay / sampleTime > MAX_DELAY_SAMPLE_COUNT + WHOLE_SAMPLE_TOLERANCE) {
      throw new BadInputException(
          EstimationError.DELAY_TOO_LONG,
          delay,
          delay / sampleTime,
          sampleTime,
          MAX_DELAY_SAMPLE_COUNT);
    }
  }

  public double getTotalDelay() {
    return inputDelay + measurementDelay;
  }

  public boolean hasLag() {
    return actuatorTimeConstant > 0;
  }

  /// Returns d.
  int getWholeSampleCount() {
    return (int) Math.floor(getTotalDelay() / sampleTime + WHOLE_SAMPLE_TOLERANCE);
  }

  /// Returns φ h.
  double getFractionalDelay() {
    double remainder = getTotalDelay() - getWholeSampleCount() * sampleTime;
    return remainder > WHOLE_SAMPLE_TOLERANCE * sampleTime ? remainder : 0;
  }
}
