package org.ctrlbench.envs.log;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.numerics.Internal;

/// A conditioned log with its model-free analysis: the noise levels, and the discontinuities that
/// no window may span. Step k runs from row k to row k + 1.
@Internal
public final class SegmentedLog {
  /// A step that is this many times as long as the mean of its neighbors is a gap.
  private static final double GAP_RATIO = 2.5;

  /// The neighbors on each side of a step, for [#GAP_RATIO].
  private static final int NEIGHBOR_COUNT = 4;

  /// An increment that is this many times the nearby increments and the noise is a jump.
  private static final double JUMP_RATIO = 10;

  /// A state's jump is at least this fraction of its half-range.
  private static final double MIN_JUMP_FRACTION = 0.02;

  /// A log is noisy if a state's noise exceeds this fraction of its standard deviation.
  private static final double NOISE_THRESHOLD = 0.01;

  private static final int MIN_SEGMENT_STEP_COUNT = 4;

  /// The rows from `firstRow` to `lastRow`, inclusive.
  public record Segment(int firstRow, int lastRow) {
    public int getStepCount() {
      return lastRow - firstRow;
    }
  }

  private final Log log;
  private final int stateCount;
  private final double[] noiseStandardDeviations;
  private final boolean isNoisy;

  /// The steps of zero duration, and those from one episode to the next.
  private final BitSet instantaneousSteps = new BitSet();

  /// The steps that are an episode boundary, a gap or a jump in the state.
  private final BitSet discontinuousSteps = new BitSet();

  private final BitSet inputJumpSteps = new BitSet();
  private int gapCount;
  private int stateJumpCount;
  private int inputChangeCount;
  private int isolatedInputChangeCount;

  /// Analyzes a log that has the states and inputs of `equations`.
  public SegmentedLog(Log recordedLog, Equations equations) {
    this.stateCount = equations.getStates().size();
    this.log = SignalConditioner.conditionSignals(recordedLog, equations);
    this.noiseStandardDeviations = NoiseEstimator.estimateStandardDeviations(log);
    this.isNoisy = IntStream.range(0, stateCount).anyMatch(this::exceedsNoiseThreshold);
    double[] minJumps = new double[stateCount];
    Arrays.setAll(
        minJumps,
        i ->
            Math.max(
                JUMP_RATIO * noiseStandardDeviations[i],
                MIN_JUMP_FRACTION * equations.getStates().get(i).range().getHalfWidth()));
    for (int step = 0; step + 1 < log.getRowCount(); step++) {
      if (!(log.getStepSeconds(step) > 0) || log.isEpisodeStart(step + 1)) {
        instantaneousSteps.set(step);
      }
    }
    for (int step = 0; step + 1 < log.getRowCount(); step++) {
      classifyStep(step, minJumps);
    }
  }

  /// Returns the log with its angles unwrapped and its inputs clamped to their limits.
  public Log getLog() {
    return log;
  }

  /// Returns the standard deviation of each signal's noise, in physical units.
  public double[] getNoiseStandardDeviations() {
    return noiseStandardDeviations.clone();
  }

  /// Returns whether the noise of any state exceeds 1 % of that state's standard deviation.
  public boolean isNoisy() {
    return isNoisy;
  }

  public int getGapCount() {
    return gapCount;
  }

  /// Returns the number of jumps in the state, as caused by an unmarked reset or an outlier.
  public int getStateJumpCount() {
    return stateJumpCount;
  }

  /// Returns whether an input jumps at an unknown time between two rows.
  public boolean hasInputJumps() {
    return !inputJumpSteps.isEmpty();
  }

  /// Returns whether at least half of the input's changes have a constant step on both sides.
  public boolean isInputPiecewiseConstant() {
    return 2 * isolatedInputChangeCount >= inputChangeCount;
  }

  /// Returns the maximal segments without a discontinuity that are long enough to integrate. The
  /// time of a jump in a smooth input is unknown, so such a jump also ends a segment.
  public List<Segment> findSegments(InputInterpolation interpolation) {
    var lastRows = (BitSet) discontinuousSteps.clone();
    if (interpolation == InputInterpolation.SMOOTH) {
      lastRows.or(inputJumpSteps);
    }
    lastRows.set(log.getRowCount() - 1);
    var segments = new ArrayList<Segment>();
    for (int row = 0; row < log.getRowCount(); row = lastRows.nextSetBit(row) + 1) {
      var segment = new Segment(row, lastRows.nextSetBit(row));
      if (segment.getStepCount() >= MIN_SEGMENT_STEP_COUNT && getDurationSeconds(segment) > 0) {
        segments.add(segment);
      }
    }
    return segments;
  }

