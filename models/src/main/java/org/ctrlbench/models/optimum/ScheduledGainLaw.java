package org.ctrlbench.models.optimum;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.models.policy.Law;

/// A linear law whose gains vary with their own state: vⱼ = −Σᵢ eᵢ (Kⱼᵢ + aⱼᵢ σᵢ + bⱼᵢ σᵢ²). σᵢ =
/// eᵢ / √(eᵢ² + halfRangeᵢ²) is bounded, so the law grows no faster than a linear one.
final class ScheduledGainLaw implements Law {
  /// The number of coefficients of a term: K, a and b.
  static final int COEFFICIENT_COUNT = 3;

  /// The dependence of one input on one state.
  ///
  /// @param gainScale the unit of the term's coefficients
  record Term(int inputIndex, int stateIndex, double halfRange, double gainScale) {}

  private final Term[] terms;

  /// K for each term, then a for each, then b for each.
  private final double[] coefficients;

  ScheduledGainLaw(List<Term> terms, double[] coefficients) {
    this.terms = terms.toArray(Term[]::new);
    this.coefficients = Arrays.copyOf(coefficients, COEFFICIENT_COUNT * terms.size());
  }

  @Override
  public void act(double[] e, double[] y, double[] v) {
    Arrays.fill(v, 0);
    int count = terms.length;
    for (int k = 0; k < count; k++) {
      Term term = terms[k];
      double error = e[term.stateIndex()];
      double sigma = error / Math.sqrt(error * error + term.halfRange() * term.halfRange());
      double gain =
          coefficients[k] + sigma * (coefficients[count + k] + sigma * coefficients[2 * count + k]);
      v[term.inputIndex()] -= term.gainScale() * gain * error;
    }
  }
}
