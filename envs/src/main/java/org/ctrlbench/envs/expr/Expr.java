package org.ctrlbench.envs.expr;

/// A real-valued expression, built by [ExprParser] or [ExprFactory].
///
/// Nodes are shared, so an expression is a DAG that can be exponentially smaller than its tree.
/// Traverse it with a [MemoizingVisitor], and do not compare or hash it.
public sealed interface Expr {
  /// A numeric constant.
  record Constant(double value) implements Expr {}

  /// A named variable.
  record Variable(String name) implements Expr {}

  /// A function of one argument.
  record Unary(UnaryOp op, Expr argument) implements Expr {}

  /// An operator or a function of two arguments.
  record Binary(BinaryOp op, Expr left, Expr right) implements Expr {}
}
