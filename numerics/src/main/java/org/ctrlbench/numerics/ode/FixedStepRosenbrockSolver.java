package org.ctrlbench.numerics.ode;

import java.util.List;

/// The L-stable Rosenbrock method Rodas5P with equal steps: the counterpart of [RungeKutta4Solver]
/// for stiff problems. It reads a trajectory's absolute tolerances as the typical magnitudes of the
/// state's entries, which scale the difference steps of the Jacobian.
///
/// @param maxStepSize each span is divided into the fewest equal steps of at most this size
/// @param maxStepCount the limit on those steps, for each call and trajectory
public record FixedStepRosenbrockSolver(double maxStepSize, long maxStepCount)
    implements OdeSolver {
  @Override
  public void integrateBatch(
      OdeSystem system, List<TrajectoryState> trajectories, double endTime, StepObserver observer) {
    trajectories.forEach(trajectory -> integrateTrajectory(system, trajectory, endTime, observer));
  }

  @Override
  public void integrateTrajectory(
      OdeSystem system, TrajectoryState trajectory, double endTime, StepObserver observer) {
    if (!trajectory.needsIntegration(system, endTime)) {
      return;
    }
    double initialTime = trajectory.time;
    long stepCount = (long) Math.ceil((endTime - initialTime) / maxStepSize);
    if (stepCount > maxStepCount) {
      trajectory.terminate(SolverStatus.STEP_LIMIT_EXCEEDED);
      return;
    }
    double h = (endTime - initialTime) / stepCount;
    var stepper = new RosenbrockStepper(system, trajectory, 1);
    for (long step = 1; step <= stepCount && trajectory.isActive(); step++) {
      double startTime = trajectory.time;
      stepper.jacobian.updateDerivatives(h);
      stepper.computeTrialState(h);
      for (double value : trajectory.trialState) {
        if (!Double.isFinite(value)) {
          trajectory.terminate(SolverStatus.STEP_FAILED);
          return;
        }
      }
      trajectory.acceptStep(step == stepCount ? endTime : initialTime + step * h);
      if (!observer.equals(StepObserver.NONE)) {
        trajectory.notifyObserver(
            observer, AcceptedStep.of(startTime, trajectory.time, stepper::interpolateState));
      }
    }
  }
}
