package org.ctrlbench.models.identification;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.log.SegmentedLog;

/// Model-free statistics of the logs, which initialize and bound the noise model.
final class SensorStatistics {
  /// No sensor is assumed to be more precise than this fraction of its signal's variation.
  private static final double MIN_RELATIVE_NOISE = 1e-5;

  /// No signal is assumed to vary by less than this fraction of its scale.
  private static final double MIN_RELATIVE_VARIATION = 1e-4;

  private static final int MAX_SAMPLED_ROW_COUNT = 20_000;

  /// The time after which the errors of a model are taken to be independent.
  final double correlationSeconds;

  /// The indices of the states that every log measures.
  final int[] measuredStates;

  /// The standard deviation of each state; for an unmeasured state, a guess from the others.
  final double[] stateDeviations;

  final double[] inputDeviations;

  /// The magnitude of the variation of each entry of dx/dt in the logs.
  final double[] rateScales;

  /// The variance of each sensor's noise in one row, from the roughness of its signal.
  final double[] noiseVariances;

  /// The lower bound of each sensor's noise variance, which includes its quantization.
  final double[] minNoiseVariances;

  SensorStatistics(NominalPlant nominal, List<SegmentedLog> logs) {
    this.correlationSeconds = 2 * nominal.getSlowTimeConstant();
    this.measuredStates =
        IntStream.range(0, nominal.n)
            .filter(i -> logs.stream().allMatch(log -> log.getLog().hasSignal(i)))
            .toArray();
    this.stateDeviations = new double[nominal.n];
    double meanSquare = 0;
    for (int i : measuredStates) {
      stateDeviations[i] = computeDeviation(logs, i, nominal.halfRanges[i]);
      meanSquare += Math.pow(stateDeviations[i] / nominal.halfRanges[i], 2) / measuredStates.length;
    }
    for (int i = 0; i < nominal.n; i++) {
      if (stateDeviations[i] == 0) {
        stateDeviations[i] = Math.sqrt(meanSquare) * nominal.halfRanges[i];
      }
    }
    this.inputDeviations = new double[nominal.m];
    Arrays.setAll(
        inputDeviations, l -> computeDeviation(logs, nominal.n + l, nominal.inputScales[l]));
    this.rateScales = nominal.computeRateScales(stateDeviations, inputDeviations);
    this.noiseVariances = new double[measuredStates.length];
    this.minNoiseVariances = new double[measuredStates.length];
    double rowCount = logs.stream().mapToLong(log -> log.getLog().getRowCount()).sum();
    for (int j = 0; j < measuredStates.length; j++) {
      int i = measuredStates[j];
      minNoiseVariances[j] = Math.pow(MIN_RELATIVE_NOISE * stateDeviations[i], 2);
      for (SegmentedLog log : logs) {
        double weight = log.getLog().getRowCount() / rowCount;
        noiseVariances[j] += weight * Math.pow(log.getNoiseStandardDeviations()[i], 2);
        minNoiseVariances[j] += weight * Math.pow(findResolution(log.getLog(), i), 2) / 12;
      }
      noiseVariances[j] = Math.max(noiseVariances[j], minNoiseVariances[j]);
    }
  }

  /// Returns the index of the sensor of the state `stateIndex`, or a negative number.
  int findSensorIndex(int stateIndex) {
    return Arrays.binarySearch(measuredStates, stateIndex);
  }

  private static double computeDeviation(List<SegmentedLog> logs, int signalIndex, double scale) {
    double origin = logs.getFirst().getLog().getValue(signalIndex, 0);
    double count = 0;
    double sum = 0;
    double sumOfSquares = 0;
    for (SegmentedLog source : logs) {
      Log log = source.getLog();
      for (int row = 0; row < log.getRowCount(); row++) {
        double value = log.getValue(signalIndex, row) - origin;
        count++;
        sum += value;
        sumOfSquares += value * value;
      }
    }
    double variance = Math.max(0, sumOfSquares / count - Math.pow(sum / count, 2));
    return Math.max(Math.sqrt(variance), MIN_RELATIVE_VARIATION * scale);
  }

  /// Returns the smallest change of a signal if it is frequent, as a quantizer's step is, and
  /// otherwise 0.
  private static double findResolution(Log log, int signalIndex) {
    int stride = 1 + log.getRowCount() / MAX_SAMPLED_ROW_COUNT;
    double[] changes =
        IntStream.iterate(1, row -> row < log.getRowCount(), row -> row + stride)
            .mapToDouble(row ->
                Math.abs(log.getValue(signalIndex, row) - log.getValue(signalIndex, row - 1)))
            .filter(change -> change > 0)
            .sorted()
            .toArray();
    int quantileIndex = Math.max(8, changes.length / 50);
    if (quantileIndex >= changes.length || changes[quantileIndex] > 1.01 * changes[0]) {
      return 0;
    }
    // A ramp also has equal changes, but they are not followed by a gap up to twice their size.
    double step = changes[0];
    return Arrays.stream(changes).anyMatch(change -> change > 1.1 * step && change < 1.9 * step)
        ? 0
        : step;
  }
}
