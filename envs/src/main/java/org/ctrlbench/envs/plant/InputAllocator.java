package org.ctrlbench.envs.plant;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.ctrlbench.envs.math.Range;
import org.ejml.simple.SimpleMatrix;

/// Finds a trim whose redundant inputs lie strictly inside their limits.
///
/// It minimizes Σ φⱼ subject to F(x, u) = 0, by Newton's method from an infeasible start. With s a
/// variable's scale and d its distance from a limit, φ is
///
/// - −ln d₁ − ln d₂ between two limits, so that the result is the analytic center;
/// - −ln d + d / s beside one limit;
/// - ½ (change / s)² without a limit.
final class InputAllocator {
  private static final int MAX_ITERATION_COUNT = 100;
  private static final double STEP_TOLERANCE = 1e-9;
  private static final double RANK_TOLERANCE = 1e-10;

  /// A step covers at most this fraction of the distance to a limit.
  private static final double MAX_BOUNDARY_FRACTION = 0.9;

  /// A variable closer to its limit than this fraction of its scale is on the limit.
  private static final double MIN_DISTANCE = 1e-9;

  /// A state or an input that may change.
  ///
  /// @param value its value at a trim that violates a limit
  /// @param scale a positive typical magnitude
  record Variable(double value, Range limit, double scale) {}

  /// The scaled F, and its Jacobian with respect to the variables.
  record Residual(SimpleMatrix values, SimpleMatrix jacobian) {}

  private InputAllocator() {}

  /// Returns the variables' values at which the iteration converges, or empty if it is stopped by a
  /// limit. The caller must check the residual, which is only minimal.
  static Optional<double[]> findInteriorPoint(
      List<Variable> variables, Function<double[], Residual> residualFunction) {
    double[] z = variables.stream().mapToDouble(InputAllocator::computeCenter).toArray();
    for (int iteration = 0; iteration < MAX_ITERATION_COUNT; iteration++) {
      // In the variables z / scales, the Hessian of Σ φ is the identity.
      double[] scales = new double[z.length];
      var gradient = new SimpleMatrix(z.length, 1);
      for (int k = 0; k < z.length; k++) {
        scales[k] = 1 / Math.sqrt(computeCurvature(variables.get(k), z[k]));
        gradient.set(k, scales[k] * computeSlope(variables.get(k), z[k]));
      }
      Residual residual = residualFunction.apply(z);
      SimpleMatrix J = residual.jacobian().mult(SimpleMatrix.diag(scales));
      if (J.hasUncountable() || residual.values().hasUncountable()) {
        return Optional.empty();
      }
      // step = J⁺ (J ∇φ − F) − ∇φ
      SimpleMatrix step =
          solveMinimumNorm(J, J.mult(gradient).minus(residual.values())).minus(gradient);
      // No scale exceeds the distance to a limit, so this length keeps z inside the limits.
      double stepLength = Math.min(1, MAX_BOUNDARY_FRACTION / step.elementMaxAbs());
      for (int k = 0; k < z.length; k++) {
        Variable variable = variables.get(k);
        z[k] += stepLength * scales[k] * step.get(k);
        double distance = Math.min(z[k] - variable.limit().low(), variable.limit().high() - z[k]);
        if (!(distance > MIN_DISTANCE * variable.scale())) {
          return Optional.empty();
        }
      }
      if (step.elementMaxAbs() < STEP_TOLERANCE) {
        return Optional.of(z);
      }
    }
    return Optional.empty();
  }

  /// Returns the minimizer of φ.
  private static double computeCenter(Variable variable) {
    Range limit = variable.limit();
    if (Double.isFinite(limit.low())) {
      return Double.isFinite(limit.high()) ? limit.mapUnitPoint(0) : limit.low() + variable.scale();
    }
    return Double.isFinite(limit.high()) ? limit.high() - variable.scale() : variable.value();
  }

  /// Returns φ′ at `value`.
  private static double computeSlope(Variable variable, double value) {
    Range limit = variable.limit();
    if (!limit.hasFiniteBound()) {
      return (value - variable.value()) / (variable.scale() * variable.scale());
    }
    double lowDistance = Double.isFinite(limit.low()) ? value - limit.low() : variable.scale();
    double highDistance = Double.isFinite(limit.high()) ? limit.high() - value : variable.scale();
    return 1 / highDistance - 1 / lowDistance;
  }

  /// Returns φ″ at `value`.
  private static double computeCurvature(Variable variable, double value) {
    Range limit = variable.limit();
    return limit.hasFiniteBound()
        ? Math.pow(value - limit.low(), -2) + Math.pow(limit.high() - value, -2)
        : Math.pow(variable.scale(), -2);
  }

  private static SimpleMatrix solveMinimumNorm(SimpleMatrix J, SimpleMatrix b) {
    var svd = J.svd(true);
    double[] singularValues = svd.getSingularValues();
    SimpleMatrix coefficients = svd.getU().transpose().mult(b);
    for (int i = 0; i < singularValues.length; i++) {
      boolean isSignificant = singularValues[i] > RANK_TOLERANCE * singularValues[0];
      coefficients.set(i, isSignificant ? coefficients.get(i) / singularValues[i] : 0);
    }
    return svd.getV().mult(coefficients);
  }
}
