package org.ctrlbench.fvi.backend;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.models.score.EpisodeResult;
import org.jspecify.annotations.Nullable;

/// Accumulates the result of one validation episode, as [ValidationSpec] defines it. It copies the
/// states that it keeps. Each value is the quadratic value scale |e|².
public final class EpisodeRecorder {
  private final ValidationSpec spec;
  private final double[] halfRanges;
  private final double[] goal;
  private final double initialValue;
  private final List<double[]> states = new ArrayList<>();
  private final List<Double> times = new ArrayList<>();
  private double elapsedSeconds;
  private double runningCost;
  private int stepCount;
  private @Nullable EpisodeResult result;

  public EpisodeRecorder(
      ValidationSpec spec, List<Double> halfRanges, double[] initialState, double initialValue) {
    this.spec = spec;
    this.halfRanges = halfRanges.stream().mapToDouble(Double::doubleValue).toArray();
    this.initialValue = initialValue;
    goal = new double[halfRanges.size()];
    recordState(initialState);
  }

  /// Records a step that ended at `x`, where the value is `value`.
  public void recordStep(double[] x, double stepCost, double stepSeconds, double value) {
    stepCount++;
    runningCost += stepCost;
    elapsedSeconds += stepSeconds;
    double distance = computeDistance(x, goal);
    if (!Double.isFinite(runningCost) || Double.isNaN(distance)) {
      finishEpisode(x, Outcome.STALLED, false, value);
    } else if (spec.criteria().hasDiverged(distance)) {
      finishEpisode(x, Outcome.ESCAPED, false, value);
    } else if (spec.criteria().hasConverged(value, initialValue)) {
      finishEpisode(x, Outcome.COMPLETED, true, value);
    } else if (elapsedSeconds >= spec.maxSeconds() || stepCount == spec.maxStepCount()) {
      boolean settled =
          elapsedSeconds >= spec.settlingSeconds()
              ? spec.criteria().hasSettled(computeSettlingDistance(x))
              : value < initialValue;
      finishEpisode(x, Outcome.COMPLETED, settled, value);
    } else if (states.size() < ValidationSpec.MAX_POINT_COUNT
        && computeDistance(x, states.getLast()) > computePointSpacing(distance)) {
      recordState(x);
    }
  }

  public boolean isFinished() {
    return result != null;
  }

  /// Returns the result of a finished episode.
  public EpisodeResult getResult() {
    return Objects.requireNonNull(result, "the episode has not finished");
  }

  private void recordState(double[] x) {
    states.add(x.clone());
    times.add(elapsedSeconds);
  }

  private void finishEpisode(double[] x, Outcome outcome, boolean settled, double finalValue) {
    recordState(x);
    result =
        new EpisodeResult(states, times, runningCost + finalValue, outcome, settled, stepCount);
  }

  /// Returns the maximum norm of x − y over the fed-back states, in half-ranges.
  private double computeDistance(double[] x, double[] y) {
    double distance = 0;
    for (int j = 0; j < halfRanges.length; j++) {
      distance = Math.max(distance, Math.abs(x[j] - y[j]) * (1 / halfRanges[j]));
    }
    return distance;
  }

  private double computeSettlingDistance(double[] x) {
    return spec.settlingStateIndices().stream()
        .mapToDouble(j -> Math.abs(x[j]) / halfRanges[j])
        .max()
        .orElse(0);
  }

  private static double computePointSpacing(double goalDistance) {
    return Math.max(
        ValidationSpec.MIN_POINT_SPACING,
        ValidationSpec.RELATIVE_POINT_SPACING * Math.min(1, goalDistance));
  }
}
