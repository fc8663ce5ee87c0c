package org.ctrlbench.models.basis;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprParser;

/// A vector of functions Φ(x), each an expression in named variables. An argument may be longer
/// than the list of variables; its further entries are neither read nor written. Instances are
/// immutable and thread-safe.
public sealed interface Basis permits MonomialBasis, ExpressionBasis {
  /// Parses a basis. In an entry, `M(2, 4)` expands to each monomial of those degrees.
  ///
  /// @throws org.ctrlbench.envs.BadInputException if an entry is invalid or there are too many
  ///   terms
  static Basis parse(List<String> entries, List<String> variableNames) {
    List<String> terms = MonomialSpecParser.expandSpecs(entries, variableNames);
    List<Expr> expressions =
        terms.stream().map(term -> ExprParser.parseExpression(term, variableNames)).toList();
    var factors = new ArrayList<int[]>();
    for (Expr expression : expressions) {
      Optional<int[]> monomial = MonomialBasis.findFactors(expression, variableNames);
      if (monomial.isEmpty()) {
        return new ExpressionBasis(terms, expressions, variableNames);
      }
      factors.add(monomial.get());
    }
    return new MonomialBasis(terms, factors, variableNames.size());
  }

  /// Returns the expression of each function, with every `M(...)` expanded.
  List<String> getTerms();

  /// Returns the number of functions.
  default int size() {
    return getTerms().size();
  }

  /// Returns Φ(x) in a new array.
  double[] computeValues(double[] x);

  /// Returns (∂Φ/∂x) `direction` in a new array.
  double[] computeDirectionalDerivatives(double[] x, double[] direction);

  /// Writes the gradient of `weights` · Φ(x) to `gradient`.
  void computeGradient(double[] x, double[] weights, double[] gradient);
}
