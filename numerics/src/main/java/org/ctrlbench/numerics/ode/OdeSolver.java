package org.ctrlbench.numerics.ode;

import java.util.List;

/// An integration method with its tolerance and step limit. Solvers are immutable, so threads may
/// share one; all progress is kept in the [TrajectoryState].
///
/// A numerical failure sets the trajectory's [SolverStatus] and leaves it at its last accepted
/// step. An exception from the system or the observer propagates unchanged.
public interface OdeSolver {
  /// Advances each trajectory to `endTime`. The result of one does not depend on the others.
  /// Trajectories that have terminated or are already at `endTime` are skipped.
  void integrateBatch(
      OdeSystem system, List<TrajectoryState> trajectories, double endTime, StepObserver observer);

  /// Advances one trajectory to `endTime`.
  default void integrateTrajectory(
      OdeSystem system, TrajectoryState trajectory, double endTime, StepObserver observer) {
    integrateBatch(system, List.of(trajectory), endTime, observer);
  }
}
