package org.ctrlbench.envs.cost;

import java.util.List;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Differentiator;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.Substitution;
import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.linalg.Matrices;

/// The state term q(ξ) of the cost rate.
public sealed interface StateCost {
  /// Returns q(ξ), where ξ is the first entries of `y`. Angles must already be wrapped.
  double computeRate(double[] y);

  /// Returns a copy of the matrix Q for which q(ξ) ≈ q(0) + ξᵀQξ near 0.
  double[][] getCurvature();

  /// The cost q(ξ) = ξᵀQξ.
  final class Quadratic implements StateCost {
    private final double[][] Q;

    /// Copies `Q`, which must be symmetric.
    public Quadratic(double[][] Q) {
      this.Q = Matrices.copyRows(Q);
    }

    @Override
    public double computeRate(double[] y) {
      return Matrices.computeQuadraticForm(Q, y);
    }

    @Override
    public double[][] getCurvature() {
      return Matrices.copyRows(Q);
    }
  }

  /// A cost given by an expression in the feedback states.
  @Internal
  final class Symbolic implements StateCost {
    final Expr expression;
    private final CompiledFunction function;
    private final double[][] Q;

    /// Compiles `expression`, whose variables `stateNames` are the entries of ξ.
    public Symbolic(Expr expression, List<String> stateNames) {
      int n = stateNames.size();
      List<Expr> gradient = Differentiator.computeJacobian(List.of(expression), stateNames);
      List<Expr> hessian = Differentiator.computeJacobian(gradient, stateNames);
      var origin = Substitution.ofValues(stateNames, new double[n]);
      this.expression = expression;
      this.function = CompiledFunction.compile(List.of(expression), List.of(stateNames));
      this.Q = new double[n][n];
      for (int k = 0; k < n * n; k++) {
        // Q = ½ ∂²q/∂ξ² at 0
        Q[k / n][k % n] = 0.5 * origin.evaluate(hessian.get(k));
      }
    }

    @Override
    public double computeRate(double[] y) {
      double[] rate = new double[1];
      function.evaluate(y, CompiledFunction.UNUSED, CompiledFunction.UNUSED, rate);
      return rate[0];
    }

    @Override
    public double[][] getCurvature() {
      return Matrices.copyRows(Q);
    }
  }
}
