package org.ctrlbench.models.basis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.expr.BinaryOp;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;

/// A basis of monomials, evaluated from a table without compiling code. Entry 0 of the table is 1,
/// and every other entry is an earlier one times a variable, so each monomial costs one
/// multiplication.
final class MonomialBasis implements Basis {
  /// The product of the table entry with index `parent` and the variable with index `factor`.
  private record TableEntry(int parent, int factor) {}

  private final List<String> terms;
  private final int variableCount;
  private final int[] parentIndices;
  private final int[] factorIndices;

  /// The table index of each basis function.
  private final int[] termIndices;

  MonomialBasis(List<String> terms, List<int[]> monomials, int variableCount) {
    this.terms = terms;
    this.variableCount = variableCount;
    this.termIndices = new int[monomials.size()];
    var table = new ArrayList<>(List.of(new TableEntry(0, 0)));
    var entryIndices = new HashMap<TableEntry, Integer>();
    for (int k = 0; k < termIndices.length; k++) {
      for (int variable : monomials.get(k)) {
        var entry = new TableEntry(termIndices[k], variable);
        Integer existingIndex = entryIndices.putIfAbsent(entry, table.size());
        termIndices[k] = existingIndex == null ? table.size() : existingIndex;
        if (existingIndex == null) {
          table.add(entry);
        }
      }
    }
    this.parentIndices = table.stream().mapToInt(TableEntry::parent).toArray();
    this.factorIndices = table.stream().mapToInt(TableEntry::factor).toArray();
  }

  /// Returns the sorted variable indices of the factors of `expression`; empty unless it is a
  /// product of variables.
  static Optional<int[]> findFactors(Expr expression, List<String> variableNames) {
    var factors = new ArrayList<Integer>();
    return collectFactors(expression, variableNames, factors)
        ? Optional.of(factors.stream().mapToInt(Integer::intValue).sorted().toArray())
        : Optional.empty();
  }

  private static boolean collectFactors(
      Expr expression, List<String> variableNames, List<Integer> factors) {
    if (expression instanceof Expr.Variable variable) {
      factors.add(variableNames.indexOf(variable.name()));
      return factors.size() <= MonomialSpecParser.MAX_DEGREE;
    }
    if (!(expression instanceof Expr.Binary binary)) {
      return ExprFactory.isConstant(expression, 1);
    }
    if (binary.op() == BinaryOp.POWER && binary.right() instanceof Expr.Constant power) {
      boolean isMonomial = power.value() >= 1 && power.value() == Math.rint(power.value());
      for (int k = 0; isMonomial && k < power.value(); k++) {
        isMonomial = collectFactors(binary.left(), variableNames, factors);
      }
      return isMonomial;
    }
    return binary.op() == BinaryOp.MULTIPLY
        && collectFactors(binary.left(), variableNames, factors)
        && collectFactors(binary.right(), variableNames, factors);
  }

  @Override
  public List<String> getTerms() {
    return terms;
  }

  @Override
  public double[] computeValues(double[] x) {
    return selectTerms(computeTable(x));
  }

  @Override
  public double[] computeDirectionalDerivatives(double[] x, double[] direction) {
    double[] table = computeTable(x);
    double[] derivatives = new double[table.length];
    for (int k = 1; k < table.length; k++) {
      // d(a b) = da b + a db
      derivatives[k] =
          derivatives[parentIndices[k]] * x[factorIndices[k]]
              + table[parentIndices[k]] * direction[factorIndices[k]];
    }
    return selectTerms(derivatives);
  }

  @Override
  public void computeGradient(double[] x, double[] weights, double[] gradient) {
    double[] table = computeTable(x);
    double[] adjoint = new double[table.length];
    for (int k = 0; k < termIndices.length; k++) {
      adjoint[termIndices[k]] += weights[k];
    }
    Arrays.fill(gradient, 0, variableCount, 0);
    for (int k = table.length - 1; k > 0; k--) {
      gradient[factorIndices[k]] += adjoint[k] * table[parentIndices[k]];
      adjoint[parentIndices[k]] += adjoint[k] * x[factorIndices[k]];
    }
  }

  private double[] computeTable(double[] x) {
    double[] table = new double[parentIndices.length];
    table[0] = 1;
    for (int k = 1; k < table.length; k++) {
      table[k] = table[parentIndices[k]] * x[factorIndices[k]];
    }
    return table;
  }

  private double[] selectTerms(double[] table) {
    double[] termValues = new double[termIndices.length];
    for (int k = 0; k < termIndices.length; k++) {
      termValues[k] = table[termIndices[k]];
    }
    return termValues;
  }
}
