package org.ctrlbench.models.identification;

/// The rows of `block` from `firstRow` to `lastRow`, inclusive, over which the filter runs without
/// a restart. Inputs before `firstRow` remain available to a delay.
record Series(RowBlock block, int firstRow, int lastRow) {
  /// A shorter series is discarded.
  static final int MIN_STEP_COUNT = 4;

  int getStepCount() {
    return lastRow - firstRow;
  }

  /// Returns the time of the row at `offset` from the first.
  double getTime(int offset) {
    return block.times()[firstRow + offset];
  }

  /// Returns the duration of the step that starts at the row at `offset`.
  double getStepSeconds(int offset) {
    return getTime(offset + 1) - getTime(offset);
  }

  double getDurationSeconds() {
    return getTime(getStepCount()) - getTime(0);
  }

  /// Returns the reading of the sensor `sensorIndex` in the row at `offset` from the first.
  double getMeasurement(int sensorIndex, int offset) {
    return block.measurements()[sensorIndex][firstRow + offset];
  }

  /// Returns the rows from `firstOffset` to `lastOffset`, inclusive.
  Series slice(int firstOffset, int lastOffset) {
    return new Series(block, firstRow + firstOffset, firstRow + lastOffset);
  }
}
