package org.ctrlbench.models.identification;

import java.util.BitSet;

/// What a filter pass stores for each step, for the backward pass and for passes with fixed gains.
/// The arrays are indexed by the step first, and then row-major.
final class FilterTrace {
  final int n;
  final int sensorCount;
  final int directionCount;

  /// The state estimate and its covariance at the start of the step.
  final double[] states;

  final double[] covariances;
  final double[] transitions;

  /// For each noise direction, the vector v by which the step's covariance grows by density · v vᵀ.
  final double[] noiseVectors;

  /// For each sensor at the end of the step: the gain, the prediction error, and the reciprocal of
  /// its variance.
  final double[] gains;

  final double[] errors;
  final double[] weights;

  /// The steps after which the filter restarted, because the model was not finite.
  final BitSet failedSteps = new BitSet();

  FilterTrace(int stepCount, int n, int sensorCount, int directionCount) {
    this.n = n;
    this.sensorCount = sensorCount;
    this.directionCount = directionCount;
    this.states = new double[stepCount * n];
    this.covariances = new double[stepCount * n * n];
    this.transitions = new double[stepCount * n * n];
    this.noiseVectors = new double[stepCount * directionCount * n];
    this.gains = new double[stepCount * sensorCount * n];
    this.errors = new double[stepCount * sensorCount];
    this.weights = new double[stepCount * sensorCount];
  }
}
