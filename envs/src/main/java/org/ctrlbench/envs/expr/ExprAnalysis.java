package org.ctrlbench.envs.expr;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/// Structural queries on expressions.
public final class ExprAnalysis {
  private ExprAnalysis() {}

  /// Returns the variable names in `expr`, in order of appearance.
  public static Set<String> collectVariables(Expr expr) {
    var names = new LinkedHashSet<String>();
    new DepthVisitor() {
      @Override
      protected Integer visitVariable(Expr.Variable node) {
        names.add(node.name());
        return 0;
      }
    }.visit(expr);
    return names;
  }

  /// Returns each unary and binary node of `expressions` once, with operands before their users.
  public static List<Expr> collectOperations(List<Expr> expressions) {
    var operations = new ArrayList<Expr>();
    var visitor =
        new DepthVisitor() {
          @Override
          protected Integer visitUnary(Expr.Unary node, Integer argument) {
            operations.add(node);
            return 0;
          }

          @Override
          protected Integer visitBinary(Expr.Binary node, Integer left, Integer right) {
            operations.add(node);
            return 0;
          }
        };
    expressions.forEach(visitor::visit);
    return operations;
  }

  /// Returns the maximum number of operations on a path from the root to a leaf.
  public static int computeDepth(Expr expr) {
    return new DepthVisitor().visit(expr);
  }

  /// Returns the innermost subexpression that is not jointly affine in the variables `names`.
  public static Optional<Expr> findNonAffineSubexpression(Expr expr, Collection<String> names) {
    var nonAffineNodes = new ArrayList<Expr>();
    // The visitor's result is whether a node depends on any of the variables.
    new MemoizingVisitor<Boolean>() {
      @Override
      protected Boolean visitConstant(Expr.Constant node) {
        return false;
      }

      @Override
      protected Boolean visitVariable(Expr.Variable node) {
        return names.contains(node.name());
      }

      @Override
      protected Boolean visitUnary(Expr.Unary node, Boolean argument) {
        if (argument && node.op() != UnaryOp.NEGATE) {
          nonAffineNodes.add(node);
        }
        return argument;
      }

      @Override
      protected Boolean visitBinary(Expr.Binary node, Boolean left, Boolean right) {
        boolean isAffine =
            switch (node.op()) {
              case ADD, SUBTRACT -> true;
              case MULTIPLY -> !(left && right);
              case DIVIDE -> !right;
              case POWER, ATAN2, MIN, MAX -> !(left || right);
            };
        if (!isAffine) {
          nonAffineNodes.add(node);
        }
        return left || right;
      }
    }.visit(expr);
    return nonAffineNodes.stream().findFirst();
  }

  private static class DepthVisitor extends MemoizingVisitor<Integer> {
    @Override
    protected Integer visitConstant(Expr.Constant node) {
      return 0;
    }

    @Override
    protected Integer visitVariable(Expr.Variable node) {
      return 0;
    }

    @Override
    protected Integer visitUnary(Expr.Unary node, Integer argument) {
      return argument + 1;
    }

    @Override
    protected Integer visitBinary(Expr.Binary node, Integer left, Integer right) {
      return Math.max(left, right) + 1;
    }
  }
}
