package org.ctrlbench.numerics.ode;

import org.jspecify.annotations.Nullable;

/// Finds the first point at which a solution leaves its [SlidingMode], on the dense output of
/// successive steps. The monitored values are the switching functions, followed by the weights.
///
/// The scan advances in windows, whose length is independent of the solver's steps. A value with
/// the second divided difference c deviates from the chord of a window of length w by about |c| w²
/// / 4. A window is halved until 2 |c| w² is below the value's change plus its distance from the
/// surface, and until the previous slope predicts no crossing that the ends do not show. So a step
/// may cross a surface any number of times, and a step far from all surfaces costs one evaluation
/// of g. Not thread-safe.
final class EventScanner {
  private static final double CURVATURE_SAFETY_FACTOR = 2;
  private static final double MAX_WINDOW_GROWTH = 4;

  /// The first window as a fraction of the step. It is irrational, so that it is not a multiple of
  /// the period of a periodic g.
  private static final double INITIAL_WINDOW_FRACTION = (3 - Math.sqrt(5)) / 2;

  /// The shortest window, as a fraction of the step.
  private static final double MIN_WINDOW_FRACTION = 1e-10;

  /// The tolerance of a weight, which exceeds the noise of its finite differences.
  private static final double WEIGHT_TOLERANCE = 1e-7;

  private static final int MAX_ROOT_ITERATION_COUNT = 100;

  /// The accuracy of an event's time, as a fraction of its window.
  private static final double ROOT_TOLERANCE = 1e-14;

  /// The value `index` leaves its interval at `time`.
  record Event(double time, int index, boolean upward) {}

  private final SwitchingGeometry geometry;
  private final SlidingMode mode;
  private final int switchCount;
  private final double[] lowerBounds;
  private final double[] upperBounds;

  /// The larger of a value's curvatures in this window and the previous one is used.
  private double[] curvatures;

  private double[] previousCurvatures;
  private final double[] previousSlopes;

  /// A value may leave its interval by its tolerance. Computed when a value first nears a bound.
  private double[] tolerances;

  private double toleranceTime;

  // The values at the ends of the window, and at a third point before or after it.
  private double[] startValues;
  private double[] endValues;
  private double[] thirdValues;
  private final double[] stepEndValues;
  private double startTime;
  private double thirdTime = Double.NaN;
  private double windowLength;

  /// Starts a scan at `state`, which is in `mode`.
  ///
  /// @param selector the one that selected `mode` at this point, if any
  /// @param windowLength an upper bound on the first window, in seconds
  EventScanner(
      SwitchingGeometry geometry,
      @Nullable ModeSelector selector,
      SlidingMode mode,
      double time,
      double[] state,
      double windowLength) {
    this.geometry = geometry;
    this.mode = mode;
    this.switchCount = geometry.kinds.length;
    int count = switchCount + mode.surfaces.length;
    this.lowerBounds = new double[count];
    this.upperBounds = new double[count];
    this.curvatures = new double[count];
    this.previousCurvatures = new double[count];
    this.previousSlopes = new double[count];
    this.startValues = new double[count];
    this.endValues = new double[count];
    this.thirdValues = new double[count];
    this.stepEndValues = new double[count];
    this.tolerances = selector == null ? new double[0] : selector.getTolerances();
    this.toleranceTime = time;
    this.startTime = time;
    this.windowLength = windowLength;
    if (selector == null || mode.isSliding()) {
      computeValues(time, state, startValues);
    } else {
      System.arraycopy(selector.getValues(), 0, startValues, 0, count);
    }
    for (int i = 0; i < count; i++) {
      updateBounds(i, startValues[i]);
    }
    for (SlidingMode.Surface surface : mode.surfaces) {
      removeBounds(surface.index());
    }
  }

