package org.ctrlbench.envs.cost;

import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.numerics.linalg.Matrices;

/// The cost rate q(ξ) + r(v) + 2 ξᵀN v in design coordinates, with no factor ½ and no discount.
public record Cost(Coordinates coordinates, StateCost state, InputCost input, CrossCost cross) {
  /// Creates a cost with N = 0.
  public Cost(Coordinates coordinates, StateCost state, InputCost input) {
    this(coordinates, state, input, CrossCost.ZERO);
  }

  /// Returns q(ξ) + r(v) + 2 ξᵀN v, where ξ is the first entries of `y` with angles wrapped.
  public double rate(double[] y, double[] v) {
    double[] xi = coordinates.wrapAngles(y);
    return state.computeRate(xi) + input.computeRate(v) + cross.computeRate(xi, v);
  }

  /// Returns q(ξ), where ξ is the first entries of `y` with angles wrapped.
  public double computeStateRate(double[] y) {
    return state.computeRate(coordinates.wrapAngles(y));
  }

  /// Returns 2 ξᵀN v, where ξ is the first entries of `y` with angles wrapped.
  public double computeCrossRate(double[] y, double[] v) {
    return cross.computeRate(coordinates.wrapAngles(y), v);
  }

  /// Returns vᵀRv, which equals r(v) only for a quadratic input cost.
  public double computeQuadraticInputRate(double[] v) {
    return switch (input) {
      case InputCost.Quadratic quadratic -> quadratic.computeRate(v);
      case InputCost.LogCos logCos -> Matrices.computeQuadraticForm(logCos.getCurvature(), v);
    };
  }

  /// Writes the v that minimizes r(v) + 2 ξᵀN v + w · v. For a value function V, `w` is Gᵀ∇V. The
  /// angles in `xi` must already be wrapped.
  public void computeGreedyInput(double[] xi, double[] w, double[] v) {
    double[] linearTerm = hasCrossTerm() ? w.clone() : w;
    cross.addInputGradient(xi, linearTerm);
    input.computeGreedyInput(linearTerm, v);
  }

  /// Returns whether N ≠ 0.
  public boolean hasCrossTerm() {
    return !cross.isZero();
  }

  /// Returns a copy of the state weight at the trim: Q = ½ ∂²q/∂ξ².
  public double[][] Q() {
    return state.getCurvature();
  }

  /// Returns a copy of the input weight at the trim: R = ½ ∂²r/∂v².
  public double[][] R() {
    return input.getCurvature();
  }

  /// Returns a copy of the cross weight, with one row per feedback state and one column per input.
  public double[][] N() {
    return hasCrossTerm()
        ? Matrices.fromRows(cross.transposedN).transpose().toArray2()
        : new double[coordinates.feedbackStateCount()][coordinates.getInputCount()];
  }
}
