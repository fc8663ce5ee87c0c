package org.ctrlbench.models.optimum;

import java.util.Arrays;
import java.util.function.ToDoubleFunction;
import org.ctrlbench.envs.cost.Cost;
import org.ejml.simple.SimpleMatrix;

/// The linear dynamics and the quadratic cost of one interval, in the perturbations (δy, δw).
///
/// @param jacobian of the end state, by forward differences
/// @param gradient of the cost, by forward differences
/// @param hessian of the cost: a positive Gauss-Newton estimate, which affects only the rate of
///   convergence
record LocalApproximation(SimpleMatrix jacobian, SimpleMatrix gradient, SimpleMatrix hessian) {
  // Finite-difference steps, as fractions of each variable's scale.
  private static final double FIRST_DIFFERENCE_STEP = 1e-6;
  private static final double SECOND_DIFFERENCE_STEP = 1e-4;

  /// Approximates an interval about the state `y` and the feedforward `w`.
  ///
  /// @param scales the typical magnitude of each entry of `y`, followed by those of `w`
  static LocalApproximation of(
      DiscretizedProblem problem,
      Cost cost,
      int intervalIndex,
      double[] y,
      double[] w,
      double[] scales) {
    int n = problem.stateCount;
    int m = problem.inputCount;
    double[] end = problem.integrateInterval(intervalIndex, y, w);
    var jacobian = new SimpleMatrix(n, n + m);
    var gradient = new SimpleMatrix(n + m, 1);
    double[] perturbedY = y.clone();
    double[] perturbedW = w.clone();
    for (int j = 0; j < n + m; j++) {
      double step = FIRST_DIFFERENCE_STEP * scales[j];
      double[] vector = j < n ? perturbedY : perturbedW;
      int index = j < n ? j : j - n;
      double original = vector[index];
      vector[index] += step;
      double[] perturbedEnd = problem.integrateInterval(intervalIndex, perturbedY, perturbedW);
      vector[index] = original;
      for (int i = 0; i < n; i++) {
        jacobian.set(i, j, (perturbedEnd[i] - end[i]) / step);
      }
      gradient.set(j, (perturbedEnd[n] - end[n]) / step);
    }
    // The trapezoidal rule, with the cost rate's Hessian at the start also used for the end.
    SimpleMatrix startHessian = computeCostRateHessian(problem, cost, y, w, scales);
    SimpleMatrix transition = SimpleMatrix.identity(n + m);
    transition.insertIntoThis(0, 0, jacobian);
    SimpleMatrix endHessian = transition.transpose().mult(startHessian).mult(transition);
    double halfDuration = problem.getDurationSeconds(intervalIndex) / 2;
    return new LocalApproximation(
        jacobian, gradient, startHessian.plus(endHessian).scale(halfDuration));
  }

  /// Returns the Hessian of q(y) + r(v) + 2 ξᵀNv with respect to (y, w), where v = w − K y.
  private static SimpleMatrix computeCostRateHessian(
      DiscretizedProblem problem, Cost cost, double[] y, double[] w, double[] scales) {
    int n = problem.stateCount;
    int m = problem.inputCount;
    SimpleMatrix inputHessian =
        estimateHessian(
            cost.R(),
            cost.input()::computeRate,
            problem.computeInput(y, w),
            Arrays.copyOfRange(scales, n, n + m));
    SimpleMatrix hessian =
        problem.inputJacobianTranspose.mult(inputHessian).mult(problem.inputJacobian);
    SimpleMatrix stateHessian = estimateHessian(cost.Q(), cost::computeStateRate, y, scales);
    for (int i = 0; i < stateHessian.getNumRows(); i++) {
      for (int j = 0; j < stateHessian.getNumCols(); j++) {
        hessian.set(i, j, hessian.get(i, j) + stateHessian.get(i, j));
      }
    }
    if (cost.hasCrossTerm()) {
      var N = new SimpleMatrix(n + m, m);
      N.insertIntoThis(0, 0, new SimpleMatrix(cost.N()));
      SimpleMatrix cross = N.mult(problem.inputJacobian);
      return hessian.plus(2, cross.plus(cross.transpose()));
    }
    return hessian;
  }

  /// Returns 2W, with each diagonal entry raised to the second difference of `function` at `center`
  /// where that is greater.
  private static SimpleMatrix estimateHessian(
      double[][] W, ToDoubleFunction<double[]> function, double[] center, double[] scales) {
    SimpleMatrix hessian = new SimpleMatrix(W).scale(2);
    double[] point = center.clone();
    double centerValue = function.applyAsDouble(point);
    for (int i = 0; i < W.length; i++) {
      double step = SECOND_DIFFERENCE_STEP * scales[i];
      point[i] = center[i] + step;
      double upperValue = function.applyAsDouble(point);
      point[i] = center[i] - step;
      double lowerValue = function.applyAsDouble(point);
      point[i] = center[i];
      double secondDerivative = (upperValue - 2 * centerValue + lowerValue) / (step * step);
      if (secondDerivative > hessian.get(i, i) && Double.isFinite(secondDerivative)) {
        hessian.set(i, i, secondDerivative);
      }
    }
    return hessian;
  }
}
