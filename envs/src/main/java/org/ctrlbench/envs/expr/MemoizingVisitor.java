package org.ctrlbench.envs.expr;

import java.util.IdentityHashMap;

/// A post-order visitor that computes its result once for each shared node. It is not thread-safe.
public abstract class MemoizingVisitor<T> {
  private final IdentityHashMap<Expr, T> results = new IdentityHashMap<>();

  /// Creates a visitor with an empty cache.
  protected MemoizingVisitor() {}

  /// Returns the result for a constant.
  protected abstract T visitConstant(Expr.Constant node);

  /// Returns the result for a variable.
  protected abstract T visitVariable(Expr.Variable node);

  /// Returns the result for a unary node, given the result for its argument.
  protected abstract T visitUnary(Expr.Unary node, T argument);

  /// Returns the result for a binary node, given the results for its operands.
  protected abstract T visitBinary(Expr.Binary node, T left, T right);

  /// Returns the result for `expr`.
  public final T visit(Expr expr) {
    T result = results.get(expr);
    if (result == null) {
      result =
          switch (expr) {
            case Expr.Binary node -> visitBinary(node, visit(node.left()), visit(node.right()));
            case Expr.Unary node -> visitUnary(node, visit(node.argument()));
            case Expr.Variable node -> visitVariable(node);
            case Expr.Constant node -> visitConstant(node);
          };
      results.put(expr, result);
    }
    return result;
  }
}
