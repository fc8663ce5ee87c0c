package org.ctrlbench.envs.design;

import static org.ctrlbench.envs.expr.ExprVectors.addVectors;
import static org.ctrlbench.envs.expr.ExprVectors.clampToRange;
import static org.ctrlbench.envs.expr.ExprVectors.createConstants;
import static org.ctrlbench.envs.expr.ExprVectors.createVector;
import static org.ctrlbench.envs.expr.ExprVectors.multiplyMatrix;
import static org.ctrlbench.envs.expr.ExprVectors.subtractVectors;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.numerics.Internal;

/// The conversions of a [Frame] as expressions, for compiled controllers and for exported code.
@Internal
public final class FrameExpressions {
  private FrameExpressions() {}

  /// Returns y = Sx (x − xe), with `integrals` at the integrators' indices. Angles are not wrapped.
  public static List<Expr> buildDesignState(Frame frame, List<Expr> x, List<Expr> integrals) {
    Coordinates coordinates = frame.getCoordinates();
    var y =
        new ArrayList<>(
            multiplyMatrix(
                coordinates.Sx(), subtractVectors(x, createConstants(frame.getTrim().x()))));
    for (int k = 0; k < integrals.size(); k++) {
      y.set(coordinates.integrators().get(k).index(), integrals.get(k));
    }
    return y;
  }

  /// Returns v = Su (u − ue).
  public static List<Expr> buildDesignInput(Frame frame, List<Expr> u) {
    return multiplyMatrix(
        frame.getCoordinates().Su(), subtractVectors(u, createConstants(frame.getTrim().u())));
  }

  /// Returns ξ, the first entries of `y`, with its angles wrapped.
  public static List<Expr> wrapAngles(Coordinates coordinates, List<Expr> y) {
    return createVector(coordinates.feedbackStateCount(), i -> coordinates.wrapAngle(i, y.get(i)));
  }

  /// Returns the argument e of a law: ξ with its angles wrapped, and with each integrated output
  /// replaced by its tracking error.
  public static List<Expr> buildStateError(
      Coordinates coordinates, List<Expr> y, List<Expr> references, List<Expr> commands) {
    List<Expr> outputErrors =
        coordinates.getIntegralAction().buildOutputErrors(y, references, commands);
    var error = new ArrayList<>(wrapAngles(coordinates, y));
    for (int k = 0; k < outputErrors.size(); k++) {
      error.set(coordinates.integrators().get(k).outputIndex(), outputErrors.get(k));
    }
    return error;
  }

  /// Returns ue + `deviation`, clamped to the limits of `inputs`.
  public static List<Expr> buildLimitedInput(
      Frame frame, List<InputVariable> inputs, List<Expr> deviation) {
    List<Expr> u = addVectors(createConstants(frame.getTrim().u()), deviation);
    return createVector(u.size(), j -> clampToRange(u.get(j), inputs.get(j).limit()));
  }
}
