package org.ctrlbench.numerics.ode;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MatrixExponentialTest {
  @ParameterizedTest
  @ValueSource(doubles = {1e-12, 1e-6, 1e-2, 1, 1e3, 1e12})
  void matchesClosedFormForBadlyScaledMatrix(double h) {
    // exp(A t) has the first row (e⁻ᵗ, 1e4 (e⁻ᵗ − e⁻²ᵗ)).
    var A = new SimpleMatrix(new double[][] {{-1, 1e4}, {0, -2}});
    SimpleMatrix gamma = MatrixExponential.computeIntegral(A, h);
    assertEquals(1, gamma.get(0, 0) / -Math.expm1(-h), 1e-13);
    assertEquals(1, gamma.get(0, 1) / (5e3 * Math.pow(Math.expm1(-h), 2)), 1e-13);
  }

  @Test
  void integratesSingularMatrix() {
    var doubleIntegrator = new SimpleMatrix(new double[][] {{0, 1}, {0, 0}});
    assertArrayEquals(
        new double[] {3, 4.5, 0, 3},
        MatrixExponential.computeIntegral(doubleIntegrator, 3).getDDRM().getData(),
        1e-14);
  }
}
