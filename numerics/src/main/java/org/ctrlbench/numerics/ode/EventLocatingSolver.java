package org.ctrlbench.numerics.ode;

import java.util.Arrays;
import java.util.List;

/// Adds event location and sliding motion to an adaptive solver, and classifies its failures.
///
/// If [OdeSystem#getSwitchedSystem] is present, `stepSolver` integrates one smooth [SlidingMode] at
/// a time. Each accepted step is searched for the first event and cut there, and the observer sees
/// only the part before it. Any other system is passed to `stepSolver` unchanged.
///
/// A trajectory keeps its branches between calls with the same system. Sliding is decided again at
/// each call, because f may have changed, as it does under a zero-order hold.
///
/// @param stepSolver must honor [OdeSystem#bindTrajectory] and restart after a step that was cut
/// @param relativeTolerance that of `stepSolver`
public record EventLocatingSolver(OdeSolver stepSolver, double relativeTolerance)
    implements OdeSolver {
  @Override
  public void integrateBatch(
      OdeSystem system, List<TrajectoryState> trajectories, double endTime, StepObserver observer) {
    SwitchedSystem switchedSystem = system.getSwitchedSystem();
    OdeSystem steppedSystem = system;
    StepObserver stepObserver = observer;
    if (switchedSystem != null) {
      for (TrajectoryState trajectory : trajectories) {
        if (trajectory.needsIntegration(system, endTime)
            && !attachTracker(system, switchedSystem, trajectory).ignoresBranches
            && !(steppedSystem instanceof TrackedSystem)) {
          steppedSystem = new TrackedSystem(system, switchedSystem, trajectories.size());
        }
      }
      stepObserver = (trajectory, step) -> trajectory.getEventTracker().processStep(step, observer);
    }
    stepSolver.integrateBatch(steppedSystem, trajectories, endTime, stepObserver);
    for (TrajectoryState trajectory : trajectories) {
      if (!trajectory.failureClassified
          && (trajectory.status == SolverStatus.STEP_FAILED
              || trajectory.status == SolverStatus.STEP_LIMIT_EXCEEDED)) {
        trajectory.failureClassified = true;
        trajectory.status =
            SolverFailureClassifier.classifyFailure(system, trajectory, endTime, relativeTolerance);
      }
    }
  }

  /// Selects the mode in which `trajectory` will continue, so that
  /// [TrajectoryState#computeSlidingTerms] is valid before the first step.
  public void selectMode(OdeSystem system, TrajectoryState trajectory) {
    SwitchedSystem switchedSystem = system.getSwitchedSystem();
    if (switchedSystem != null) {
      attachTracker(system, switchedSystem, trajectory);
    }
  }

  /// Returns the scale of each entry of y: its tolerance divided by the relative tolerance.
  public double[] computeStateScales(TrajectoryState trajectory) {
    double[] scales = new double[trajectory.state.length];
    Arrays.setAll(scales, i -> trajectory.getScale(i, trajectory.state[i], relativeTolerance));
    return scales;
  }

  @SuppressWarnings("ReferenceEquality") // A mode belongs to one instance of a system.
  private EventTracker attachTracker(
      OdeSystem system, SwitchedSystem switchedSystem, TrajectoryState trajectory) {
    EventTracker tracker = trajectory.eventTracker;
    if (tracker == null || tracker.getPieces() != switchedSystem || tracker.mode.isSliding()) {
      tracker = new EventTracker(system, switchedSystem, trajectory, relativeTolerance);
      trajectory.eventTracker = tracker;
    }
    return tracker;
  }
}
