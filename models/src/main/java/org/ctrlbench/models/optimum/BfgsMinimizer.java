package org.ctrlbench.models.optimum;

import java.util.Arrays;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import org.ctrlbench.numerics.concurrent.ParallelExecutor;
import org.ejml.simple.SimpleMatrix;

/// The BFGS method for a positive objective of variables of order 1. The objective may be noisy in
/// its fifth digit, and infinite where it is undefined.
///
/// @param isAdmissible a further, more expensive condition that every iterate must satisfy
record BfgsMinimizer(
    ToDoubleFunction<double[]> objective, Predicate<double[]> isAdmissible, int threadCount) {
  private static final double DIFFERENCE_STEP = 0.02;

  /// The limit on the change of a variable in one iteration, relative to 1 + its magnitude.
  private static final double MAX_CHANGE = 0.5;

  private static final int MAX_BACKTRACK_COUNT = 6;

  /// The iteration stops after two successive reductions below this fraction of the objective.
  private static final double CONVERGENCE_TOLERANCE = 1e-4;

  /// The smallest initial curvature, relative to the objective.
  private static final double MIN_CURVATURE = 1e-2;

  /// Returns the last iterate, whose objective is at most that of `initial`.
  double[] minimizeObjective(double[] initial, int maxIterationCount) {
    int n = initial.length;
    var x = new SimpleMatrix(initial);
    double value = objective.applyAsDouble(initial);
    var inverseHessian = new SimpleMatrix(n, n);
    var gradient = new SimpleMatrix(n, 1);
    var step = new SimpleMatrix(n, 1);
    int stalledCount = 0;
    for (int iteration = 0;
        iteration < maxIterationCount && stalledCount < 2 && 0 < value && Double.isFinite(value);
        iteration++) {
      double[] curvatures = new double[n];
      SimpleMatrix previousGradient = gradient;
      gradient = computeGradient(x.getDDRM().getData(), value, curvatures);
      SimpleMatrix change = gradient.minus(previousGradient);
      if (step.dot(change) > 0) {
        // H ← (I − ρ s yᵀ) H (I − ρ y sᵀ) + ρ s sᵀ, with ρ = 1 / sᵀy
        double rho = 1 / step.dot(change);
        SimpleMatrix V = SimpleMatrix.identity(n).plus(-rho, step.mult(change.transpose()));
        inverseHessian =
            V.mult(inverseHessian).mult(V.transpose()).plus(rho, step.mult(step.transpose()));
      } else {
        inverseHessian = SimpleMatrix.diag(Arrays.stream(curvatures).map(c -> 1 / c).toArray());
      }
      step = limitChange(x, inverseHessian.mult(gradient).negative());
      double nextValue = value;
      for (int attempt = 0; attempt < MAX_BACKTRACK_COUNT && nextValue == value; attempt++) {
        double[] candidate = x.plus(step).getDDRM().getData();
        double candidateValue = objective.applyAsDouble(candidate);
        if (candidateValue < value && isAdmissible.test(candidate)) {
          nextValue = candidateValue;
          x = new SimpleMatrix(candidate);
        } else {
          // After the last attempt, a zero step makes the next iteration restart.
          step = step.scale(attempt == MAX_BACKTRACK_COUNT - 1 ? 0 : 1.0 / 3);
        }
      }
      stalledCount = nextValue > (1 - CONVERGENCE_TOLERANCE) * value ? stalledCount + 1 : 0;
      value = nextValue;
    }
    return x.getDDRM().getData();
  }

  /// Returns central differences, and writes the second differences to `curvatures`. A variable at
  /// the boundary of the objective's domain has a gradient of 0.
  private SimpleMatrix computeGradient(double[] x, double value, double[] curvatures) {
    var neighbors =
        ParallelExecutor.mapIndices(
            threadCount,
            2 * x.length,
            k -> {
              double[] point = x.clone();
              point[k / 2] += k % 2 == 0 ? DIFFERENCE_STEP : -DIFFERENCE_STEP;
              return objective.applyAsDouble(point);
            });
    var gradient = new SimpleMatrix(x.length, 1);
    for (int i = 0; i < x.length; i++) {
      double upper = neighbors.get(2 * i);
      double lower = neighbors.get(2 * i + 1);
      curvatures[i] = MIN_CURVATURE * value;
      if (Double.isFinite(upper + lower)) {
        gradient.set(i, (upper - lower) / (2 * DIFFERENCE_STEP));
        curvatures[i] =
            Math.max(
                curvatures[i], (upper - 2 * value + lower) / (DIFFERENCE_STEP * DIFFERENCE_STEP));
      }
    }
    return gradient;
  }

  private static SimpleMatrix limitChange(SimpleMatrix x, SimpleMatrix step) {
    double excess = 1;
    for (int i = 0; i < x.getNumRows(); i++) {
      excess = Math.max(excess, Math.abs(step.get(i)) / (MAX_CHANGE * (1 + Math.abs(x.get(i)))));
    }
    return step.divide(excess);
  }
}
