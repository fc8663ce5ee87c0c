package org.ctrlbench.experiments.recording;

import org.ctrlbench.envs.ErrorCode;

/// Error codes of the log generator.
public enum RecordingError implements ErrorCode {
  INVALID_SAMPLE_RATE("the sample rate must be a finite number above 0, not {sampleRate}."),
  INVALID_NOISE("the standard deviation of the noise must be from 0 to {max}, not {noise}."),
  INVALID_LOG_DURATION("the duration must be a finite number above 0, not {duration}."),
  INVALID_PROBE_FACTOR("the probe factor must be from 0 to {max}, not {factor}."),
  INVALID_ROW_COUNT(
      "the number of rows, duration x sample rate, must be from 1 to {max}, not {rowCount}."),
  RATE_NOT_DIVISOR(
      "rows are written at sample instants, so their rate of {rowRate:9} Hz must be the scenario's"
          + " {sampleRate:9} Hz divided by a whole number."),
  CONTROLLER_LACKS_SENSOR(
      "the controller reads a state that has no sensor in this scenario: {states}. Train it with"
          + " the same measured states."),
  TOO_MANY_SAMPLES(
      "the simulation would take {sampleCount} samples, and the limit is {max}. Shorten it, or"
          + " increase the sample time."),
  TOO_MANY_ROWS("the log would have more than {max} rows. Lower the sample rate.");

  private final String template;

  RecordingError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