  /// Returns the rows of each episode, including any discontinuities within it.
  public List<Segment> findEpisodes() {
    BitSet boundaries = log.getEpisodeStarts();
    boundaries.set(log.getRowCount());
    var episodes = new ArrayList<Segment>();
    for (int row = 0; row < log.getRowCount(); row = boundaries.nextSetBit(row + 1)) {
      episodes.add(new Segment(row, boundaries.nextSetBit(row + 1) - 1));
    }
    return episodes;
  }

  public double getDurationSeconds(Segment segment) {
    return log.getTime(segment.lastRow()) - log.getTime(segment.firstRow());
  }

  boolean hasEqualInputs(int row, int otherRow) {
    for (int j = stateCount; j < log.getSignalCount(); j++) {
      double[] input = log.getSignalArray(j);
      if (input[row] != input[otherRow]) {
        return false;
      }
    }
    return true;
  }

  private boolean exceedsNoiseThreshold(int stateIndex) {
    double[] values = log.getSignalArray(stateIndex);
    double mean = Arrays.stream(values, 0, log.getRowCount()).average().orElse(0);
    double variance =
        Arrays.stream(values, 0, log.getRowCount())
            .map(x -> (x - mean) * (x - mean))
            .average()
            .orElse(0);
    return noiseStandardDeviations[stateIndex] > NOISE_THRESHOLD * Math.sqrt(variance);
  }

  private void classifyStep(int step, double[] minJumps) {
    if (log.isEpisodeStart(step + 1)) {
      discontinuousSteps.set(step);
    } else if (isGap(step)) {
      discontinuousSteps.set(step);
      gapCount++;
    } else if (isStateJump(step, minJumps)) {
      // An outlier is two consecutive jumps, and counts once.
      stateJumpCount += step > 0 && discontinuousSteps.get(step - 1) ? 0 : 1;
      discontinuousSteps.set(step);
    } else if (!hasEqualInputs(step, step + 1)) {
      inputChangeCount++;
      boolean isIsolated =
          hasEqualInputs(Math.max(0, step - 1), step)
              && hasEqualInputs(step + 1, Math.min(step + 2, log.getRowCount() - 1));
      isolatedInputChangeCount += isIsolated ? 1 : 0;
      if (isInputJump(step)) {
        inputJumpSteps.set(step);
      }
    }
  }

  private boolean isGap(int step) {
    double totalSeconds = 0;
    int count = 0;
    for (int neighbor = step - NEIGHBOR_COUNT; neighbor <= step + NEIGHBOR_COUNT; neighbor++) {
      if (neighbor != step && hasDuration(neighbor)) {
        totalSeconds += log.getStepSeconds(neighbor);
        count++;
      }
    }
    return log.getStepSeconds(step) * count > GAP_RATIO * totalSeconds;
  }

  private boolean isStateJump(int step, double[] minJumps) {
    for (int i = 0; i < stateCount; i++) {
      double increment = Math.abs(log.getIncrement(i, step));
      if (increment > minJumps[i]) {
        // The adjacent steps are skipped, because an outlier affects two steps.
        double nearbyDerivative =
            Math.max(
                Math.abs(estimateDerivative(i, step - 2)),
                Math.abs(estimateDerivative(i, step + 2)));
        if (nearbyDerivative > 0
            ? increment > JUMP_RATIO * nearbyDerivative * log.getStepSeconds(step)
            : hasDuration(step - 2) || hasDuration(step + 2)) {
          return true;
        }
      }
    }
    return false;
  }

  /// An input jumps if its derivative lies outside the interval between its neighbors' derivatives,
  /// by much more than those differ from the next ones.
  private boolean isInputJump(int step) {
    for (int j = stateCount; j < log.getSignalCount(); j++) {
      double previous = estimateDerivative(j, step - 1);
      double current = estimateDerivative(j, step);
      double next = estimateDerivative(j, step + 1);
      double excess =
          Math.max(current - Math.max(previous, next), Math.min(previous, next) - current);
      double minJump =
          JUMP_RATIO * noiseStandardDeviations[j] + 1e-9 * Math.abs(log.getValue(j, step));
      if (excess * log.getStepSeconds(step) > minJump) {
        double nearbyDifference =
            Math.max(
                Math.abs(previous - estimateDerivative(j, step - 2)),
                Math.abs(next - estimateDerivative(j, step + 2)));
        if (excess > JUMP_RATIO / 3 * nearbyDifference) {
          return IntStream.rangeClosed(step - 2, step + 2).allMatch(this::hasDuration);
        }
      }
    }
    return false;
  }

  private boolean hasDuration(int step) {
    return step >= 0 && step + 1 < log.getRowCount() && !instantaneousSteps.get(step);
  }

  /// Returns the difference quotient over a step, or 0 if the step has no duration.
  private double estimateDerivative(int signalIndex, int step) {
    return hasDuration(step) ? log.getIncrement(signalIndex, step) / log.getStepSeconds(step) : 0;
  }
}
