package org.ctrlbench.fvi.problem;

import static org.ctrlbench.envs.expr.ExprFactory.apply;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;

import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.expr.UnaryOp;

/// Operations on vectors of expressions, in addition to those of [ExprVectors].
final class ExprArithmetic {
  private ExprArithmetic() {}

  /// Creates the names `prefix#0`, `prefix#1`, …, which cannot occur in a task file.
  static List<String> createNames(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + "#" + i).toList();
  }

  static List<Expr> createVariables(List<String> names) {
    return names.stream().map(ExprFactory::createVariable).toList();
  }

  static List<Expr> createConstants(double[] values) {
    return Arrays.stream(values).mapToObj(ExprFactory::createConstant).toList();
  }

  static List<Expr> addVectors(List<Expr> a, List<Expr> b) {
    return combineEntries(a, b, ExprFactory::add);
  }

  static List<Expr> subtractVectors(List<Expr> a, List<Expr> b) {
    return combineEntries(a, b, ExprFactory::subtract);
  }

  static List<Expr> scaleVector(Expr factor, List<Expr> vector) {
    return vector.stream().map(entry -> multiply(factor, entry)).toList();
  }

  /// Returns origin + M v.
  static List<Expr> applyAffineMap(double[] origin, double[][] M, List<Expr> v) {
    return addVectors(createConstants(origin), ExprVectors.multiplyMatrix(M, v));
  }

  static Expr computeNorm(List<Expr> v) {
    return apply(UnaryOp.SQRT, ExprVectors.dot(v, v));
  }

  private static List<Expr> combineEntries(
      List<Expr> a, List<Expr> b, BinaryOperator<Expr> operator) {
    return IntStream.range(0, a.size()).mapToObj(i -> operator.apply(a.get(i), b.get(i))).toList();
  }
}
