package org.ctrlbench.envs.expr;

import static org.ctrlbench.envs.expr.ExprFactory.apply;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.ctrlbench.envs.math.Range;

/// Operations on vectors of expressions.
public final class ExprVectors {
  private ExprVectors() {}

  public static List<Expr> createVector(int count, IntFunction<Expr> entryFactory) {
    return IntStream.range(0, count).mapToObj(entryFactory).toList();
  }

  public static List<Expr> createConstants(double[] values) {
    return createVector(values.length, i -> ExprFactory.createConstant(values[i]));
  }

  /// Returns the entries of all `vectors`, in order.
  public static List<Expr> concatenate(List<List<Expr>> vectors) {
    return vectors.stream().flatMap(List::stream).toList();
  }

  /// Returns a + b. Entries of `b` beyond the length of `a` are ignored.
  public static List<Expr> addVectors(List<Expr> a, List<Expr> b) {
    return createVector(a.size(), i -> ExprFactory.add(a.get(i), b.get(i)));
  }

  /// Returns a − b. Entries of `b` beyond the length of `a` are ignored.
  public static List<Expr> subtractVectors(List<Expr> a, List<Expr> b) {
    return createVector(a.size(), i -> ExprFactory.subtract(a.get(i), b.get(i)));
  }

  /// Returns M v. Entries of `v` beyond M's column count are ignored.
  public static List<Expr> multiplyMatrix(double[][] M, List<Expr> v) {
    return Arrays.stream(M).map(row -> ExprFactory.createLinearCombination(row, v)).toList();
  }

  /// Returns a · b. Entries of `b` beyond the length of `a` are ignored.
  public static Expr dot(List<Expr> a, List<Expr> b) {
    return ExprFactory.sum(createVector(a.size(), i -> multiply(a.get(i), b.get(i))));
  }

  /// Returns `value` clamped to `limit`. An infinite bound adds no operation.
  public static Expr clampToRange(Expr value, Range limit) {
    Expr boundedAbove =
        Double.isFinite(limit.high())
            ? apply(BinaryOp.MIN, value, createConstant(limit.high()))
            : value;
    return Double.isFinite(limit.low())
        ? apply(BinaryOp.MAX, boundedAbove, createConstant(limit.low()))
        : boundedAbove;
  }

  /// Replaces each variable `names[i]` in `expressions` by `values[i]`.
  public static List<Expr> substituteVariables(
      List<Expr> expressions, List<String> names, List<Expr> values) {
    var replacements = new HashMap<String, Expr>();
    for (int i = 0; i < names.size(); i++) {
      replacements.put(names.get(i), values.get(i));
    }
    var substitution = new Substitution(replacements);
    return expressions.stream().map(substitution::visit).toList();
  }
}
