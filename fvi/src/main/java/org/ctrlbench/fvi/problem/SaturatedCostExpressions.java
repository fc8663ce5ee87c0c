package org.ctrlbench.fvi.problem;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.cost.CostExpressions;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.math.Range;

/// The running cost and the saturated greedy input, as expressions.
///
/// @param inputLimits the saturation limits of each physical input
record SaturatedCostExpressions(Cost cost, Frame frame, List<Range> inputLimits) {
  /// Returns q(x) + r(u) + 2 xᵀNu.
  Expr createCostRate(List<Expr> x, List<Expr> u) {
    return CostExpressions.createCostRate(cost, x, u);
  }

  /// Returns the u that minimizes r(u) + 2 xᵀNu + w · u, clamped to the limits.
  List<Expr> createGreedyInput(List<Expr> x, List<Expr> w) {
    return saturateInput(CostExpressions.createGreedyInput(cost, x, w));
  }

  /// Clamps in physical coordinates, because a design input may combine several physical inputs.
  private List<Expr> saturateInput(List<Expr> u) {
    if (inputLimits.stream().noneMatch(Range::hasFiniteBound)) {
      return u;
    }
    var deviations =
        new ArrayList<>(ExprVectors.multiplyMatrix(frame.getCoordinates().SuInverse(), u));
    double[] trimInput = frame.getTrim().u();
    for (int j = 0; j < deviations.size(); j++) {
      Range limit = inputLimits.get(j);
      var deviationLimit = new Range(limit.low() - trimInput[j], limit.high() - trimInput[j]);
      deviations.set(j, ExprVectors.clampToRange(deviations.get(j), deviationLimit));
    }
    return ExprVectors.multiplyMatrix(frame.getCoordinates().Su(), deviations);
  }
}
