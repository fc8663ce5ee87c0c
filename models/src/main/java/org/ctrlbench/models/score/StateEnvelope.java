package org.ctrlbench.models.score;

import java.util.Arrays;
import java.util.List;

/// The range of each design state, and the cost, over one time window of a trajectory. States are
/// in half-ranges and angles are not wrapped. A window is mutable until its trajectory has passed
/// it.
final class StateEnvelope {
  private final double startTime;
  private final double startCost;
  private final double[] minima;
  private final double[] maxima;
  private double endTime;
  private double endCost;
  private double peakDistance;

  /// Creates an empty window that starts at `startTime`, with `startCost` accumulated.
  StateEnvelope(double startTime, double startCost, int stateCount) {
    this.startTime = startTime;
    this.startCost = startCost;
    this.minima = new double[stateCount];
    this.maxima = new double[stateCount];
    Arrays.fill(minima, Double.POSITIVE_INFINITY);
    Arrays.fill(maxima, Double.NEGATIVE_INFINITY);
  }

  /// Returns the union of the consecutive `windows`.
  static StateEnvelope mergeWindows(List<StateEnvelope> windows) {
    StateEnvelope first = windows.getFirst();
    var merged = new StateEnvelope(first.startTime, first.startCost, first.minima.length);
    for (StateEnvelope window : windows) {
      merged.addPoint(window.endTime, window.endCost, window.minima, window.peakDistance);
      merged.addPoint(window.endTime, window.endCost, window.maxima, window.peakDistance);
    }
    return merged;
  }

  /// Extends the window to a point whose distance from the trim is `distance`.
  void addPoint(double time, double cost, double[] normalizedState, double distance) {
    endTime = time;
    endCost = cost;
    peakDistance = Math.max(peakDistance, distance);
    for (int i = 0; i < minima.length; i++) {
      minima[i] = Math.min(minima[i], normalizedState[i]);
      maxima[i] = Math.max(maxima[i], normalizedState[i]);
    }
  }

  double getEndTime() {
    return endTime;
  }

  double getEndCost() {
    return endCost;
  }

  double getDuration() {
    return endTime - startTime;
  }

  double getMeanCostRate() {
    return (endCost - startCost) / getDuration();
  }

  /// Returns the largest distance of the feedback states from the trim, with angles wrapped.
  double getPeakDistance() {
    return peakDistance;
  }

  double getMagnitude(int index) {
    return Math.max(maxima[index], -minima[index]);
  }

  double getWidth(int index) {
    return maxima[index] - minima[index];
  }

  double getMaxWidth(int[] indices) {
    double maxWidth = 0;
    for (int index : indices) {
      maxWidth = Math.max(maxWidth, getWidth(index));
    }
    return maxWidth;
  }

  /// Returns the width divided by the duration, which is the mean speed of a monotonic state.
  double getSpeed(int index) {
    return getWidth(index) / getDuration();
  }

  /// Returns how far the ends of a state's range have moved from those in `earlier`.
  double computeShift(int index, StateEnvelope earlier) {
    return Math.max(
        Math.abs(minima[index] - earlier.minima[index]),
        Math.abs(maxima[index] - earlier.maxima[index]));
  }

  /// Returns how far a state leaves the range that it had in `earlier`; negative if it stays
  /// inside.
  double computeExcess(int index, StateEnvelope earlier) {
    return Math.max(earlier.minima[index] - minima[index], maxima[index] - earlier.maxima[index]);
  }
}
