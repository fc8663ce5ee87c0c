package org.ctrlbench.numerics.ode;

import java.util.List;

/// Integrates each trajectory with `explicitSolver`, and with a [RosenbrockSolver] for as long as
/// it is stiff.
///
/// Stiffness is measured along the trajectory, so it may come from any part of the system and from
/// any part of the state space. A trajectory that is never stiff has exactly the states that
/// `explicitSolver` alone gives it.
///
/// @param relativeTolerance that of `explicitSolver`
/// @param maxStepCount that of `explicitSolver`
public record StiffnessSwitchingSolver(
    OdeSolver explicitSolver, double relativeTolerance, long maxStepCount) implements OdeSolver {
  /// If the time span exceeds this many of the fastest time constants, the explicit method's
  /// minimum step size may be unstable, and it fails before it has taken a step.
  private static final double MIN_UNRESOLVED_TIME_CONSTANT_COUNT = 1e10;

  @Override
  public void integrateBatch(
      OdeSystem system, List<TrajectoryState> trajectories, double endTime, StepObserver observer) {
    long[] initialStepCounts = new long[trajectories.size()];
    boolean[] pending = new boolean[trajectories.size()];
    boolean anyStiff = false;
    for (int k = 0; k < pending.length; k++) {
      TrajectoryState trajectory = trajectories.get(k);
      initialStepCounts[k] = trajectory.stepCount;
      pending[k] = trajectory.needsIntegration(system, endTime);
      anyStiff |= trajectory.stiffnessMonitor.isStiff();
    }
    integrateExplicitly(
        system,
        anyStiff
            ? trajectories.stream().filter(member -> !member.stiffnessMonitor.isStiff()).toList()
            : trajectories,
        endTime,
        observer);
    for (int k = 0; k < pending.length; k++) {
      if (pending[k]) {
        finishTrajectory(system, trajectories.get(k), initialStepCounts[k], endTime, observer);
      }
    }
  }

  /// Alternates between the two methods until `trajectory` is at `endTime` or has terminated.
  private void finishTrajectory(
      OdeSystem system,
      TrajectoryState trajectory,
      long initialStepCount,
      double endTime,
      StepObserver observer) {
    StiffnessMonitor monitor = trajectory.stiffnessMonitor;
    if (trajectory.status == SolverStatus.STEP_FAILED
        && trajectory.stepCount == initialStepCount
        && estimateSpectralRadius(system, trajectory) * (endTime - trajectory.time)
            > MIN_UNRESOLVED_TIME_CONSTANT_COUNT) {
      trajectory.status = SolverStatus.ACTIVE;
      monitor.selectImplicitMethod();
    }
    while (trajectory.needsIntegration(system, endTime)) {
      long remainingStepCount = maxStepCount - (trajectory.stepCount - initialStepCount);
      if (remainingStepCount <= 0) {
        trajectory.terminate(SolverStatus.STEP_LIMIT_EXCEEDED);
      } else if (monitor.isStiff()) {
        new RosenbrockSolver(relativeTolerance, remainingStepCount)
            .integrateWhile(
                system,
                trajectory,
                endTime,
                observer,
                jacobian -> {
                  if (monitor.countStep()) {
                    monitor.recordImplicitStep(
                        trajectory.stepSize * jacobian.estimateSpectralRadius());
                  }
                  return monitor.isStiff();
                });
      } else {
        integrateExplicitly(system, List.of(trajectory), endTime, observer);
      }
    }
  }

  /// Advances each trajectory to `endTime`, or to the step at which it is found to be stiff.
  private void integrateExplicitly(
      OdeSystem system, List<TrajectoryState> trajectories, double endTime, StepObserver observer) {
    explicitSolver.integrateBatch(
        system,
        trajectories,
        endTime,
        (trajectory, step) -> {
          if (!observer.observeStep(trajectory, step)) {
            return false;
          }
          StiffnessMonitor monitor = trajectory.stiffnessMonitor;
          // A step that an event has cut is not followed by another of its size.
          if (monitor.countStep() && trajectory.isActive() && trajectory.time == step.endTime()) {
            double h = step.endTime() - step.startTime();
            monitor.recordExplicitStep(
                h * estimateSpectralRadius(system, trajectory),
                (endTime - trajectory.time) / h,
                maxStepCount,
                relativeTolerance);
          }
          return !monitor.isStiff();
        });
    for (TrajectoryState trajectory : trajectories) {
      if (trajectory.stiffnessMonitor.isStiff() && trajectory.status == SolverStatus.STOPPED) {
        trajectory.status = SolverStatus.ACTIVE;
      }
    }
  }

  private double estimateSpectralRadius(OdeSystem system, TrajectoryState trajectory) {
    return SystemJacobian.estimateSpectralRadius(
        system.bindTrajectory(trajectory), trajectory, relativeTolerance);
  }
}
