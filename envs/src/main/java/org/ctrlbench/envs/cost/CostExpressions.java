package org.ctrlbench.envs.cost;

import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.apply;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.sum;
import static org.ctrlbench.envs.expr.ExprVectors.createVector;
import static org.ctrlbench.envs.expr.ExprVectors.dot;
import static org.ctrlbench.envs.expr.ExprVectors.multiplyMatrix;
import static org.ctrlbench.envs.expr.ExprVectors.substituteVariables;

import java.util.List;
import org.ctrlbench.envs.expr.BinaryOp;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.UnaryOp;
import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.linalg.Matrices;

/// A cost rate and its greedy input as expressions, for compilation and export.
@Internal
public final class CostExpressions {
  private CostExpressions() {}

  /// Returns q(ξ) + r(v) + 2 ξᵀN v. The angles in `xi` must already be wrapped.
  public static Expr createCostRate(Cost cost, List<Expr> xi, List<Expr> v) {
    Expr stateRate =
        switch (cost.state()) {
          case StateCost.Quadratic _ -> dot(multiplyMatrix(cost.Q(), xi), xi);
          case StateCost.Symbolic symbolic ->
              substituteVariables(
                      List.of(symbolic.expression), cost.coordinates().getFeedbackStateNames(), xi)
                  .getFirst();
        };
    Expr inputRate =
        switch (cost.input()) {
          case InputCost.Quadratic _ -> dot(multiplyMatrix(cost.R(), v), v);
          case InputCost.LogCos logCos ->
              sum(
                  createVector(
                      v.size(), j -> createLogCosRate(logCos.A[j], logCos.b[j], v.get(j))));
        };
    return add(add(stateRate, inputRate), dot(createCrossGradient(cost.cross(), xi), v));
  }

  /// Returns the v that minimizes r(v) + 2 ξᵀN v + w · v. The angles in `xi` must be wrapped.
  public static List<Expr> createGreedyInput(Cost cost, List<Expr> xi, List<Expr> w) {
    return createGreedyInput(cost.input(), cost.cross(), xi, w);
  }

  /// Returns the same input, given the two terms of the cost that depend on v.
  public static List<Expr> createGreedyInput(
      InputCost cost, CrossCost cross, List<Expr> xi, List<Expr> w) {
    List<Expr> gradient = createCrossGradient(cross, xi);
    return createGreedyInput(
        cost, cross.isZero() ? w : createVector(w.size(), j -> add(w.get(j), gradient.get(j))));
  }

  /// Returns the v that minimizes r(v) + w · v.
  private static List<Expr> createGreedyInput(InputCost cost, List<Expr> w) {
    return switch (cost) {
      // v = −½ R⁻¹ w
      case InputCost.Quadratic quadratic ->
          multiplyMatrix(Matrices.fromRows(quadratic.inverseR).scale(-0.5).toArray2(), w);
      case InputCost.LogCos logCos ->
          createVector(w.size(), j -> createLogCosInput(logCos.A[j], logCos.b[j], w.get(j)));
    };
  }

  /// Returns 2 Nᵀξ, or no entries if N = 0.
  private static List<Expr> createCrossGradient(CrossCost cross, List<Expr> xi) {
    return multiplyMatrix(cross.transposedN, xi).stream()
        .map(entry -> multiply(createConstant(2), entry))
        .toList();
  }

  private static Expr createLogCosRate(double A, double b, Expr v) {
    Expr maxMagnitude = createConstant(InputCost.LogCos.MAX_INPUT_FRACTION * A);
    Expr magnitude = apply(BinaryOp.MIN, apply(UnaryOp.ABS, v), maxMagnitude);
    // r = −(2 A b / π) ln cos(π v / 2A)
    Expr cosine = apply(UnaryOp.COS, multiply(createConstant(Math.PI / (2 * A)), magnitude));
    return multiply(createConstant(-2 * A * b / Math.PI), apply(UnaryOp.LOG, cosine));
  }

  private static Expr createLogCosInput(double A, double b, Expr w) {
    // v = −(2A / π) atan(w / b)
    return multiply(
        createConstant(-2 * A / Math.PI), apply(UnaryOp.ATAN, multiply(createConstant(1 / b), w)));
  }
}
