package org.ctrlbench.envs.sim;

import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.ode.SolverStatus;

/// How a simulation ended. Divergence is a result, not an exception.
public enum Outcome {
  COMPLETED("completed"),
  /// A state exceeded its divergence bound, or its derivative grew without bound in finite time.
  ESCAPED("the state exceeded its divergence bound"),
  /// The trajectory reached a state at which the dynamics, the controller or the cost is undefined.
  STALLED("the ODE solver met an undefined derivative"),
  /// A limit of the solver: the interval needs more steps than it may take.
  STEP_LIMIT("the ODE solver reached its step limit"),
  /// A limit of the solver: no step size meets the tolerance, although the derivative is finite.
  STEP_SIZE_LIMIT("the ODE solver reached its minimum step size"),
  /// A limit of the solver: switching events accumulate, and no sliding motion continues them.
  EVENT_LIMIT("the ODE solver met an accumulation of switching events");

  private final String description;

  Outcome(String description) {
    this.description = description;
  }

  /// Returns the outcome of a trajectory that has this solver status.
  @Internal
  public static Outcome of(SolverStatus status) {
    return switch (status) {
      case ACTIVE, STOPPED -> COMPLETED;
      case OUT_OF_BOUNDS, FINITE_ESCAPE -> ESCAPED;
      case UNDEFINED_DERIVATIVE -> STALLED;
      case STEP_LIMIT_EXCEEDED -> STEP_LIMIT;
      case STEP_FAILED -> STEP_SIZE_LIMIT;
      case EVENT_LIMIT_EXCEEDED -> EVENT_LIMIT;
    };
  }

  /// Returns whether the solver gave up, which says nothing about the stability of the loop.
  public boolean isSolverLimit() {
    return this == STEP_LIMIT || this == STEP_SIZE_LIMIT || this == EVENT_LIMIT;
  }

  /// Returns a clause for messages.
  public String getDescription() {
    return description;
  }
}
