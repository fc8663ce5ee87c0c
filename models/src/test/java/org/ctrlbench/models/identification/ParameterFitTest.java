package org.ctrlbench.models.identification;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class ParameterFitTest {
  @Test
  void solvesRosenbrockProblem() {
    // Both residuals vanish only at (1, 1).
    double[] fitted = fit(p -> new double[] {10 * (p[1] - p[0] * p[0]), 1 - p[0]}, 3, 0.5);
    assertArrayEquals(new double[] {1, 1}, fitted, 1e-8);
  }

  @Test
  void keepsUndeterminedCombinationNearInitialValue() {
    // The data fix only p₀ + p₁. The smallest relative change is 10 % of each.
    double[] fitted = fit(p -> new double[] {p[0] + p[1] - 2.2}, 1, 1, 7);
    assertArrayEquals(new double[] {1.1, 1.1, 7}, fitted, 1e-6);
  }

  @Test
  void preservesSignOfNonzeroParameter() {
    double[] fitted = fit(p -> new double[] {p[0] + 1, p[1] + 1}, 2, 0);
    assertTrue(fitted[0] >= 0 && fitted[0] < 1e-3, "p0 = " + fitted[0]);
    assertEquals(-1, fitted[1], 1e-3);
  }

  @Test
  void rejectsStepToNonFiniteResidual() {
    // The first Gauss-Newton step from 0 goes to 1.8, where the square root is NaN.
    double[] fitted = fit(p -> new double[] {Math.sqrt(1 - p[0]) - 0.1}, 0);
    assertEquals(0.99, fitted[0], 1e-8);
  }

  @Test
  void returnsInitialParametersWhenResidualIsNotFinite() {
    assertArrayEquals(new double[] {2}, fit(_ -> new double[] {Double.NaN}, 2));
  }

  private static double[] fit(
      UnaryOperator<double[]> residualFunction, double... initialParameters) {
    return ParameterFit.fitParameters(initialParameters, residualFunction, 1e-11).parameters();
  }
}
