package org.ctrlbench.models.identification;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.log.SegmentedLog;

/// Reduces logs to a bounded number of rows. It first averages rows, as far as the dynamics allow,
/// and then selects blocks of rows: the most active ones, and others at even spacing.
final class SeriesSampler {
  /// An averaged row spans at most this fraction of the fast time constant.
  private static final double MAX_NORMALIZED_STEP = 0.08;

  private static final int SELECTED_BLOCK_COUNT = 12;

  private record Block(int logIndex, SegmentedLog.Segment segment, boolean isContinuation) {}

  private final NominalPlant nominal;
  private final List<SegmentedLog> logs;
  private final SensorStatistics sensors;
  private final List<List<SegmentedLog.Segment>> segments;
  private final long rowCount;
  private final double rowSeconds;

  /// Creates a sampler of the continuous segments that `segmentFinder` gives for each log.
  SeriesSampler(
      NominalPlant nominal,
      List<SegmentedLog> logs,
      SensorStatistics sensors,
      Function<SegmentedLog, List<SegmentedLog.Segment>> segmentFinder) {
    this.nominal = nominal;
    this.logs = logs;
    this.sensors = sensors;
    this.segments = logs.stream().map(segmentFinder).toList();
    long count = 0;
    double seconds = 0;
    for (int k = 0; k < logs.size(); k++) {
      for (SegmentedLog.Segment segment : segments.get(k)) {
        count += segment.getStepCount();
        seconds += logs.get(k).getDurationSeconds(segment);
      }
    }
    this.rowCount = count;
    this.rowSeconds = seconds / Math.max(1, count);
  }

  long getRowCount() {
    return rowCount;
  }

  /// Returns data with about `maxRowCount` rows at most.
  FitData sampleRows(int maxRowCount) {
    long segmentCount = Math.max(1, segments.stream().mapToLong(List::size).sum());
    double maxAveragedCount =
        Math.min(
            MAX_NORMALIZED_STEP * nominal.getFastTimeConstant() / rowSeconds,
            rowCount / (8.0 * Series.MIN_STEP_COUNT * segmentCount));
    int averagedCount =
        (int) Math.max(1, Math.min((double) Math.ceilDiv(rowCount, maxRowCount), maxAveragedCount));
    long rowBudget = (long) maxRowCount * averagedCount;
    List<Block> blocks =
        splitSegments((int) Math.min(rowCount + 1, rowBudget / SELECTED_BLOCK_COUNT));
    BitSet selected = selectBlocks(blocks, rowBudget);
    var series = new ArrayList<Series>();
    for (int first = selected.nextSetBit(0); first >= 0; ) {
      int last = first;
      while (selected.get(last + 1) && blocks.get(last + 1).isContinuation()) {
        last++;
      }
      int logIndex = blocks.get(first).logIndex();
      var segment =
          new SegmentedLog.Segment(
              blocks.get(first).segment().firstRow(), blocks.get(last).segment().lastRow());
      RowBlock rows =
          RowBlock.copySegment(
              logIndex,
              logs.get(logIndex),
              segment,
              sensors.measuredStates,
              nominal.n,
              averagedCount);
      series.add(new Series(rows, 0, rows.times().length - 1));
      first = selected.nextSetBit(last + 1);
    }
    return new FitData(sensors, series);
  }

  private List<Block> splitSegments(int blockStepCount) {
    var blocks = new ArrayList<Block>();
    for (int k = 0; k < logs.size(); k++) {
      for (SegmentedLog.Segment segment : segments.get(k)) {
        for (int row = segment.firstRow(); row < segment.lastRow(); row += blockStepCount) {
          int lastRow = Math.min(segment.lastRow(), row + blockStepCount);
          blocks.add(
              new Block(k, new SegmentedLog.Segment(row, lastRow), row > segment.firstRow()));
        }
      }
    }
    return blocks;
  }

  private BitSet selectBlocks(List<Block> blocks, long rowBudget) {
    var selected = new BitSet();
    if (rowCount <= rowBudget) {
      selected.set(0, blocks.size());
      return selected;
    }
    double[] activities = blocks.stream().mapToDouble(this::computeActivity).toArray();
    Iterator<Integer> byActivity =
        IntStream.range(0, blocks.size())
            .boxed()
            .sorted(Comparator.comparingDouble(k -> -activities[k]))
            .iterator();
    long selectedRowCount = 0;
    for (int turn = 0; selectedRowCount < rowBudget && byActivity.hasNext(); turn++) {
      // Multiples of the golden ratio are spread evenly, however many are taken.
      int index =
          turn % 2 == 0
              ? byActivity.next()
              : (int) ((turn - 1) / 2.0 * (Math.sqrt(5) - 1) / 2 % 1 * blocks.size());
      if (!selected.get(index)) {
        selected.set(index);
        selectedRowCount += blocks.get(index).segment().getStepCount();
      }
    }
    return selected;
  }

  /// Returns the sum over the signals of their variance in `block`, relative to that in all logs.
  private double computeActivity(Block block) {
    double activity = 0;
    for (int i : sensors.measuredStates) {
      activity += computeVariance(block, i) / Math.pow(sensors.stateDeviations[i], 2);
    }
    for (int l = 0; l < nominal.m; l++) {
      activity += computeVariance(block, nominal.n + l) / Math.pow(sensors.inputDeviations[l], 2);
    }
    return activity;
  }

  private double computeVariance(Block block, int signalIndex) {
    Log log = logs.get(block.logIndex()).getLog();
    SegmentedLog.Segment segment = block.segment();
    double origin = log.getValue(signalIndex, segment.firstRow());
    double sum = 0;
    double sumOfSquares = 0;
    for (int row = segment.firstRow(); row <= segment.lastRow(); row++) {
      double value = log.getValue(signalIndex, row) - origin;
      sum += value;
      sumOfSquares += value * value;
    }
    int count = segment.getStepCount() + 1;
    return sumOfSquares / count - Math.pow(sum / count, 2);
  }
}
