package org.ctrlbench.models.score;

import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.sim.Outcome;

/// The result of running a policy from one initial state.
///
/// @param states states along the trajectory, the initial one first. The [Evaluator] records the
///   initial and the final physical state; a method's validation records design states, as densely
///   as it needs. The arrays are not copied
/// @param times the time of each of `states`, in seconds
/// @param cost NaN if it is undefined. For the evaluator it is the integral of the cost rate over a
///   horizon that the task states, and otherwise over the whole transient. It is undefined if the
///   trajectory diverged or the solver failed within that time
/// @param outcome how the simulation ended
/// @param settled whether the trajectory returned to the trim and stayed there, by the
///   [TerminationCriteria]
/// @param stepCount the number of solver steps
/// @param costSeconds the duration that `cost` covers
/// @param violation empty if the whole trajectory satisfies the task's constraints
public record EpisodeResult(
    List<double[]> states,
    List<Double> times,
    double cost,
    Outcome outcome,
    boolean settled,
    long stepCount,
    double costSeconds,
    Optional<ConstraintViolation> violation,
    LongTermBehavior longTerm) {

  public EpisodeResult {
    states = List.copyOf(states);
    times = List.copyOf(times);
  }

  /// Creates the result of a rollout that has no constraints, and whose cost covers all `times`.
  public EpisodeResult(
      List<double[]> states,
      List<Double> times,
      double cost,
      Outcome outcome,
      boolean settled,
      long stepCount) {
    this(
        states,
        times,
        cost,
        outcome,
        settled,
        stepCount,
        times.isEmpty() ? 0 : times.getLast(),
        Optional.empty(),
        LongTermBehavior.UNKNOWN);
  }

  /// Returns a copy of the first state.
  public double[] getInitialState() {
    return states.getFirst().clone();
  }

  /// Returns the time of the last recorded state. It is beyond the horizon if settling took longer.
  public double getEndTime() {
    return times.getLast();
  }

  /// Returns whether the trajectory settled and violated no constraint.
  public boolean isSuccessful() {
    return settled && violation.isEmpty();
  }

  public boolean violatesConstraint() {
    return violation.isPresent();
  }

  /// Returns the cost beyond a horizon that the task states, which is not part of `cost`.
  public double tailCost() {
    return longTerm.tailCost();
  }

  public boolean hasCost() {
    return !Double.isNaN(cost);
  }
}
