package org.ctrlbench.experiments.recording;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.Matrices;

/// Collects states and inputs into a log, adding Gaussian measurement noise to the states.
final class LogRecorder {
  static final int MAX_ROW_COUNT = 20_000_000;

  private final Log.Builder builder;
  private final double[][] SxInverse;
  private final double[] noiseStandardDeviations;
  private final SplittableRandom random;
  private final boolean isNoisy;
  private final int stateCount;

  /// The previous row: the measured state, followed by the input.
  private final double[] row;

  private double previousTime = Double.NaN;

  /// Creates an empty recorder.
  ///
  /// @param noiseStandardDeviation in design units for a feedback state, and in half-ranges for a
  ///   hidden one
  LogRecorder(Problem problem, double noiseStandardDeviation, long seed) {
    Coordinates coordinates = problem.coordinates();
    double[] halfRanges = problem.scales().region().getHalfRanges();
    this.SxInverse = coordinates.SxInverse();
    this.stateCount = SxInverse.length;
    this.row = new double[stateCount + coordinates.getInputCount()];
    this.builder = new Log.Builder("the simulated log", row.length);
    this.isNoisy = noiseStandardDeviation > 0;
    this.random = new SplittableRandom(seed);
    this.noiseStandardDeviations = new double[halfRanges.length];
    Arrays.setAll(
        noiseStandardDeviations,
        i -> noiseStandardDeviation * (i < coordinates.feedbackStateCount() ? 1 : halfRanges[i]));
  }

  void startEpisode() {
    builder.startEpisode();
    previousTime = Double.NaN;
  }

  /// Adds a row. A second row at the same `time` repeats the measurement, and is added only if the
  /// input has changed.
  void addRow(double time, double[] x, double[] u) {
    if (time == previousTime && Arrays.equals(row, stateCount, row.length, u, 0, u.length)) {
      return;
    }
    if (builder.getRowCount() >= MAX_ROW_COUNT) {
      throw new BadInputException(RecordingError.TOO_MANY_ROWS, MAX_ROW_COUNT);
    }
    if (!isNoisy) {
      System.arraycopy(x, 0, row, 0, stateCount);
    } else if (time != previousTime) {
      double[] noise =
          Arrays.stream(noiseStandardDeviations)
              .map(sigma -> sigma * random.nextGaussian())
              .toArray();
      for (int i = 0; i < stateCount; i++) {
        row[i] = x[i] + Matrices.dot(SxInverse[i], noise);
      }
    }
    System.arraycopy(u, 0, row, stateCount, u.length);
    builder.addRow(time, row);
    previousTime = time;
  }

  Log buildLog() {
    return builder.build(List.of());
  }
}