  /// Returns the first event of `step`, which continues the previous step and ends in `endState`.
  @Nullable Event findEvent(AcceptedStep step, double[] endState) {
    computeValues(step.endTime(), endState, stepEndValues);
    double stepLength = step.endTime() - step.startTime();
    double minLength = Math.max(MIN_WINDOW_FRACTION * stepLength, 8 * Math.ulp(step.endTime()));
    if (Double.isNaN(thirdTime)) {
      thirdTime = Math.min(step.endTime(), startTime + Math.max(windowLength, 4 * minLength));
      windowLength = INITIAL_WINDOW_FRACTION * (thirdTime - startTime);
      computeStepValues(step, thirdTime, thirdValues);
    }
    while (startTime < step.endTime()) {
      double endTime = Math.min(step.endTime(), startTime + Math.max(windowLength, minLength));
      double length = endTime - startTime;
      computeStepValues(step, endTime, endValues);
      if (!isWindowResolved(step, endTime) && length > 2 * minLength) {
        swapEndAndThird(endTime);
        windowLength = length / 2;
        continue;
      }
      Event event = findFirstCrossing(step, endTime);
      if (event != null) {
        return event;
      }
      windowLength = Math.max(windowLength, MAX_WINDOW_GROWTH * length);
      advanceWindow(endTime);
    }
    return null;
  }

  /// Returns the length of the last window, which a scan of the next mode starts from.
  double getWindowLength() {
    return windowLength;
  }

  /// Returns whether the ends of the window show every crossing within it.
  private boolean isWindowResolved(AcceptedStep step, double endTime) {
    double length = endTime - startTime;
    boolean resolved = true;
    for (int i = 0; i < startValues.length; i++) {
      double start = startValues[i];
      double end = endValues[i];
      double thirdSlope = (thirdValues[i] - start) / (thirdTime - startTime);
      double curvature = Math.abs(((end - start) / length - thirdSlope) / (endTime - thirdTime));
      curvatures[i] = Double.isFinite(curvature) ? curvature : 0;
      double sag =
          CURVATURE_SAFETY_FACTOR
              * Math.max(curvatures[i], previousCurvatures[i])
              * length
              * length;
      double margin = Math.min(computeMargin(i, start), computeMargin(i, end));
      double overshoot = sag - Math.abs(end - start);
      if (resolved && overshoot > Math.max(margin, 0)) {
        resolved = isNegligible(Math.min(overshoot - margin, sag), i, step);
      }
      // A sharp turn, as of a distance near its zero, has no curvature before it.
      double extrapolatedMargin = computeMargin(i, start + previousSlopes[i] * length);
      if (resolved && extrapolatedMargin < 0 && margin > 0) {
        resolved = isNegligible(-extrapolatedMargin, i, step);
      }
    }
    return resolved;
  }

  /// Returns the distance of `value` from the nearer bound; negative beyond it.
  private double computeMargin(int index, double value) {
    return Math.min(value - lowerBounds[index], upperBounds[index] - value);
  }

  private @Nullable Event findFirstCrossing(AcceptedStep step, double endTime) {
    Event first = null;
    for (int i = 0; i < startValues.length; i++) {
      boolean upward = endValues[i] > upperBounds[i];
      if (!upward && !(endValues[i] < lowerBounds[i])) {
        continue;
      }
      double sign = upward ? 1 : -1;
      double bound = upward ? upperBounds[i] : lowerBounds[i];
      if (isNegligible(sign * (endValues[i] - bound), i, step) || skipSaturation(i)) {
        continue;
      }
      // A value that starts on its bound has to pass the tolerance, so that time advances.
      boolean startsInside = i < switchCount && sign * (bound - startValues[i]) > 0;
      double tolerance = i < switchCount ? tolerances[i] : WEIGHT_TOLERANCE;
      double level = startsInside ? bound : bound + sign * tolerance;
      double time = findRoot(step, i, level, sign, endTime);
      if (first == null || time < first.time()) {
        first = new Event(time, i, upward);
      }
    }
    return first;
  }

  /// Moves a saturation to its other branch if the step ends there, and returns whether it did.
  private boolean skipSaturation(int index) {
    if (index >= switchCount || geometry.kinds[index] != SwitchKind.SATURATION) {
      return false;
    }
    double branch = SwitchKind.SATURATION.findBranch(stepEndValues[index]);
    if (branch == mode.branches[index]) {
      return false;
    }
    mode.branches[index] = branch;
    updateBounds(index, endValues[index]);
    return true;
  }

