package org.ctrlbench.models.identification;

import java.util.Arrays;

/// The backward pass of the Kalman smoother. It propagates r, the gradient of the log-likelihood of
/// the later rows with respect to the state, and N, the covariance of r.
final class DisturbanceSmoother {
  /// For each noise level, in the order of [NoiseModel#getLevels]: the sum of the squared scores,
  /// and its expected value. They are equal where the likelihood is stationary in that level.
  final double[] squaredScores;

  final double[] expectedScores;

  /// For each step and noise direction, v · r. The smoothed disturbance is density · (v · r) / √h.
  final double[] directionScores;

  /// The smoothed state at the start of each step.
  final double[] states;

  private final FilterTrace trace;
  private final int n;
  private final double[] r;
  private final double[] N;
  private final double[] product;
  private final double[] transposed;
  private final double[] workspace;

  /// Smooths the latest pass of `filter`.
  DisturbanceSmoother(PredictionFilter filter) {
    this.trace = filter.trace;
    this.n = trace.n;
    FitData data = filter.data;
    this.squaredScores = new double[trace.directionCount + trace.sensorCount];
    this.expectedScores = new double[squaredScores.length];
    this.directionScores = new double[data.stepCount * trace.directionCount];
    this.states = trace.states.clone();
    this.r = new double[n];
    this.N = new double[n * n];
    this.product = new double[n];
    this.transposed = new double[n * n];
    this.workspace = new double[n * n];
    int step = data.stepCount - 1;
    for (Series series : data.series.reversed()) {
      for (int k = 0; k < series.getStepCount(); k++, step--) {
        if (k == 0 || trace.failedSteps.get(step)) {
          Arrays.fill(r, 0);
          Arrays.fill(N, 0);
        }
        if (!trace.failedSteps.get(step)) {
          for (int j = trace.sensorCount - 1; j >= 0; j--) {
            reverseMeasurement(step, j, data.sensors.measuredStates[j]);
          }
          addProcessScores(step);
          reverseTransition(step);
        }
      }
    }
  }

  /// r ← r + eⱼ (e/s − Kᵀr), and N ← Lᵀ N L + eⱼ eⱼᵀ / s with L = I − K eⱼᵀ.
  private void reverseMeasurement(int step, int sensorIndex, int j) {
    int index = step * trace.sensorCount + sensorIndex;
    double variance = trace.weights[index] + multiplyQuadratic(trace.gains, index * n);
    double score =
        trace.errors[index] * trace.weights[index] - multiplyScore(trace.gains, index * n);
    r[j] += score;
    for (int i = 0; i < n; i++) {
      N[j * n + i] -= product[i];
      N[i * n + j] -= product[i];
    }
    N[j * n + j] += variance;
    squaredScores[trace.directionCount + sensorIndex] += score * score;
    expectedScores[trace.directionCount + sensorIndex] += variance;
  }

  private void addProcessScores(int step) {
    for (int d = 0; d < trace.directionCount; d++) {
      int index = step * trace.directionCount + d;
      double score = multiplyScore(trace.noiseVectors, index * n);
      directionScores[index] = score;
      squaredScores[d] += score * score;
      expectedScores[d] += multiplyQuadratic(trace.noiseVectors, index * n);
    }
  }

  /// r ← Φᵀ r and N ← Φᵀ N Φ; then the smoothed state is x̂ + P r.
  private void reverseTransition(int step) {
    int start = step * n * n;
    for (int i = 0; i < n; i++) {
      for (int k = 0; k < n; k++) {
        transposed[i * n + k] = trace.transitions[start + k * n + i];
      }
    }
    FlatMatrices.multiply(n, 1, transposed, r, product);
    System.arraycopy(product, 0, r, 0, n);
    FlatMatrices.transformSymmetric(n, transposed, N, workspace);
    for (int i = 0; i < n; i++) {
      states[step * n + i] += multiplyScore(trace.covariances, start + i * n);
    }
  }

  /// Returns v · r for the vector v that starts at `vectors[start]`.
  private double multiplyScore(double[] vectors, int start) {
    double sum = 0;
    for (int i = 0; i < n; i++) {
      sum += vectors[start + i] * r[i];
    }
    return sum;
  }

  /// Sets `product` to N v, and returns vᵀ N v.
  private double multiplyQuadratic(double[] vectors, int start) {
    double quadratic = 0;
    for (int i = 0; i < n; i++) {
      double sum = 0;
      for (int k = 0; k < n; k++) {
        sum += N[i * n + k] * vectors[start + k];
      }
      product[i] = sum;
      quadratic += sum * vectors[start + i];
    }
    return quadratic;
  }
}
