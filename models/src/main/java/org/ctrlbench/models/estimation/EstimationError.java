package org.ctrlbench.models.estimation;

import org.ctrlbench.envs.ErrorCode;

/// The reasons for which no output-feedback controller can be designed or loaded.
public enum EstimationError implements ErrorCode {
  NOT_DETECTABLE(
      "the plant is not detectable from {sensors}: the mode at s = {pole} (in {states}) is unobservable and does not decay. Add a sensor for that mode to `measured`."),
  DELAY_TOO_LONG(
      "the total delay of {delay} s is {sampleCount} samples of {sampleTime} s; the predictor's limit is {maxSampleCount}. Use a longer sample_time."),
  NO_SAMPLED_GAIN(
      "no gain stabilizes the linearized plant at a sample time of {sampleTime} s: sampling makes a mode uncontrollable, or the plant grows too much in one sample. Use a shorter sample_time."),
  NO_FILTER_GAIN(
      "no stable estimator exists for {sensors} at a sample time of {sampleTime} s: sampling makes a mode unobservable, or the plant grows too much in one sample. Use a shorter sample_time or more sensors."),
  INVALID_SPEC("the estimator's {key} is invalid for this task.");

  private final String template;

  EstimationError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
