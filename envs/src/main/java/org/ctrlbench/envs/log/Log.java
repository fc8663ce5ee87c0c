package org.ctrlbench.envs.log;

import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;

/// An immutable recorded trajectory, in the task's physical units. The signals are the physical
/// states followed by the inputs.
///
/// Time is non-decreasing within an episode. Two rows with equal times are the left and right
/// limits of a jump in the input.
public final class Log {
  /// 2 GB of memory.
  private static final long MAX_VALUE_COUNT = 250_000_000;

  // The arrays may be longer than rowCount: trimming them would double the peak memory.
  private final double[] times;
  private final double[][] signals;

  private final String name;
  private final int rowCount;
  private final BitSet episodeStarts;
  private final List<String> notes;

  private Log(
      String name,
      int rowCount,
      double[] times,
      double[][] signals,
      BitSet episodeStarts,
      List<String> notes) {
    this.name = name;
    this.rowCount = rowCount;
    this.times = times;
    this.signals = signals;
    this.episodeStarts = episodeStarts;
    this.notes = List.copyOf(notes);
  }

  public String getName() {
    return name;
  }

  public int getRowCount() {
    return rowCount;
  }

  /// Returns the conversions and omissions that were applied to the recorded data.
  public List<String> getNotes() {
    return notes;
  }

  /// Returns the number of states plus the number of inputs.
  public int getSignalCount() {
    return signals.length;
  }

  /// Returns whether a signal is recorded. The column of a state without a sensor is NaN.
  public boolean hasSignal(int signalIndex) {
    return rowCount == 0 || !Double.isNaN(signals[signalIndex][0]);
  }

  /// Returns the time of a row, in seconds.
  public double getTime(int row) {
    return times[Objects.checkIndex(row, rowCount)];
  }

  public double getValue(int signalIndex, int row) {
    return signals[signalIndex][Objects.checkIndex(row, rowCount)];
  }

  /// Returns a read-only view of every row's time.
  public DoubleBuffer getTimes() {
    return DoubleBuffer.wrap(times, 0, rowCount).asReadOnlyBuffer();
  }

  /// Returns a read-only view of every row's value of one signal.
  public DoubleBuffer getSignal(int signalIndex) {
    return DoubleBuffer.wrap(signals[signalIndex], 0, rowCount).asReadOnlyBuffer();
  }

  /// Returns a copy of the set of rows at which the plant was reset.
  public BitSet getEpisodeStarts() {
    return (BitSet) episodeStarts.clone();
  }

  /// Returns the time from `row` to `row + 1`.
  public double getStepSeconds(int row) {
    return times[row + 1] - times[row];
  }

  boolean isEpisodeStart(int row) {
    return episodeStarts.get(row);
  }

  /// Returns the change of a signal from `row` to `row + 1`.
  double getIncrement(int signalIndex, int row) {
    return signals[signalIndex][row + 1] - signals[signalIndex][row];
  }

  /// Returns the backing array of the times, which the caller must not modify.
  double[] getTimeArray() {
    return times;
  }

  /// Returns the backing array of a signal, which the caller must not modify.
  double[] getSignalArray(int signalIndex) {
    return signals[signalIndex];
  }

  /// Returns a log with the same rows and episodes. It takes ownership of `newSignals`.
  Log withSignals(double[][] newSignals, List<String> newNotes) {
    return new Log(name, rowCount, times, newSignals, episodeStarts, newNotes);
  }

  /// Builds a log row by row.
  public static final class Builder {
    private static final int INITIAL_CAPACITY = 1024;

    private final String name;
    private final double[][] signals;
    private final BitSet episodeStarts = new BitSet();
    private double[] times = new double[INITIAL_CAPACITY];
    private int rowCount;

    /// Creates a builder for `signalCount` signals: the states plus the inputs.
    public Builder(String name, int signalCount) {
      this.name = name;
      this.signals = new double[signalCount][INITIAL_CAPACITY];
    }

    /// Marks the next row as the start of an episode.
    public void startEpisode() {
      episodeStarts.set(rowCount);
    }

    /// Appends a row. `values` holds the states followed by the inputs.
    public void addRow(double timeSeconds, double[] values) {
      if (rowCount == times.length) {
        increaseCapacity();
      }
      times[rowCount] = timeSeconds;
      for (int k = 0; k < signals.length; k++) {
        signals[k][rowCount] = values[k];
      }
      rowCount++;
    }

    public int getRowCount() {
      return rowCount;
    }

    /// Returns the rows added so far. Rows that are added later do not change the result.
    public Log build(List<String> notes) {
      return new Log(name, rowCount, times, signals.clone(), (BitSet) episodeStarts.clone(), notes);
    }

    private void increaseCapacity() {
      int maxRowCount = (int) (MAX_VALUE_COUNT / (signals.length + 1));
      if (rowCount >= maxRowCount) {
        throw new BadInputException(LogError.TOO_MANY_ROWS, maxRowCount)
            .withLocation(ErrorLocation.ofFile(name));
      }
      int capacity = (int) Math.min(maxRowCount, 2L * rowCount);
      times = Arrays.copyOf(times, capacity);
      Arrays.setAll(signals, k -> Arrays.copyOf(signals[k], capacity));
    }
  }
}
