package org.ctrlbench.envs.sim;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.ctrlbench.numerics.ode.AcceptedStep;
import org.ctrlbench.numerics.ode.EventLocatingSolver;
import org.ctrlbench.numerics.ode.StepObserver;
import org.ctrlbench.numerics.ode.TrajectoryState;

/// Integrates a loop whose controller is opaque. When a trajectory's steps collapse, it searches
/// for a jump of the input. A [RelaySurface] that it finds becomes a switching function of the
/// loop, on which the trajectory can slide. An instance serves one call.
final class ChatterMonitor implements StepObserver {
  /// A step is short if it is below this fraction of the remaining time.
  private static final double MAX_SHORT_STEP_FRACTION = 1e-4;

  /// The first search follows this many consecutive short steps, and the next twice as many.
  private static final int MIN_SHORT_STEP_COUNT = 8;

  private static final int MAX_SURFACE_COUNT = 64;

  private final ClosedLoopSystem system;
  private final EventLocatingSolver solver;
  private final double endTime;
  private final StepObserver observer;
  private final IdentityHashMap<TrajectoryState, Integer> shortStepCounts =
      new IdentityHashMap<>(1);
  private final List<TrajectoryState> interrupted = new ArrayList<>();

  /// The number of surfaces with which the solver was last started.
  private int activeSurfaceCount;

  ChatterMonitor(
      ClosedLoopSystem system, EventLocatingSolver solver, double endTime, StepObserver observer) {
    this.system = system;
    this.solver = solver;
    this.endTime = endTime;
    this.observer = observer;
  }

  void advanceTrajectories(List<TrajectoryState> trajectories) {
    List<TrajectoryState> pending = trajectories;
    while (!pending.isEmpty()) {
      activeSurfaceCount = system.getRelaySurfaces().size();
      solver.integrateBatch(system, pending, endTime, this);
      pending = List.copyOf(interrupted);
      pending.forEach(TrajectoryState::resume);
      interrupted.clear();
      shortStepCounts.clear();
    }
  }

  @Override
  public boolean observeStep(TrajectoryState trajectory, AcceptedStep step) {
    if (!observer.observeStep(trajectory, step)) {
      return false;
    }
    double length = step.endTime() - step.startTime();
    if (length >= MAX_SHORT_STEP_FRACTION * (endTime - step.endTime()) || !trajectory.isActive()) {
      if (!shortStepCounts.isEmpty()) {
        shortStepCounts.remove(trajectory);
      }
      return true;
    }
    int count = shortStepCounts.merge(trajectory, 1, Integer::sum);
    if (count < MIN_SHORT_STEP_COUNT
        || Integer.bitCount(count) != 1
        || activeSurfaceCount >= MAX_SURFACE_COUNT) {
      return true;
    }
    double[] state = trajectory.getState();
    RelaySurface surface =
        RelayDetector.findSurface(
            system.getSwitchedLoop().createInputFunction(trajectory.getTime(), state),
            state,
            solver.computeStateScales(trajectory));
    if (surface != null) {
      system.addRelaySurface(surface);
    }
    // The surface may also have been found by another trajectory since the solver started.
    if (system.getRelaySurfaces().size() == activeSurfaceCount) {
      return true;
    }
    interrupted.add(trajectory);
    return false;
  }
}
