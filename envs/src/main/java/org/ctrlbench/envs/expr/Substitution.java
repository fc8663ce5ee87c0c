package org.ctrlbench.envs.expr;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/// Replaces variables by expressions, and simplifies the result.
public final class Substitution extends MemoizingVisitor<Expr> {
  private final Map<String, Expr> replacements;
  private final Map<Expr, Expr> nodeReplacements;
  private final boolean keepsZeroFactors;

  /// Creates a substitution that reads `replacements` lazily, without copying it.
  public Substitution(Map<String, Expr> replacements) {
    this(replacements, new IdentityHashMap<>(0), false);
  }

  private Substitution(
      Map<String, Expr> replacements, Map<Expr, Expr> nodeReplacements, boolean keepsZeroFactors) {
    this.replacements = replacements;
    this.nodeReplacements = nodeReplacements;
    this.keepsZeroFactors = keepsZeroFactors;
  }

  /// Creates a substitution that does not simplify 0 a or 0 / a to 0, so that the result is NaN
  /// wherever it would be with the replacements read at run time.
  public static Substitution keepZeroFactors(Map<String, Expr> replacements) {
    return new Substitution(replacements, new IdentityHashMap<>(0), true);
  }

  /// Creates a substitution for the operations that are the keys of `replacements`.
  public static Substitution ofNodes(IdentityHashMap<Expr, Expr> replacements) {
    return new Substitution(Map.of(), replacements, false);
  }

  /// Creates a substitution of the constant `values[i]` for each variable `names[i]`.
  public static Substitution ofValues(List<String> names, double[] values) {
    var replacements = new HashMap<String, Expr>();
    for (int i = 0; i < values.length; i++) {
      replacements.put(names.get(i), ExprFactory.createConstant(values[i]));
    }
    return new Substitution(replacements);
  }

  /// Returns the numeric value of `expr`.
  ///
  /// @throws IllegalArgumentException if a variable is not replaced by a constant
  public double evaluate(Expr expr) {
    if (visit(expr) instanceof Expr.Constant(double value)) {
      return value;
    }
    throw new IllegalArgumentException(
        "no value for the variables " + ExprAnalysis.collectVariables(visit(expr)));
  }

  @Override
  protected Expr visitConstant(Expr.Constant node) {
    return node;
  }

  @Override
  protected Expr visitVariable(Expr.Variable node) {
    return replacements.getOrDefault(node.name(), node);
  }

  @Override
  protected Expr visitUnary(Expr.Unary node, Expr argument) {
    Expr replacement = nodeReplacements.get(node);
    return replacement != null ? replacement : ExprFactory.apply(node.op(), argument);
  }

  @Override
  protected Expr visitBinary(Expr.Binary node, Expr left, Expr right) {
    Expr replacement = nodeReplacements.get(node);
    if (replacement != null) {
      return replacement;
    }
    Expr simplified = ExprFactory.apply(node.op(), left, right);
    boolean hasVariableOperand = !(left instanceof Expr.Constant && right instanceof Expr.Constant);
    return keepsZeroFactors && hasVariableOperand && ExprFactory.isConstant(simplified, 0)
        ? new Expr.Binary(node.op(), left, right)
        : simplified;
  }
}
