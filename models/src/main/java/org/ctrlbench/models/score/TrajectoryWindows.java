package org.ctrlbench.models.score;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Region;
import org.ctrlbench.numerics.ode.AcceptedStep;

/// A trajectory, summarized in windows that end at the horizon times 2^(k/3), so that a few windows
/// cover any time scale. Distances are in half-ranges. Not thread-safe.
final class TrajectoryWindows {
  private static final int WINDOWS_PER_DOUBLING = 3;

  /// The windows cover two doublings before the horizon, after a first window from t = 0.
  private static final int FIRST_WINDOW_INDEX = -2 * WINDOWS_PER_DOUBLING;

  private final Region region;
  private final Coordinates coordinates;
  private final double horizon;
  private final double[] halfRanges;
  private final double[] normalizedState;
  private final List<StateEnvelope> closedWindows = new ArrayList<>();

  private StateEnvelope openWindow;
  private double openWindowEnd;
  private double amplitude = 1e-3;
  private double distance;

  /// Starts at t = 0 from `loopState`, whose first entries are y and whose last is the cost.
  TrajectoryWindows(Problem problem, double horizon, double[] loopState) {
    this.region = problem.scales().region();
    this.coordinates = problem.coordinates();
    this.horizon = horizon;
    this.halfRanges = region.getHalfRanges();
    this.normalizedState = new double[halfRanges.length];
    this.openWindow = new StateEnvelope(0, 0, halfRanges.length);
    this.openWindowEnd = computeWindowEnd(horizon, FIRST_WINDOW_INDEX);
    addPoint(0, loopState);
  }

  /// Returns the end of the window `index`, where window 0 ends at the horizon.
  static double computeWindowEnd(double horizon, int index) {
    return horizon * Math.pow(2, (double) index / WINDOWS_PER_DOUBLING);
  }

  /// Records a step that ends in `loopState`. Windows before the horizon end within a step, so that
  /// they do not affect the solver's steps.
  void recordStep(AcceptedStep step, double[] loopState) {
    while (openWindowEnd < horizon && openWindowEnd <= step.endTime()) {
      closeWindow(openWindowEnd, step.interpolateState(openWindowEnd));
    }
    addPoint(step.endTime(), loopState);
  }

  /// Ends the open window in `loopState`, and opens the next.
  void closeWindow(double time, double[] loopState) {
    addPoint(time, loopState);
    closedWindows.add(openWindow);
    openWindow = new StateEnvelope(time, loopState[loopState.length - 1], halfRanges.length);
    openWindowEnd = computeWindowEnd(horizon, FIRST_WINDOW_INDEX + closedWindows.size());
    addPoint(time, loopState);
  }

  /// Returns the last closed window.
  StateEnvelope getLast() {
    return closedWindows.getLast();
  }

  /// Returns the window before the last closed one.
  StateEnvelope getPrevious() {
    return closedWindows.get(closedWindows.size() - 2);
  }

  /// Returns everything before the last closed window.
  StateEnvelope mergeHistory() {
    return StateEnvelope.mergeWindows(closedWindows.subList(0, closedWindows.size() - 1));
  }

  /// Returns the last doubling of the time for `age` 0, and the one before it for `age` 1.
  StateEnvelope mergeDoubling(int age) {
    int end = closedWindows.size() - age * WINDOWS_PER_DOUBLING;
    return StateEnvelope.mergeWindows(closedWindows.subList(end - WINDOWS_PER_DOUBLING, end));
  }

  /// Returns the end of the last window in which the distance from the trim exceeds `maxDistance`,
  /// or 0 if there is none.
  double findLastTimeBeyond(double maxDistance) {
    return closedWindows.stream()
        .filter(window -> window.getPeakDistance() > maxDistance)
        .mapToDouble(StateEnvelope::getEndTime)
        .reduce(0, Math::max);
  }

  /// Returns the largest distance from the trim so far, clamped to the range from 0.001 to 1.
  double getAmplitude() {
    return amplitude;
  }

  /// Returns the distance of the last point from the trim.
  double getDistance() {
    return distance;
  }

  /// Returns the distance of one state from its trim at the last point, with an angle wrapped.
  double getDeviation(int index) {
    double deviation = coordinates.wrapAngle(index, normalizedState[index] * halfRanges[index]);
    return Math.abs(deviation) / halfRanges[index];
  }

  private void addPoint(double time, double[] loopState) {
    for (int i = 0; i < halfRanges.length; i++) {
      normalizedState[i] = loopState[i] / halfRanges[i];
    }
    distance = region.computeNormalizedDistance(loopState);
    amplitude = Math.min(1, Math.max(amplitude, distance));
    openWindow.addPoint(time, loopState[loopState.length - 1], normalizedState, distance);
  }
}