  /// Returns a time just after the value `index` passes `level`, by the Illinois method.
  private double findRoot(AcceptedStep step, int index, double level, double sign, double endTime) {
    double before = startTime;
    double after = endTime;
    double residualBefore = Math.min(0, sign * (startValues[index] - level));
    double residualAfter = sign * (endValues[index] - level);
    double tolerance = Math.max(ROOT_TOLERANCE * (after - before), 4 * Math.ulp(after));
    double[] values = new double[startValues.length];
    int previousSide = 0;
    for (int k = 0; k < MAX_ROOT_ITERATION_COUNT && after - before > 2 * tolerance; k++) {
      double secant = before + (after - before) * residualBefore / (residualBefore - residualAfter);
      double time =
          Double.isNaN(secant)
              ? (before + after) / 2
              : Math.min(Math.max(secant, before + tolerance), after - tolerance);
      computeValues(time, step.interpolateState(time), values);
      double residual = sign * (values[index] - level);
      if (residual >= 0) {
        after = time;
        residualAfter = residual;
        residualBefore /= previousSide > 0 ? 2 : 1;
        previousSide = 1;
      } else {
        before = time;
        residualBefore = residual;
        residualAfter /= previousSide < 0 ? 2 : 1;
        previousSide = -1;
      }
    }
    return after;
  }

  /// Sets the interval of a value, widened to contain `value`.
  private void updateBounds(int index, double value) {
    boolean isWeight = index >= switchCount;
    double lower = isWeight ? 0 : geometry.kinds[index].getLowerBound(mode.branches[index]);
    double upper = isWeight ? 1 : geometry.kinds[index].getUpperBound(mode.branches[index]);
    lowerBounds[index] = value < lower ? value : lower;
    upperBounds[index] = value > upper ? value : upper;
    if (!isWeight && !geometry.isTracked(index)) {
      removeBounds(index);
    }
  }

  private void removeBounds(int index) {
    lowerBounds[index] = Double.NEGATIVE_INFINITY;
    upperBounds[index] = Double.POSITIVE_INFINITY;
  }

  /// Returns whether `excess` is within the tolerance of the value `index`. A tolerance is local,
  /// so one from an earlier window is recomputed before it may hide anything.
  private boolean isNegligible(double excess, int index, AcceptedStep step) {
    if (index >= switchCount) {
      return excess <= WEIGHT_TOLERANCE;
    }
    if (tolerances.length == 0 || (excess <= tolerances[index] && toleranceTime != startTime)) {
      tolerances =
          geometry.computeValueTolerances(
              startTime, step.interpolateState(startTime), mode.branches);
      toleranceTime = startTime;
    }
    return excess <= tolerances[index];
  }

  private void computeStepValues(AcceptedStep step, double time, double[] values) {
    if (time == step.endTime()) {
      System.arraycopy(stepEndValues, 0, values, 0, values.length);
    } else {
      computeValues(time, step.interpolateState(time), values);
    }
  }

  private void computeValues(double time, double[] state, double[] values) {
    geometry.updateUntrackedBranches(time, state, mode.branches);
    geometry.system.computeSwitchingValues(time, state, mode.branches, values);
    if (mode.isSliding()) {
      mode.updateWeights(time, state);
      System.arraycopy(mode.weights, 0, values, switchCount, mode.weights.length);
    }
  }

  private void swapEndAndThird(double endTime) {
    double[] values = thirdValues;
    thirdValues = endValues;
    endValues = values;
    thirdTime = endTime;
  }

  private void advanceWindow(double endTime) {
    for (int i = 0; i < startValues.length; i++) {
      previousSlopes[i] = (endValues[i] - startValues[i]) / (endTime - startTime);
    }
    double[] values = thirdValues;
    thirdValues = startValues;
    startValues = endValues;
    endValues = values;
    thirdTime = startTime;
    startTime = endTime;
    double[] unused = previousCurvatures;
    previousCurvatures = curvatures;
    curvatures = unused;
  }
}
