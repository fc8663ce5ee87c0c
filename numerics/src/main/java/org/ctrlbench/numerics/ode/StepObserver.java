package org.ctrlbench.numerics.ode;

/// Receives each accepted step, for quadrature, recording or a termination condition.
@FunctionalInterface
public interface StepObserver {
  /// Observes nothing. Solvers skip the dense output for this instance.
  StepObserver NONE = (_, _) -> true;

  /// Called after `trajectory` has moved to the end of `step`, which is valid during this call
  /// only.
  ///
  /// @return false to terminate the trajectory with [SolverStatus#STOPPED]
  boolean observeStep(TrajectoryState trajectory, AcceptedStep step);
}
