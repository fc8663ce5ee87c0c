package org.ctrlbench.models.score;

import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.numerics.Internal;

/// Error codes of the evaluator, and of the failures of its stability check.
@Internal
public enum ScoreError implements ErrorCode {
  SAMPLE_TIME_OUT_OF_RANGE(
      "the sample time must be between {min} and {max} s on this task, not {sampleTime}."),
  SAMPLE_TIME_MISMATCH(
      "the controller has a sample period of {controllerPeriod:12} s, so the scenario needs that"
          + " sample time, not {sampleTime:12}."),
  SENSOR_MISSING("the controller reads {stateName}, which has no sensor in this scenario."),
  UNSTABLE_POLE("The linearized loop is unstable: a pole has the real part {realPart}."),
  UNSTABLE_SAMPLE_TIME(
      "The linearized loop is unstable at this sample time, {sampleTime} s; the longest stable one"
          + " is {maxSampleTime} s."),
  UNSTABLE_DELAY(
      "The linearized loop is unstable with a delay of {delay} s; its delay margin is"
          + " {delayMargin:3} s."),
  FORCED_RESPONSE(
      "{unsettledCount} of {episodeCount} starts settle only without the disturbance, which keeps"
          + " moving the state by up to {percent:3} % of a half-range. The tolerance is"
          + " {tolerancePercent} %."),
  LIMIT_CYCLE(
      "Quantization or friction sustains a limit cycle of up to {percent:2} % of a half-range."),
  OBSERVER_ADDED(
      "The controller reads a state that has no sensor, so it was given a state estimator on the"
          + " nominal model."),
  UNSTABLE_PERTURBATION(
      "The trim is unstable: from the nearby state {initialState}, {cause} at t = {time} s."),
  UNSETTLED_EPISODES(
      "{unsettledCount} of {episodeCount} starts do not settle: from {initialState}, {cause} at"
          + " t = {time} s."),
  UNSTABLE_HIDDEN_MODE(
      "The hidden state {stateName} grows: the linearized loop has a pole with the real part"
          + " {realPart}, which the controller does not observe."),
  STEADY_OFFSET(
      "{offsetCount} of {episodeCount} starts come to rest too far from the trim: {stateName} rests"
          + " at {value}, and its trim is {trimValue}. That is {percent:3} % of its half-range, and"
          + " the tolerance is {tolerancePercent} %.{otherStarts}"),
  SOLVER_LIMIT(
      "{failedCount} of {episodeCount} starts could not be simulated: from {initialState}, {cause}"
          + " at t = {time} s. This is a limit of the solver, so stability is undetermined."),
  CONSTRAINT_VIOLATED(
      "{violationCount} of {episodeCount} starts violate a constraint: from {initialState},"
          + " {constraintName} reaches {value} at t = {time} s."),
  LARGE_TAIL_COST(
      "{percent:3} % of the whole cost lies beyond the horizon of {horizon} s, and is not charged:"
          + " increase or remove cost.horizon."),
  LARGE_RESIDUAL_COST(
      "A cost rate of {costRate} per second remains after the transient, so the cost grows with"
          + " the horizon. It is charged for {horizon} s.");

  private final String template;

  ScoreError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
