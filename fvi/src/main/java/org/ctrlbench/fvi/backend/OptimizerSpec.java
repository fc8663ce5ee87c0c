package org.ctrlbench.fvi.backend;

/// The minimization of the mean weighted absolute error by AMSGrad. Each epoch shuffles the states
/// and drops the last incomplete minibatch. All members use the same minibatches.
public record OptimizerSpec(int epochCount, int batchSize, double learningRate) {
  /// The multiple of each parameter that is added to its gradient.
  public static final double WEIGHT_DECAY = 1e-6;

  /// β₁
  public static final double FIRST_MOMENT_DECAY = 0.9;

  /// β₂
  public static final double SECOND_MOMENT_DECAY = 0.999;

  /// The term that is added to the root of the corrected second moment.
  public static final double EPSILON = 1e-8;
}
