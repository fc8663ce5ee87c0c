package org.ctrlbench.envs.plant;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.expr.Differentiator;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.expr.MemoizingVisitor;
import org.ctrlbench.envs.expr.Substitution;
import org.ctrlbench.numerics.linalg.Matrices;

/// Finds the innermost subexpressions of the dynamics that saturate within a small fraction of a
/// state's range about the trim. The test uses only their values, so it covers any smoothed `sign`:
/// tanh, atan, a logistic function, v / √(v² + ε²), or a clamp.
final class SteepTermDetector {
  /// A term is steep if its tangent at the trim exceeds both one-sided secants by this factor.
  private static final double MIN_SLOPE_RATIO = 12;

  /// The fractions of the half-range at which a steep term must be monotonic. They are unevenly
  /// spaced, so that a periodic term does not appear constant.
  private static final double[] PROBE_FRACTIONS = {0.13, 0.29, 0.47, 0.71, 1};

  private static final double MONOTONICITY_TOLERANCE = 1e-6;

  /// Replaces a nominal value of 0, so that a term that only the actual plant has is classified.
  private static final double NEGLIGIBLE_PARAMETER_VALUE = 1e-30;

  /// A steep subexpression h.
  ///
  /// @param gradient ∇h at the trim
  /// @param stateIndex the state k with the largest |∂h/∂xₖ| rₖ, where r is the half-range
  record SteepTerm(Expr node, double[] gradient, int stateIndex) {}

  /// The trim, with one state shifted by `fraction` of its half-range.
  private record Probe(int stateIndex, double fraction) {}

  /// The classes of subexpressions. An operation has at least the class of its operands.
  private enum NodeKind {
    STATE_INDEPENDENT,
    /// Sums and products of states and their sines, which cannot saturate.
    NON_SATURATING,
    POSSIBLY_SATURATING,
    CONTAINS_STEEP_TERM
  }

  private final Equations equations;
  private final Trim trim;
  private final List<String> stateNames;
  private final List<Differentiator> differentiators;
  private final Substitution parameterValues;
  private final Map<Probe, Substitution> probeSubstitutions = new HashMap<>();

  SteepTermDetector(Equations equations, Trim trim) {
    this.equations = equations;
    this.trim = trim;
    this.stateNames = equations.getStateNames();
    this.differentiators = stateNames.stream().map(Differentiator::new).toList();
    this.parameterValues =
        Substitution.ofValues(
            equations.getParameterNames(),
            equations.getParameters().stream()
                .mapToDouble(p -> p.value() == 0 ? NEGLIGIBLE_PARAMETER_VALUE : p.value())
                .toArray());
  }

  /// Returns the steep terms for the nominal parameter values.
  List<SteepTerm> findTerms() {
    var classifier = new NodeClassifier();
    equations.getDerivatives().forEach(classifier::visit);
    return classifier.terms;
  }

  double getHalfRange(int stateIndex) {
    return equations.getStates().get(stateIndex).range().getHalfWidth();
  }

  double evaluateAtTrim(Expr expr) {
    return evaluate(expr, 0, 0);
  }

  /// Returns `expr` as a function of the parameters, at the trim with the state `stateIndex`
  /// shifted by `fraction` of its half-range.
  Expr substituteState(Expr expr, int stateIndex, double fraction) {
    return probeSubstitutions
        .computeIfAbsent(new Probe(stateIndex, fraction), this::createSubstitution)
        .visit(expr);
  }

  private Substitution createSubstitution(Probe probe) {
    var names = new ArrayList<>(stateNames);
    names.addAll(equations.getInputNames());
    double[] values = new double[names.size()];
    System.arraycopy(trim.x(), 0, values, 0, trim.getStateCount());
    System.arraycopy(trim.u(), 0, values, trim.getStateCount(), trim.getInputCount());
    values[probe.stateIndex()] += probe.fraction() * getHalfRange(probe.stateIndex());
    return Substitution.ofValues(names, values);
  }

  private double evaluate(Expr expr, int stateIndex, double fraction) {
    return parameterValues.evaluate(substituteState(expr, stateIndex, fraction));
  }

  /// Returns whether `node` is monotonic from the trim to one end of the range, and changes there
  /// by less than `tangentIncrement` / `MIN_SLOPE_RATIO`.
  ///
  /// @param tangentIncrement (∂h/∂xₖ) rₖ
  /// @param side −1 or 1
  private boolean isSaturating(Expr node, int stateIndex, double tangentIncrement, int side) {
    double trimValue = evaluateAtTrim(node);
    double outerRatio = 1 / MIN_SLOPE_RATIO;
    for (int i = PROBE_FRACTIONS.length - 1; i >= 0; i--) {
      double increment = evaluate(node, stateIndex, side * PROBE_FRACTIONS[i]) - trimValue;
      double ratio = side * increment / tangentIncrement;
      if (!(ratio >= 0 && ratio <= outerRatio * (1 + MONOTONICITY_TOLERANCE))) {
        return false;
      }
      outerRatio = ratio;
    }
    return true;
  }

  private final class NodeClassifier extends MemoizingVisitor<NodeKind> {
    private final List<SteepTerm> terms = new ArrayList<>();

    @Override
    protected NodeKind visitConstant(Expr.Constant node) {
      return NodeKind.STATE_INDEPENDENT;
    }

    @Override
    protected NodeKind visitVariable(Expr.Variable node) {
      return stateNames.contains(node.name())
          ? NodeKind.NON_SATURATING
          : NodeKind.STATE_INDEPENDENT;
    }

    @Override
    protected NodeKind visitUnary(Expr.Unary node, NodeKind argument) {
      boolean canSaturate =
          switch (node.op()) {
            case NEGATE, SIN, COS -> false;
            default -> true;
          };
      return classifyNode(node, argument, canSaturate);
    }

    @Override
    protected NodeKind visitBinary(Expr.Binary node, NodeKind left, NodeKind right) {
      boolean canSaturate =
          switch (node.op()) {
            case ADD, SUBTRACT, MULTIPLY -> false;
            case DIVIDE -> right != NodeKind.STATE_INDEPENDENT;
            case POWER ->
                !(node.right() instanceof Expr.Constant(double exponent) && exponent >= 1);
            case ATAN2, MIN, MAX -> true;
          };
      return classifyNode(node, left.compareTo(right) > 0 ? left : right, canSaturate);
    }

    private NodeKind classifyNode(Expr node, NodeKind operandKind, boolean canSaturate) {
      if (operandKind != NodeKind.POSSIBLY_SATURATING
          && !(operandKind == NodeKind.NON_SATURATING && canSaturate)) {
        return operandKind;
      }
      double[] gradient =
          differentiators.stream().mapToDouble(d -> evaluateAtTrim(d.visit(node))).toArray();
      int k = 0;
      for (int j = 1; j < gradient.length; j++) {
        if (Math.abs(gradient[j]) * getHalfRange(j) > Math.abs(gradient[k]) * getHalfRange(k)) {
          k = j;
        }
      }
      double tangentIncrement = gradient[k] * getHalfRange(k);
      if (Matrices.isFinite(gradient)
          && tangentIncrement != 0
          && isSaturating(node, k, tangentIncrement, 1)
          && isSaturating(node, k, tangentIncrement, -1)
          && Collections.disjoint(ExprAnalysis.collectVariables(node), equations.getInputNames())) {
        terms.add(new SteepTerm(node, gradient, k));
        return NodeKind.CONTAINS_STEEP_TERM;
      }
      return NodeKind.POSSIBLY_SATURATING;
    }
  }
}
