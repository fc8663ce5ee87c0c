package org.ctrlbench.models.logged;

import org.ctrlbench.envs.ErrorCode;

/// The reasons for which logs are insufficient for learning.

public enum LogValidationError implements ErrorCode {
  TOO_FEW_WINDOWS(
      "The log gives {windowCount:window}, and {requiredCount} are required. Record for "
          + "longer and without gaps: about {durationSeconds:2} s, at {sampleRateHz:2} Hz or "
          + "more."),
  SAMPLING_TOO_COARSE(
      "The rows are {stepSeconds:2} s apart, but the plant has a time constant of "
          + "{timeConstantSeconds:2} s. Record at {sampleRateHz:2} Hz or more. If the time is not"
          + " in seconds, give its unit in the header, as in 't (ms)'."),
  STATE_OUT_OF_RANGE(
      "In the log, the median distance of {state} from the trim is {distance:2} times its "
          + "half-range. A log must hold absolute physical states, not deviations. Check its "
          + "units, and give them in the header, as in 'theta (deg)'."),
  INSUFFICIENT_EXCITATION(
      "The log determines the effect of {determinedCount} of {signalCount} states and "
          + "inputs. {reasons}"),
  CONSTANT_STATE(
      "{signal} does not vary above its noise: start with it away from the trim, or "
          + "increase the excitation."),
  CONSTANT_INPUT("{signal} does not vary above its noise: add an excitation signal to it."),
  COLLINEAR_STATE(
      "{signal} is collinear with the other states: increase the amplitude and the number "
          + "of frequencies of the excitation, or add runs from other initial states."),
  COLLINEAR_INPUT(
      "{signal} is collinear with the other signals, as under pure feedback or a single "
          + "sinusoid: add a larger, independent excitation signal with several frequencies."),
  IMPLAUSIBLE_STATE_MATRIX(
      "The state matrix A identified from the log differs from the nominal one by {ratio:2}"
          + " times its norm. Check the log's units and give them in the header, as in 'theta "
          + "(deg)' or 't (ms)'. If they are correct, add an excitation signal, or bring the task's model closer to the plant."),
  IMPLAUSIBLE_INPUT_GAIN(
      "In the log, the gain of {input} is {ratio:2} times its gain in the model. Check the "
          + "log's units and give them in the header, as in 'theta (deg)' or 't (ms)'. If they "
          + "are correct, add an excitation signal, or bring the task's model closer to the plant."),
  NOT_STABILIZABLE(
      "No controller stabilizes the identified model. Check that the input column is the plant's"
          + " input, and increase the excitation."),
  UNSTABLE_ON_PLAUSIBLE_MODEL(
      "The data do not determine the plant: the controller is unstable on another model that fits"
          + " them, which differs most in {quantity}. Increase the excitation, at several frequencies"
          + " from {minFrequency:2} to {maxFrequency:2} rad/s, or record for longer. If there is little"
          + " noise, check the names and signs of the columns, and the task's equations."),
  COSTLY_ON_PLAUSIBLE_MODEL(
      "The data do not determine the plant: on another model that fits them, the controller costs"
          + " {percent:2} % more than it could, and the limit is {limitPercent} %. That model differs"
          + " most in {quantity}. Increase the excitation, at several frequencies from"
          + " {minFrequency:2} to {maxFrequency:2} rad/s, or record for longer. If there is little"
          + " noise, check the names and signs of the columns, and the task's equations."),
  POLICY_DIVERGES(
      "The log determines a linear model, but not this method's weights: on the identified "
          + "model, its policy diverges where LQR does not. Record larger motions with less "
          + "noise, from several initial states across the ranges; or use ipa with "
          + "form=identified, which requires the least data."),
  POLICY_WORSE_THAN_LQR(
      "The log determines a linear model, but not this method's weights: on the identified "
          + "model, its policy costs {costRatio:3} times as much as LQR. Record larger motions "
          + "with less noise, from several initial states across the ranges; or use ipa with "
          + "form=identified, which requires the least data.");

  private final String template;

  LogValidationError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
