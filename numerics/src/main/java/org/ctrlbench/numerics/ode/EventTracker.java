package org.ctrlbench.numerics.ode;

import org.ctrlbench.numerics.ode.EventScanner.Event;

/// The current [SlidingMode] of one trajectory, as a smooth system. It cuts each accepted step at
/// its first event, and then selects the next mode. Not thread-safe.
final class EventTracker implements OdeSystem {
  /// This many consecutive events, each within `MIN_RELATIVE_EVENT_SPACING` · t of the last, end
  /// the trajectory.
  private static final int MAX_ACCUMULATED_EVENT_COUNT = 1000;

  private static final double MIN_RELATIVE_EVENT_SPACING = 1e-11;

  /// After a saturation that a step passed over, the step size is reduced by this factor, so that
  /// error control resolves it. A step that is repeated shrinks by at most as much.
  private static final double MIN_STEP_FACTOR = 1e-3;

  private static final int MAX_STAIR_COUNT = 1000;

  /// The number of crossings after which a floor that is tracked again is left again.
  private static final int RESUMED_STAIR_COUNT = 10;

  final OdeSystem unswitchedSystem;

  /// Whether f ignores all branches, so that the original system can be integrated as it is.
  final boolean ignoresBranches;

  SlidingMode mode;

  private final SwitchingGeometry geometry;
  private final TrajectoryState trajectory;
  private EventScanner scanner;
  private double lastEventTime;
  private final int[] stairCounts;
  private long eventCount;
  private int accumulatedEventCount;

  /// Selects the mode at the current point of `trajectory`.
  EventTracker(
      OdeSystem system,
      SwitchedSystem switchedSystem,
      TrajectoryState trajectory,
      double relativeTolerance) {
    this.unswitchedSystem = system;
    this.trajectory = trajectory;
    this.lastEventTime = trajectory.time;
    this.geometry = new SwitchingGeometry(switchedSystem, trajectory, relativeTolerance);
    this.stairCounts = new int[geometry.kinds.length];
    boolean saturationsOnly = true;
    for (SwitchKind kind : geometry.kinds) {
      saturationsOnly &= kind == SwitchKind.SATURATION;
    }
    this.ignoresBranches = saturationsOnly;
    var selector =
        new ModeSelector(
            geometry,
            trajectory.time,
            trajectory.state,
            eventCount,
            trajectory.time - lastEventTime);
    this.mode = selector.selectInitialMode();
    this.scanner =
        new EventScanner(
            geometry, selector, mode, trajectory.time, trajectory.state, Double.POSITIVE_INFINITY);
  }

  long getEventCount() {
    return eventCount;
  }

  SwitchedSystem getPieces() {
    return geometry.system;
  }

  @Override
  public int getDimension() {
    return geometry.dimension;
  }

  @Override
  public void computeDerivative(double time, double[] state, double[] derivative) {
    mode.computeDerivative(time, state, derivative);
  }

  /// Passes `step`, or its part before the first event, to `observer`, and returns its result. If
  /// that part is not accurate, the step is withdrawn and repeated with a smaller size.
  boolean processStep(AcceptedStep step, StepObserver observer) {
    Event event = scanner.findEvent(step, trajectory.state);
    if (event == null) {
      if (!geometry.isFullyTracked()) {
        resumeTracking(step);
      }
      return observer.observeStep(trajectory, step);
    }
    double[] eventState = step.interpolateState(event.time());
    double stepLength = step.endTime() - step.startTime();
    double eventDelay = event.time() - step.startTime();
    if (eventDelay < stepLength / 2 && geometry.hasInflatedTolerance(eventState)) {
      trajectory.truncateStep(step.startTime(), step.interpolateState(step.startTime()));
      trajectory.stepSize = Math.max(1.25 * eventDelay, MIN_STEP_FACTOR * stepLength);
      scanner =
          new EventScanner(geometry, null, mode, trajectory.time, trajectory.state, stepLength);
      return true;
    }
    trajectory.truncateStep(event.time(), eventState);
    boolean proceed =
        observer.observeStep(
            trajectory, AcceptedStep.of(step.startTime(), event.time(), step::interpolateState));
    countStair(event);
    var selector =
        new ModeSelector(
            geometry,
            trajectory.time,
            trajectory.state,
            eventCount,
            trajectory.time - lastEventTime);
    mode = selector.selectNextMode(mode, event.index(), event.upward());
    scanner =
        new EventScanner(
            geometry, selector, mode, trajectory.time, trajectory.state, scanner.getWindowLength());
    if (event.index() < geometry.kinds.length
        && geometry.kinds[event.index()] == SwitchKind.SATURATION) {
      trajectory.stepSize = MIN_STEP_FACTOR * stepLength;
    }
    countEvent(event.time());
    return proceed;
  }

  /// Leaves a floor to error control after `MAX_STAIR_COUNT` crossings, as for a fine quantizer.
  private void countStair(Event event) {
    int index = event.index();
    if (index < stairCounts.length
        && geometry.kinds[index] == SwitchKind.FLOOR
        && ++stairCounts[index] >= MAX_STAIR_COUNT) {
      geometry.setTracked(index, false);
    }
  }

  /// Tracks each floor again that changed by less than 2 in `step`, so that it can slide.
  private void resumeTracking(AcceptedStep step) {
    double[] startBranches = mode.branches.clone();
    geometry.updateUntrackedBranches(
        step.startTime(), step.interpolateState(step.startTime()), startBranches);
    geometry.updateUntrackedBranches(trajectory.time, trajectory.state, mode.branches);
    for (int i = 0; i < stairCounts.length; i++) {
      if (!geometry.isTracked(i) && Math.abs(mode.branches[i] - startBranches[i]) < 2) {
        geometry.setTracked(i, true);
        stairCounts[i] = MAX_STAIR_COUNT - RESUMED_STAIR_COUNT;
        double length = scanner.getWindowLength();
        scanner = new EventScanner(geometry, null, mode, trajectory.time, trajectory.state, length);
      }
    }
  }

  private void countEvent(double time) {
    eventCount++;
    boolean accumulating = time - lastEventTime <= MIN_RELATIVE_EVENT_SPACING * Math.abs(time);
    accumulatedEventCount = accumulating ? accumulatedEventCount + 1 : 0;
    lastEventTime = time;
    if (accumulatedEventCount >= MAX_ACCUMULATED_EVENT_COUNT) {
      trajectory.terminate(SolverStatus.EVENT_LIMIT_EXCEEDED);
    }
  }
}
