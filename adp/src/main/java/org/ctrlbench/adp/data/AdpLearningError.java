package org.ctrlbench.adp.data;

import org.ctrlbench.envs.ErrorCode;

/// The codes of failures and warnings during learning.
public enum AdpLearningError implements ErrorCode {
  POLICY_DIVERGED(
      "from {initialState}, {outcome} at t = {timeSeconds} s. The current policy does not stabilize"
          + " the plant there: use more restarts, a larger critic basis or a stabilizing"
          + " first.policy."),
  EXCITED_EPISODE_DIVERGED(
      "from {initialState}, {outcome} at t = {timeSeconds} s. Use a smaller data.probe, a shorter"
          + " episode or a first.policy that stabilizes the plant."),
  TUNING_DIVERGED(
      "{outcome} at t = {timeSeconds:5} s, during weight tuning. The critic's basis may lack a term"
          + " of the value function: add terms, or use a smaller data.probe, restarts or replay."),
  FLOW_DIVERGED(
      "the critic's weights diverged at flow time {flowTime}. The actor and drift bases may not span"
          + " the Hamiltonian of the intermediate critics: enlarge them, use restarts, or set"
          + " flow_start nearer to the solution."),
  SOLVER_LIMIT(
      "an episode could not be simulated: {outcome} at t = {timeSeconds} s. Raise data.tolerance, or"
          + " shorten data.seconds or search.interval."),
  FLOW_STEP_LIMIT(
      "the ODE solver reached its limit of {maxStepCount} steps at flow time {flowTime}. Raise"
          + " iterations, or set implicit to true."),
  CALIBRATION_WITHOUT_DATA(
      "No calibration episode completed an interval. Raise the budget, lower search.interval or narrow"
          + " the ranges."),
  CALIBRATION_SLIDES(
      "Every calibration interval stuck at the discontinuity of a sign term. Widen the ranges, or set"
          + " calibrate = false."),
  NO_POSITIVE_CRITIC(
      "no iteration gave a positive critic. Set a first.policy that stabilizes the plant, or narrow"
          + " the ranges."),
  NO_FINITE_DATA("no episode gave finite data. Check the ranges and the bases."),
  TOO_FEW_ROWS(
      "the data determine {rank} of {weightCount} weights (undetermined: {terms:short}). The"
          + " regression has only {rowCount:row}: raise data.intervals."),
  RANK_DEFICIENT(
      "the data determine {rank} of {weightCount} weights (undetermined: {terms:short}). Change"
          + " data.start, add restarts or more probe frequencies, or remove those terms."),

  BUDGET_TOO_SMALL(
      "the budget is too small to determine a policy: the best fit expects an excess cost of {error:2}"
          + " times the optimum, and at most {maxError} is accepted, with a positive definite critic. Raise the"
          + " budget."),
  NO_COMPARABLE_POLICY(
      "every learned policy was clearly worse than the initial one. Raise the budget, or reduce the noise."),
  NOT_VALIDATED(
      "The budget was too small to validate the policy on the plant; it was chosen on held-out data."),
  STAGE_FAILED("Degree {degree} was not used: {reason}"),
  CRITIC_NOT_POSITIVE_DEFINITE(
      "The critic is not positive definite: the first evaluated policy may be unstable, or the data"
          + " or the basis insufficient. Try an admissible initial policy, restarts or more terms."),
  NO_POLICY_SETTLES(
      "Neither the initial policy nor any learned one returned to the trim from any initial state."
          + " Set a stabilizing first.policy, or narrow the ranges."),
  INITIAL_POLICY_IS_BEST(
      "The initial policy had a lower cost than every learned one; the result is the best learned"
          + " policy."),
  POLICY_DOES_NOT_SETTLE(
      "The policy did not return to the trim from {failureCount} of its validation states. Narrow"
          + " the ranges, or set a first.policy that stabilizes all of them."),
  NO_IMPROVEMENT("The learned policy has the same cost as the initial policy."),
  LOG_SUBSAMPLED(
      "The largest regression used a sample of {sampleCount} of the {windowCount} log windows; a"
          + " higher search.points uses more.");

  private final String template;

  AdpLearningError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
