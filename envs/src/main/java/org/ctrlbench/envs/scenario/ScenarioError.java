package org.ctrlbench.envs.scenario;

import org.ctrlbench.envs.ErrorCode;

/// Error codes of scenarios.
public enum ScenarioError implements ErrorCode {
  INVALID_SAMPLE_TIME("the sample time must be positive and finite, not {sampleTime}."),
  NEGATIVE_SCENARIO_VALUE("must be finite and at least 0, not {value}."),
  NON_POSITIVE_SCENARIO_VALUE("must be finite and positive, not {value}."),
  SCENARIO_VALUE_TOO_LARGE("the magnitude must be at most {limit}, not {value}."),
  INVALID_SCENARIO_ARGUMENT(
      "'{argument:short}' is not KEY=VALUE with a TOML value, a .toml file or 'ideal'."
          + " For example: input_delay=0.03 or measurement_noise.x=0.01"),
  UNSUPPORTED_SCENARIO_VALUE(
      "a scenario value must be a number, a string, a list or a map, not {value:short}."),
  NO_MEASURED_STATE("at least one state must be measured."),
  DUPLICATE_MEASURED_STATE("'{name:short}' is listed twice."),
  TOO_MANY_DISTURBANCES("a scenario may have at most {limit} disturbances, not {count}."),
  PERIOD_WITHOUT_SINE("only a disturbance with shape = \"sine\" has a period."),
  TOO_MANY_SCENARIO_STEPS(
      "{seconds} s would take {stepCount} steps over the horizon of {horizon} s, and the limit is"
          + " {limit}. Use at least {minSeconds} s."),
  SCENARIO_TIME_TOO_LONG("{seconds} s is more than {limit} horizons of {horizon} s."),
  LAG_TOO_SHORT(
      "a lag of {seconds} s cannot be resolved over the horizon of {horizon} s. Use 0, or at least"
          + " {minSeconds} s."),
  DELAY_TOO_MANY_SAMPLES(
      "a delay of {delay} s is {sampleCount} samples of {sampleTime} s, and the limit is {limit}."
          + " Increase sample_time or reduce the delay."),
  PLANT_FILE_NOT_EMBEDDED(
      "the plant file '{path:short}' cannot be located, because this text was not read from a"
          + " file. Write plant = { name = \"...\", text = \"...\" }."),
  PLANT_FILE_LACKS_STATE("the plant file {file} has no state '{name}', which the task has."),
  PLANT_FILE_INPUTS_DIFFER(
      "the plant file {file} has the inputs {actual}, expected those of the task: {expected}."),
  PLANT_FILE_UNIT_DIFFERS(
      "the plant file {file} has the unit '{actual:short}' for {name}, and the task has"
          + " '{expected:short}'.");

  private final String template;

  ScenarioError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
