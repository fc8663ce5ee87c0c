package org.ctrlbench.models.identification;

import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.log.SegmentedLog;

/// A copy of consecutive rows of one log, between which the state is continuous.
///
/// @param times the strictly increasing times of the measurements
/// @param measurements for each measured state, its value at each of `times`
/// @param inputTimes non-decreasing; two equal times are the two sides of a jump
/// @param inputs for each input, its value at each of `inputTimes`
/// @param averagedRowCount the number of log rows that are averaged into one
/// @param isInputHeld whether the input is evidently piecewise constant
@SuppressWarnings("ArrayRecordComponent") // Package-private and never compared.
record RowBlock(
    int logIndex,
    double[] times,
    double[][] measurements,
    double[] inputTimes,
    double[][] inputs,
    int averagedRowCount,
    boolean isInputHeld) {
  /// Copies `segment`, averaging each `averagedRowCount` rows. A moving average of all signals
  /// commutes with linear dynamics.
  static RowBlock copySegment(
      int logIndex,
      SegmentedLog source,
      SegmentedLog.Segment segment,
      int[] measuredStates,
      int stateCount,
      int averagedRowCount) {
    Log log = source.getLog();
    double[] inputTimes = average(log.getTimes(), segment, averagedRowCount);
    double[][] inputs = new double[log.getSignalCount() - stateCount][];
    Arrays.setAll(inputs, l -> average(log.getSignal(stateCount + l), segment, averagedRowCount));
    int[] distinctRows =
        IntStream.range(0, inputTimes.length)
            .filter(row -> row == 0 || inputTimes[row] > inputTimes[row - 1])
            .toArray();
    double[][] measurements = new double[measuredStates.length][];
    Arrays.setAll(
        measurements,
        j ->
            selectRows(
                average(log.getSignal(measuredStates[j]), segment, averagedRowCount),
                distinctRows));
    return new RowBlock(
        logIndex,
        selectRows(inputTimes, distinctRows),
        measurements,
        inputTimes,
        inputs,
        averagedRowCount,
        source.isInputPiecewiseConstant());
  }

  private static double[] average(DoubleBuffer column, SegmentedLog.Segment segment, int count) {
    double[] means = new double[(segment.getStepCount() + 1) / count];
    for (int row = 0; row < means.length; row++) {
      double sum = 0;
      for (int k = 0; k < count; k++) {
        sum += column.get(segment.firstRow() + row * count + k);
      }
      means[row] = sum / count;
    }
    return means;
  }

  private static double[] selectRows(double[] values, int[] rows) {
    return rows.length == values.length
        ? values
        : Arrays.stream(rows).mapToDouble(row -> values[row]).toArray();
  }
}
