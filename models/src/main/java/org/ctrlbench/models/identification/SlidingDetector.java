package org.ctrlbench.models.identification;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.expr.UnaryOp;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.numerics.Internal;

/// Detects intervals in which the argument of a `sign` term stays at 0, as it does while Coulomb
/// friction sticks. The term then has any value in [−1, 1], so the model does not predict the data.
@Internal
public final class SlidingDetector {
  /// An argument is 0 below this fraction of its variation over the state ranges.
  private static final double RELATIVE_TOLERANCE = 1e-7;

  private final Frame frame;
  private final double[] parameters;
  private final CompiledFunction arguments;
  private final double[] tolerances;

  /// Creates a detector for intervals in the frame of `model`.
  public SlidingDetector(DesignModel model) {
    Equations equations = model.getEquations();
    var signArguments = new ArrayList<Expr>();
    for (Expr operation : ExprAnalysis.collectOperations(equations.getDerivatives())) {
      if (operation instanceof Expr.Unary node && node.op() == UnaryOp.SIGN) {
        signArguments.add(node.argument());
      }
    }
    this.frame = model.getFrame();
    this.parameters = model.getParameterValues();
    this.arguments =
        CompiledFunction.compile(
            signArguments, List.of(equations.getStateNames(), equations.getParameterNames()));
    this.tolerances = new double[signArguments.size()];
    double[] trimValues = evaluateArguments(frame.getTrim().x());
    for (int i = 0; i < equations.getStates().size(); i++) {
      double[] x = frame.getTrim().x();
      x[i] += equations.getStates().get(i).range().getHalfWidth();
      double[] values = evaluateArguments(x);
      Arrays.setAll(
          tolerances,
          k -> tolerances[k] + RELATIVE_TOLERANCE * Math.abs(values[k] - trimValues[k]));
    }
  }

  /// Returns whether the equations have a `sign` term that depends on the state.
  public boolean hasSignTerms() {
    return Arrays.stream(tolerances).anyMatch(tolerance -> tolerance > 0);
  }

  /// Returns whether one argument is 0 at two consecutive nodes of `interval`.
  public boolean isSliding(Interval interval) {
    if (!hasSignTerms()) {
      return false;
    }
    boolean[] wasZero = new boolean[tolerances.length];
    for (Sample node : interval.nodes()) {
      double[] values = evaluateArguments(frame.toPhysicalState(node.state()));
      for (int k = 0; k < values.length; k++) {
        boolean isZero = Math.abs(values[k]) < tolerances[k];
        if (isZero && wasZero[k]) {
          return true;
        }
        wasZero[k] = isZero;
      }
    }
    return false;
  }

  private double[] evaluateArguments(double[] x) {
    double[] values = new double[tolerances.length];
    arguments.evaluate(x, parameters, CompiledFunction.UNUSED, values);
    return values;
  }
}
