package org.ctrlbench.models.basis;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.junit.jupiter.api.Test;

class BasisTest {
  private static final List<String> VARIABLE_NAMES = List.of("a", "b", "c");

  @Test
  void expandsMonomialSpecInLexicographicOrder() {
    assertEquals(
        List.of("a", "b", "a^3", "a^2*b", "a*b^2", "b^3", "sin(a)*(a)", "sin(a)*(b)"),
        Basis.parse(List.of("M(1, 3)", "sin(a)*M(1)"), List.of("a", "b")).getTerms());
  }

  @Test
  void matchesCompiledExpressionsAndSymbolicDerivatives() {
    Basis monomialBasis = Basis.parse(List.of("c*a^7", "M(1, 4, 2)"), VARIABLE_NAMES);
    Basis expressionBasis = Basis.parse(List.of("c*a^7", "2*M(1, 4, 2)/2"), VARIABLE_NAMES);
    assertTrue(
        monomialBasis instanceof MonomialBasis && expressionBasis instanceof ExpressionBasis);
    var random = new SplittableRandom(0);
    for (int trial = 0; trial < 20; trial++) {
      double[] x = random.doubles(3, -2, 2).toArray();
      x[trial % 3] *= trial % 2;
      double[] direction = random.doubles(3, -1, 1).toArray();
      double[] weights = random.doubles(monomialBasis.size(), -1, 1).toArray();
      double[][] gradients = new double[2][3];
      monomialBasis.computeGradient(x, weights, gradients[0]);
      expressionBasis.computeGradient(x, weights, gradients[1]);
      assertArrayEquals(expressionBasis.computeValues(x), monomialBasis.computeValues(x), 1e-11);
      assertArrayEquals(
          expressionBasis.computeDirectionalDerivatives(x, direction),
          monomialBasis.computeDirectionalDerivatives(x, direction),
          1e-11);
      assertArrayEquals(gradients[1], gradients[0], 1e-11);
    }
  }

  @Test
  void rejectsBasisWithTooManyTerms() {
    List<String> names = IntStream.range(0, 12).mapToObj(i -> "x" + i).toList();
    // There are C(23, 12) monomials of degree 12 in 12 variables.
    var error = assertThrows(BadInputException.class, () -> Basis.parse(List.of("M(12)"), names));
    assertEquals(BasisError.TOO_MANY_TERMS, error.getCode());
    assertEquals(1_352_078.0, error.getField("termCount"));
  }
}
