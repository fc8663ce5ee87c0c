package org.ctrlbench.export;

import static org.ctrlbench.envs.expr.ExprFactory.createConstant;

import java.util.HashMap;
import java.util.List;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.Substitution;
import org.ctrlbench.envs.plant.Equations;

/// Builds the plant's equations as expressions of program variables.
final class PlantExpressions {
  private PlantExpressions() {}

  /// Replaces the parameters in `terms` by `parameterValues`, and the states by `x`.
  static List<Expr> bindVariables(
      List<Expr> terms, Equations equations, double[] parameterValues, List<Expr> x) {
    var bindings = new HashMap<String, Expr>();
    for (int k = 0; k < parameterValues.length; k++) {
      bindings.put(equations.getParameterNames().get(k), createConstant(parameterValues[k]));
    }
    for (int i = 0; i < x.size(); i++) {
      bindings.put(equations.getStateNames().get(i), x.get(i));
    }
    // Java reads the parameters at run time, so a term with the coefficient 0 still propagates NaN.
    return terms.stream().map(Substitution.keepZeroFactors(bindings)::visit).toList();
  }
}
