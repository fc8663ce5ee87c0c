package org.ctrlbench.models.identification;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.ctrlbench.numerics.linalg.Matrices;
import org.hipparchus.linear.Array2DRowRealMatrix;
import org.hipparchus.linear.ArrayRealVector;
import org.hipparchus.linear.RealMatrix;
import org.hipparchus.linear.RealVector;
import org.hipparchus.optim.nonlinear.vector.leastsquares.LeastSquaresBuilder;
import org.hipparchus.optim.nonlinear.vector.leastsquares.LeastSquaresProblem;
import org.hipparchus.optim.nonlinear.vector.leastsquares.LevenbergMarquardtOptimizer;
import org.hipparchus.optim.nonlinear.vector.leastsquares.ValueAndJacobianFunction;
import org.hipparchus.util.Pair;

/// Minimizes ‖r(p)‖² + λ² ‖z‖² over model parameters p with Hipparchus's Levenberg-Marquardt.
///
/// The unknowns z are relative changes, pⱼ = p₀ⱼ (1 + zⱼ), so the fit is independent of units.
/// Below a factor of 0.3 the map continues exponentially, so no parameter changes sign. Where p₀ⱼ =
/// 0, pⱼ = zⱼ. The small weight λ keeps a combination of parameters that the data do not determine
/// at its initial value.
final class ParameterFit implements ValueAndJacobianFunction {
  private static final double REGULARIZATION_WEIGHT = 1e-7;
  private static final double DIFFERENCE_STEP = 1e-7;
  private static final double MIN_LINEAR_FACTOR = 0.3;
  private static final int MAX_ITERATION_COUNT = 60;

  /// Replaces the residuals of parameters at which the model is not finite, so the step is
  /// rejected.
  private static final double NON_FINITE_RESIDUAL = 1e100;

  /// The fitted parameters, and ‖r‖ there.
  record Solution(double[] parameters, double residualNorm) {}

  private final double[] initialParameters;
  private final UnaryOperator<double[]> residualFunction;

  /// The last point at which the residuals were evaluated, which is where the next Jacobian is
  /// needed.
  private double[] lastPoint;

  private double[] lastResiduals;

  private ParameterFit(
      double[] initialParameters,
      double[] initialResiduals,
      UnaryOperator<double[]> residualFunction) {
    this.initialParameters = initialParameters;
    this.residualFunction = residualFunction;
    this.lastPoint = new double[initialParameters.length];
    this.lastResiduals = initialResiduals;
  }

  /// Returns the fitted parameters, or `initialParameters` if their residuals are not finite.
  ///
  /// @param residualFunction maps p to r(p), whose entries are of order 1 for a wrong model
  /// @param residualTolerance the fit stops once ‖r(p)‖ is at most this
  static Solution fitParameters(
      double[] initialParameters,
      UnaryOperator<double[]> residualFunction,
      double residualTolerance) {
    double[] initialResiduals = residualFunction.apply(initialParameters);
    if (initialParameters.length == 0
        || !Matrices.isFinite(initialResiduals)
        || computeNorm(initialResiduals) <= residualTolerance) {
      return new Solution(initialParameters, computeNorm(initialResiduals));
    }
    var fit = new ParameterFit(initialParameters, initialResiduals, residualFunction);
    LeastSquaresProblem problem =
        new LeastSquaresBuilder()
            .model(fit)
            .start(new double[initialParameters.length])
            .target(new double[initialResiduals.length + initialParameters.length])
            .lazyEvaluation(true)
            .checker((iteration, _, _) ->
                iteration >= MAX_ITERATION_COUNT
                    || computeNorm(fit.lastResiduals) <= residualTolerance)
            .maxIterations(Integer.MAX_VALUE)
            .maxEvaluations(Integer.MAX_VALUE)
            .build();
    double[] z = new LevenbergMarquardtOptimizer().optimize(problem).getPoint().toArray();
    return new Solution(fit.toParameters(z), computeNorm(fit.evaluateResiduals(z)));
  }

  @Override
  public RealVector computeValue(double[] z) {
    double[] residuals = evaluateResiduals(z);
    double[] value = Arrays.copyOf(residuals, residuals.length + z.length);
    if (!Matrices.isFinite(residuals)) {
      Arrays.fill(value, NON_FINITE_RESIDUAL);
    }
    for (int j = 0; j < z.length; j++) {
      value[residuals.length + j] = REGULARIZATION_WEIGHT * z[j];
    }
    return new ArrayRealVector(value, false);
  }

  /// Uses forward differences. A parameter whose perturbation is not finite gets a zero column.
  @Override
  public RealMatrix computeJacobian(double[] z) {
    double[] residuals = evaluateResiduals(z);
    double[][] jacobian = new double[residuals.length + z.length][z.length];
    for (int j = 0; j < z.length; j++) {
      double[] perturbedPoint = z.clone();
      perturbedPoint[j] += DIFFERENCE_STEP;
      double[] perturbed = residualFunction.apply(toParameters(perturbedPoint));
      if (Matrices.isFinite(perturbed)) {
        for (int i = 0; i < residuals.length; i++) {
          jacobian[i][j] = (perturbed[i] - residuals[i]) / DIFFERENCE_STEP;
        }
      }
      jacobian[residuals.length + j][j] = REGULARIZATION_WEIGHT;
    }
    return new Array2DRowRealMatrix(jacobian, false);
  }

  @Override
  public Pair<RealVector, RealMatrix> value(RealVector z) {
    return new Pair<>(computeValue(z.toArray()), computeJacobian(z.toArray()));
  }

  private double[] evaluateResiduals(double[] z) {
    if (!Arrays.equals(z, lastPoint)) {
      lastPoint = z.clone();
      lastResiduals = residualFunction.apply(toParameters(z));
    }
    return lastResiduals;
  }

  private double[] toParameters(double[] z) {
    double[] parameters = new double[z.length];
    Arrays.setAll(
        parameters,
        j -> initialParameters[j] == 0 ? z[j] : initialParameters[j] * computeFactor(z[j]));
    return parameters;
  }

  /// Returns 1 + z, or below `MIN_LINEAR_FACTOR` the exponential with the same value and slope.
  private static double computeFactor(double z) {
    return 1 + z >= MIN_LINEAR_FACTOR
        ? 1 + z
        : MIN_LINEAR_FACTOR * Math.exp((1 + z) / MIN_LINEAR_FACTOR - 1);
  }

  private static double computeNorm(double[] vector) {
    return Math.sqrt(Matrices.dot(vector, vector));
  }
}
