package org.ctrlbench.envs.plant;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.numerics.linalg.Matrices;
import org.jspecify.annotations.Nullable;

/// [Equations] with values for their parameters, in physical units. It is immutable, so threads may
/// share it.
public final class Plant {
  private final Equations equations;
  private final double[] parameterValues;
  private final @Nullable AffineCorrection correction;
  private final int n;
  private final int m;

  Plant(Equations equations, double[] parameterValues, @Nullable AffineCorrection correction) {
    this.equations = equations;
    this.parameterValues = parameterValues;
    this.correction = correction;
    this.n = equations.getStates().size();
    this.m = equations.getInputs().size();
  }

  public Equations getEquations() {
    return equations;
  }

  /// Returns a copy of the parameter values, in the order of [Equations#getParameters].
  public double[] getParameterValues() {
    return parameterValues.clone();
  }

  public @Nullable AffineCorrection getCorrection() {
    return correction;
  }

  /// Returns this plant with all parameter values replaced.
  public Plant withParameters(double[] values) {
    if (values.length != parameterValues.length) {
      throw new BadInputException(
          PlantError.WRONG_PARAMETER_COUNT, parameterValues.length, values.length);
    }
    return new Plant(equations, values.clone(), correction);
  }

  /// Returns this plant with the named parameter values replaced.
  public Plant withParameterOverrides(Map<String, Double> overrides) {
    double[] values = getParameterValues();
    List<String> names = equations.getParameterNames();
    overrides.forEach((name, value) -> {
      if (!names.contains(name)) {
        throw NameSuggester.createUnknownNameError("parameter", name, names);
      }
      if (!Double.isFinite(value)) {
        throw new BadInputException(PlantError.PARAMETER_NOT_FINITE, name, value);
      }
      values[names.indexOf(name)] = value;
    });
    return withParameters(values);
  }

  /// Returns this plant with `newCorrection` replacing any earlier correction.
  public Plant withCorrection(AffineCorrection newCorrection) {
    return new Plant(equations, parameterValues, newCorrection);
  }

  /// Returns this plant with each steep restoring term replaced by its secant over the state range.
  public Plant withoutSteepTerms() {
    return new Plant(equations.getSecantEquations(), parameterValues, correction);
  }

  /// Writes f(x) + g(x) u to `out`. Input limits are not applied.
  public void computeDerivative(double[] x, double[] u, double[] out) {
    equations.derivativeFunction.evaluate(x, u, parameterValues, out);
    if (correction != null) {
      correction.addToDerivative(x, u, out);
    }
  }

  /// Writes g(x) to `out` in row-major order.
  public void computeInputGain(double[] x, double[] out) {
    equations.inputGainFunction.evaluate(x, CompiledFunction.UNUSED, parameterValues, out);
    if (correction != null) {
      correction.addToInputGain(out, 0);
    }
  }

  /// Writes f(x) to the first n entries of `out`, followed by g(x) in row-major order.
  public void computeAffineTerms(double[] x, double[] out) {
    equations.affineTermsFunction.evaluate(x, CompiledFunction.UNUSED, parameterValues, out);
    if (correction != null) {
      correction.addToDrift(x, out);
      correction.addToInputGain(out, n);
    }
  }

  /// Returns A = ∂(f + g u)/∂x and B = g at (x, u). An entry of A is not finite where the partial
  /// derivative does not exist.
  public Linearization linearize(double[] x, double[] u) {
    double[] jacobian = computeStateJacobian(x, u, 0);
    if (!Matrices.isFinite(jacobian)) {
      resolveIndeterminateEntries(x, u, jacobian);
    }
    double[] g = new double[n * m];
    computeInputGain(x, g);
    double[][] A = new double[n][n];
    double[][] B = new double[n][];
    for (int i = 0; i < n; i++) {
      B[i] = Arrays.copyOfRange(g, i * m, (i + 1) * m);
      for (int j = 0; j < n; j++) {
        A[i][j] =
            jacobian[i * n + j] + (correction == null ? 0 : correction.getStateMatrixEntry(i, j));
      }
    }
    return new Linearization(A, B);
  }

  /// Returns [#linearize], except that a steep restoring term, such as friction tanh(v / 0.01), has
  /// its secant slope over the state range. Use this to design a gain, and [#linearize] for local
  /// stability and for solvers.
  public Linearization linearizeForDesign(double[] x, double[] u) {
    return withoutSteepTerms().linearize(x, u);
  }

  /// The derivative of a term such as v sqrt(v² + w²) is 0/0 at the origin. Replaces such a NaN by
  /// its limit, provided that the entry does not grow as the point is approached.
  private void resolveIndeterminateEntries(double[] x, double[] u, double[] jacobian) {
    double[] outer = computeStateJacobian(x, u, 1e-9);
    double[] inner = computeStateJacobian(x, u, 1e-12);
    for (int k = 0; k < jacobian.length; k++) {
      if (Double.isNaN(jacobian[k]) && Math.abs(inner[k]) <= 1.001 * Math.abs(outer[k])) {
        jacobian[k] = inner[k];
      }
    }
  }

  /// Returns the row-major ∂F/∂x, with each state shifted by `shiftFraction` of its half-range.
  private double[] computeStateJacobian(double[] x, double[] u, double shiftFraction) {
    double[] shiftedState = new double[n];
    Arrays.setAll(
        shiftedState,
        i -> x[i] + shiftFraction * equations.getStates().get(i).range().getHalfWidth());
    double[] jacobian = new double[n * n];
    equations.stateJacobianFunction.evaluate(shiftedState, u, parameterValues, jacobian);
    return jacobian;
  }
}
