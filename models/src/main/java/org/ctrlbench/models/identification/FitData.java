package org.ctrlbench.models.identification;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/// The series to which a model is fitted. Their steps are numbered consecutively, and are divided
/// into folds of consecutive steps for cross-validation.
final class FitData {
  private static final int MAX_FOLD_COUNT = 24;
  private static final int MIN_FOLD_COUNT = 5;
  private static final int MIN_FOLD_STEP_COUNT = 8;

  final SensorStatistics sensors;
  final List<Series> series;
  final int stepCount;
  final int foldCount;

  /// The median duration of a step.
  final double stepSeconds;

  FitData(SensorStatistics sensors, List<Series> candidates) {
    this.sensors = sensors;
    this.series =
        candidates.stream().filter(s -> s.getStepCount() >= Series.MIN_STEP_COUNT).toList();
    this.stepCount = series.stream().mapToInt(Series::getStepCount).sum();
    double seconds = series.stream().mapToDouble(Series::getDurationSeconds).sum();
    int independentCount = Math.max(series.size(), (int) (seconds / sensors.correlationSeconds));
    this.foldCount =
        Math.clamp(
            stepCount / MIN_FOLD_STEP_COUNT,
            2,
            Math.clamp(independentCount, MIN_FOLD_COUNT, MAX_FOLD_COUNT));
    int stride = 1 + stepCount / 1000;
    double[] steps =
        series.stream()
            .flatMapToDouble(s ->
                IntStream.iterate(0, k -> k < s.getStepCount(), k -> k + stride)
                    .mapToDouble(s::getStepSeconds))
            .sorted()
            .toArray();
    this.stepSeconds = steps.length == 0 ? Double.NaN : steps[steps.length / 2];
  }

  int getFoldIndex(int stepIndex) {
    return (int) ((long) stepIndex * foldCount / stepCount);
  }

  /// Returns the number of log rows that are averaged into one.
  int getAveragedRowCount() {
    return series.getFirst().block().averagedRowCount();
  }

  /// Returns the time between two rows of the logs.
  double getRowSeconds() {
    return stepSeconds / getAveragedRowCount();
  }

  /// Returns the duration of the series in which the median step lies.
  double computeTypicalSeriesSeconds() {
    int remainingCount = stepCount / 2;
    for (Series s :
        series.stream().sorted(Comparator.comparingInt(Series::getStepCount)).toList()) {
      remainingCount -= s.getStepCount();
      if (remainingCount < 0) {
        return s.getDurationSeconds();
      }
    }
    return 0;
  }

  /// Returns the data without the rows whose input was not recorded, for any delay from
  /// `minDelaySeconds` to `maxDelaySeconds`.
  FitData trimForDelays(double minDelaySeconds, double maxDelaySeconds) {
    double tolerance = 1e-3 * stepSeconds;
    var trimmed = new ArrayList<Series>();
    for (Series s : series) {
      double[] times = s.block().times();
      int firstRow = s.firstRow();
      int lastRow = s.lastRow();
      while (firstRow < lastRow && times[firstRow] - maxDelaySeconds + tolerance < times[0]) {
        firstRow++;
      }
      while (firstRow < lastRow
          && times[lastRow] - minDelaySeconds - tolerance > times[times.length - 1]) {
        lastRow--;
      }
      trimmed.add(new Series(s.block(), firstRow, lastRow));
    }
    return new FitData(sensors, trimmed);
  }

  /// Returns the data without the steps whose indices are in `excludedSteps`.
  FitData excludeSteps(BitSet excludedSteps) {
    return new FitData(sensors, findRuns(excludedSteps, false));
  }

  /// Returns the maximal runs of steps whose bit in `steps` equals `value`.
  List<Series> findRuns(BitSet steps, boolean value) {
    var runs = new ArrayList<Series>();
    int firstStep = 0;
    for (Series s : series) {
      int runStart = 0;
      for (int k = 0; k <= s.getStepCount(); k++) {
        if (k == s.getStepCount() || steps.get(firstStep + k) != value) {
          if (k > runStart) {
            runs.add(s.slice(runStart, k));
          }
          runStart = k + 1;
        }
      }
      firstStep += s.getStepCount();
    }
    return runs;
  }
}
