package org.ctrlbench.ipa;

import org.ctrlbench.envs.ErrorCode;

/// Error codes of IPA.
enum IpaError implements ErrorCode {
  TOO_MANY_WEIGHTS(
      "IPA's critic would have {weightCount} weights, and the limit is {maxWeightCount} per loop."
          + " Split the task into [[loops]]."),
  INITIAL_GAIN_UNSTABLE(
      "first_gain does not stabilize the nominal model, so the iteration would converge to a"
          + " non-stabilizing solution of the Riccati equation."),
  ACTUAL_PLANT_HAS_FURTHER_STATES(
      "The published form of IPA reads the actual plant's g, which has states that the task lacks."
          + " Use the default preset, or set form=estimated."),
  EPISODE_DIVERGED(
      "IPA's episode failed: {reason}. Set a first_gain that stabilizes the actual plant."),
  SOLVER_LIMIT(
      "IPA's episode could not be simulated: {reason}. Raise tolerance, or shorten the intervals."),
  NO_PLANT_TIME("IPA needs one episode, but its budget has no plant seconds."),
  EPISODE_TOO_SHORT(
      "IPA's episode failed after {intervalCount:interval}, too few to learn from: {reason}. Start"
          + " closer to the trim, or set a first_gain that stabilizes the plant."),
  INSUFFICIENT_EXCITATION(
      "IPA: the episode excites {stateRank} of {stateCount:state}, and {inputRank} of"
          + " {inputCount:input} independently of them. Increase held_probe or intervals."),
  CORRECTED_MODEL_HAS_NO_TRIM("IPA: the corrected model has no trim: {cause}"),
  CORRECTED_MODEL_HAS_NO_LQR("IPA: in the corrected model, {cause}"),
  NO_STABILIZING_CRITIC(
      "IPA, loop of {states}: none of {drawCount} random critics stabilizes the loop. Decrease"
          + " first_critic_spread."),
  NO_COMPLETE_INTERVAL("IPA, loop of {states}: the episode has no complete interval."),
  RANK_DEFICIENT(
      "IPA iteration {iteration}, loop of {states}: the regression matrix has rank {rank} of"
          + " {weightCount}. Add a probe or a reference, change start, or increase intervals."),
  STATES_NOT_EXCITED(
      "IPA iteration {iteration}, loop of {states}: the regression matrix has rank {rank} of"
          + " {weightCount} ({constantStates} stayed at the trim). Add a probe or a reference, or"
          + " change start."),
  GAIN_UNSTABLE(
      "IPA iteration {iteration}, loop of {states}: the gain does not stabilize the corrected"
          + " model."),
  CRITIC_INDEFINITE(
      "IPA iteration {iteration}, loop of {states}: the critic is not positive definite. Either"
          + " first_gain does not stabilize the actual plant, or the episode's amplitude is too"
          + " large for a quadratic critic: decrease held_probe.");

  private final String template;

  IpaError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
