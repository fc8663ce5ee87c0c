package org.ctrlbench.envs.task;

import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.apply;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.divide;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.subtract;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.ctrlbench.envs.expr.BinaryOp;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.MemoizingVisitor;
import org.ctrlbench.envs.expr.Substitution;
import org.ctrlbench.envs.expr.UnaryOp;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.EquilibriumSpec;

/// Extends the dynamics by their limit where a term such as sin(x)/x is 0/0 at the operating point.
///
/// The innermost such subexpression q that is bounded there becomes
///
/// ```
/// m(h) + (m(h) − m(2h)) / 3        m(h) = (q(x + δ h) + q(x − δ h)) / 2
/// ```
///
/// where δ is 1 if a denominator of q is 0, and otherwise 0. That is the limit to O(h⁴) on the
/// singular set, and q itself elsewhere. The result is an ordinary expression, so Jacobians,
/// compiled loops and exports all agree on it.
final class SingularityRemover extends MemoizingVisitor<Expr> {
  /// The step h as a fraction of a state's half-range, which balances truncation and cancellation.
  private static final double STEP_FRACTION = 2e-4;

  /// δ = exp(−(`INDICATOR_GAIN` d)²) underflows to 0 for any denominator |d| above 3e-99.
  private static final double INDICATOR_GAIN = 1e100;

  /// A bounded term grows by less than this factor from 10 h to h, and a pole by more.
  private static final double MAX_GROWTH_FACTOR = 1.2;

  private final Equations equations;

  /// The operating point and the nominal parameters.
  private final Map<String, Expr> pointValues = new HashMap<>();

  private final Substitution point = new Substitution(pointValues);

  private SingularityRemover(Equations equations, EquilibriumSpec equilibrium) {
    this.equations = equations;
    equations
        .getParameters()
        .forEach(parameter -> pointValues.put(parameter.name(), createConstant(parameter.value())));
    List<String> names = listVariableNames();
    for (int i = 0; i < names.size(); i++) {
      pointValues.put(names.get(i), point.visit(equilibrium.constraints().get(i).value()));
    }
  }

  /// Returns the derivatives of `equations`. One that is finite at the operating point, as the task
  /// file states it, is returned unchanged.
  static List<Expr> removeSingularities(Equations equations, EquilibriumSpec equilibrium) {
    var remover = new SingularityRemover(equations, equilibrium);
    return equations.getDerivatives().stream()
        .map(
            derivative -> remover.isNanAtPoint(derivative) ? remover.visit(derivative) : derivative)
        .toList();
  }

  @Override
  protected Expr visitConstant(Expr.Constant node) {
    return node;
  }

  @Override
  protected Expr visitVariable(Expr.Variable node) {
    return node;
  }

  @Override
  protected Expr visitUnary(Expr.Unary node, Expr argument) {
    return extendByLimit(apply(node.op(), argument));
  }

  @Override
  protected Expr visitBinary(Expr.Binary node, Expr left, Expr right) {
    return extendByLimit(apply(node.op(), left, right));
  }

  private boolean isNanAtPoint(Expr expr) {
    return Double.isNaN(point.evaluate(expr));
  }

  private Expr extendByLimit(Expr q) {
    if (!isNanAtPoint(q)) {
      return q;
    }
    List<Expr> denominators = collectZeroDenominators(q);
    Set<String> shiftedNames = new HashSet<>();
    denominators.forEach(d -> shiftedNames.addAll(ExprAnalysis.collectVariables(d)));
    if (!(computeMagnitude(q, shiftedNames, 1)
        <= MAX_GROWTH_FACTOR * computeMagnitude(q, shiftedNames, 10))) {
      return q;
    }
    Expr indicator =
        ExprFactory.sum(denominators.stream().map(SingularityRemover::buildIndicator).toList());
    Expr inner = buildMean(q, shiftedNames, indicator);
    Expr outer = buildMean(q, shiftedNames, multiply(createConstant(2), indicator));
    Expr extended = add(inner, divide(subtract(inner, outer), createConstant(3)));
    return isNanAtPoint(extended) ? q : extended;
  }

  private static Expr buildIndicator(Expr denominator) {
    Expr scaled = multiply(createConstant(INDICATOR_GAIN), denominator);
    return apply(UnaryOp.EXP, apply(UnaryOp.NEGATE, multiply(scaled, scaled)));
  }

  private Expr buildMean(Expr q, Set<String> shiftedNames, Expr stepCount) {
    return multiply(
        createConstant(0.5),
        add(
            shiftStates(q, shiftedNames, stepCount),
            shiftStates(q, shiftedNames, apply(UnaryOp.NEGATE, stepCount))));
  }

  /// The steps differ between states, so that they also move a denominator such as x − y.
  private Expr shiftStates(Expr q, Set<String> shiftedNames, Expr stepCount) {
    var replacements = new HashMap<String, Expr>();
    for (int i = 0; i < equations.getStates().size(); i++) {
      String name = equations.getStates().get(i).name();
      if (shiftedNames.contains(name)) {
        double step =
            STEP_FRACTION * equations.getStates().get(i).range().getHalfWidth() / Math.log(i + 3);
        replacements.put(
            name, add(ExprFactory.createVariable(name), multiply(createConstant(step), stepCount)));
      }
    }
    return new Substitution(replacements).visit(q);
  }

  /// Returns |q(x + k h)| + |q(x − k h)| for k = `stepCount`. The other variables are moved off the
  /// operating point, where their being 0 would hide a pole such as that of v/x.
  private double computeMagnitude(Expr q, Set<String> shiftedNames, double stepCount) {
    var values = new HashMap<>(pointValues);
    List<String> names = listVariableNames();
    for (int i = 0; i < names.size(); i++) {
      if (!shiftedNames.contains(names.get(i))) {
        double scale =
            i < equations.getStates().size()
                ? equations.getStates().get(i).range().getHalfWidth()
                : 1;
        Expr offset = createConstant(0.1 * scale / Math.log(i + 3));
        values.computeIfPresent(names.get(i), (_, value) -> add(value, offset));
      }
    }
    var genericPoint = new Substitution(values);
    return Stream.of(stepCount, -stepCount)
        .map(count -> shiftStates(q, shiftedNames, createConstant(count)))
        .mapToDouble(shifted -> Math.abs(genericPoint.evaluate(shifted)))
        .sum();
  }

  /// Returns the divisors, the bases of negative powers and the arguments of logarithms in `q` that
  /// are 0 at the operating point.
  private List<Expr> collectZeroDenominators(Expr q) {
    var denominators = new ArrayList<Expr>();
    for (Expr operation : ExprAnalysis.collectOperations(List.of(q))) {
      switch (operation) {
        case Expr.Unary node when node.op() == UnaryOp.LOG || node.op() == UnaryOp.LOG10 ->
            denominators.add(node.argument());
        case Expr.Binary node when node.op() == BinaryOp.DIVIDE -> denominators.add(node.right());
        case Expr.Binary node
            when node.op() == BinaryOp.POWER && point.evaluate(node.right()) < 0 ->
            denominators.add(node.left());
        default -> {}
      }
    }
    denominators.removeIf(denominator -> point.evaluate(denominator) != 0);
    return denominators;
  }

  private List<String> listVariableNames() {
    return Stream.concat(equations.getStateNames().stream(), equations.getInputNames().stream())
        .toList();
  }
}
