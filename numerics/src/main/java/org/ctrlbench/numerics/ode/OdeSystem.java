package org.ctrlbench.numerics.ode;

import org.jspecify.annotations.Nullable;

/// The right-hand side of dy/dt = f(t, y).
///
/// A solver also evaluates f at trial stages that it later rejects, so f must have no side effect
/// on its later values. It may return NaN outside its domain.
public interface OdeSystem {
  /// The function f alone.
  @FunctionalInterface
  interface DerivativeFunction {
    /// Writes f(`time`, `state`) to `derivative`.
    void computeDerivative(double time, double[] state, double[] derivative);
  }

  /// Returns the length of y.
  int getDimension();

  /// Writes f(`time`, `state`) to `derivative`.
  void computeDerivative(double time, double[] state, double[] derivative);

  /// Writes f(`times[k]`, `states[k]`) to `derivatives[k]` for each k below `count`. A system that
  /// is more efficient on a batch overrides this.
  default void computeDerivatives(
      double[] times, double[][] states, double[][] derivatives, int count) {
    for (int k = 0; k < count; k++) {
      computeDerivative(times[k], states[k], derivatives[k]);
    }
  }

  /// Returns the smooth pieces of f and the switching functions between them; null if it has none.
  default @Nullable SwitchedSystem getSwitchedSystem() {
    return null;
  }

  /// Returns the system that `trajectory` follows. It differs from this one if the trajectories of
  /// a batch are on different branches, so a solver evaluates only the result.
  default OdeSystem bindTrajectory(TrajectoryState trajectory) {
    return this;
  }

  /// Evaluates a batch in which row k is a point of `trajectories[k]`, as if each were bound.
  default void computeTrajectoryDerivatives(
      TrajectoryState[] trajectories,
      double[] times,
      double[][] states,
      double[][] derivatives,
      int count) {
    computeDerivatives(times, states, derivatives, count);
  }

  /// Runs `action`, during which the part of f that is known symbolically is replaced by its exact
  /// linearization at the first point evaluated, up to a constant. Differences of f then give its
  /// Jacobian at that point, with a truncation error only in the remaining part.
  default void runLinearized(Runnable action) {
    action.run();
  }

  /// Returns the system with the right-hand side `function`.
  static OdeSystem of(int dimension, DerivativeFunction function) {
    return new OdeSystem() {
      @Override
      public int getDimension() {
        return dimension;
      }

      @Override
      public void computeDerivative(double time, double[] state, double[] derivative) {
        function.computeDerivative(time, state, derivative);
      }
    };
  }
}
