package org.ctrlbench.numerics.ode;

/// Whether a trajectory can be advanced further, and if not, why.
public enum SolverStatus {
  /// The trajectory reached every end time requested so far.
  ACTIVE,
  /// The magnitude of a state entry exceeded its bound.
  OUT_OF_BOUNDS,
  /// The [StepObserver] returned false, or the caller stopped the trajectory.
  STOPPED,
  /// The solver's step limit does not suffice.
  STEP_LIMIT_EXCEEDED,
  /// No admissible step size gives a finite state within the tolerance.
  STEP_FAILED,
  /// Events accumulate at one instant, and no sliding motion continues the solution.
  EVENT_LIMIT_EXCEEDED,
  /// The derivative grows without bound in finite time. Only [EventLocatingSolver] distinguishes
  /// this from a failed step.
  FINITE_ESCAPE,
  /// The solution reaches a state at which the derivative is not finite. Only [EventLocatingSolver]
  /// distinguishes this from a failed step.
  UNDEFINED_DERIVATIVE
}
