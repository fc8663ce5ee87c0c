package org.ctrlbench.numerics.linalg;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;

class MatricesTest {
  @Test
  void sortsEigenvaluesOfBadlyScaledMatrix() {
    // The companion matrix of (s + 1)(s + 2)(s + 3), with units 1e8 apart.
    var companion = Matrices.fromRows(new double[][] {{0, 1, 0}, {0, 0, 1}, {-6, -11, -6}});
    var M = SimpleMatrix.diag(1e-8, 1, 1e8).mult(companion).mult(SimpleMatrix.diag(1e8, 1, 1e-8));
    double[] actual =
        Matrices.computeEigenvalues(M).stream().mapToDouble(pole -> pole.real).toArray();
    assertArrayEquals(new double[] {-1, -2, -3}, actual, 1e-12);
    assertEquals(3, Matrices.computeSpectralRadius(M), 1e-12);
  }

  /// The unmodified QR iteration does not converge on this matrix.
  @Test
  void computesEigenvaluesOfMatrixWithCyclingShifts() {
    var M =
        Matrices.fromRows(
            new double[][] {
              {0, 0, 0, 1, 0, 0, 1},
              {1, 0, -1, 0, 0, 0, -1},
              {0, -1, 0, 0, 0, 0, -1},
              {1, 0, 0, 0, 0, 1, 0},
              {0, 0, 0, 0, 0, -1, 0},
              {0, 0, 0, -1, 0, 0, 0},
              {0, 0, 0, 0, 0, 0, -1}
            });
    double[] actual =
        Matrices.computeEigenvalues(M).stream().mapToDouble(pole -> pole.real).toArray();
    // The eigenvalue 0 is defective, so its error can reach ε^⅓.
    assertArrayEquals(new double[] {1, 0, 0, 0, 0, -1, -1}, actual, 1e-5);
    assertEquals(1, actual[0], 1e-12);
  }

  /// Σ λᵏ = trace Mᵏ, which is well-conditioned even for defective eigenvalues.
  @Test
  void matchesPowerSumsOfRandomSparseMatrices() {
    var random = new SplittableRandom(1);
    for (int trial = 0; trial < (Boolean.getBoolean("long") ? 200_000 : 2000); trial++) {
      int n = random.nextInt(2, 11);
      var M = new SimpleMatrix(n, n);
      Arrays.setAll(M.getDDRM().data, _ -> random.nextInt(3) == 0 ? random.nextInt(-1, 2) : 0);
      var eigenvalues = Matrices.computeEigenvalues(M);
      SimpleMatrix power = M;
      for (int k = 1; k <= 3; k++) {
        double sum = 0;
        for (var z : eigenvalues) {
          sum += Math.pow(z.getMagnitude(), k) * Math.cos(k * Math.atan2(z.imaginary, z.real));
        }
        assertEquals(power.trace(), sum, 1e-9, M::toString);
        power = power.mult(M);
      }
    }
  }

  @Test
  void returnsNanAbscissaForNonFiniteMatrix() {
    assertEquals(Double.NaN, Matrices.computeSpectralAbscissa(SimpleMatrix.diag(1, Double.NaN)));
  }

  @Test
  void computesFirstOrderAmplitudeResponse() {
    // |2 / (4i + 3)| = 2 / 5
    double[] actual =
        Matrices.computeAmplitudeResponse(SimpleMatrix.diag(-3), SimpleMatrix.diag(2), 4);
    assertEquals(0.4, actual[0], 1e-15);
  }

  @Test
  void computesMinScaledEigenvalueIndependentlyOfUnits() {
    // The correlation matrix [1, 0.5; 0.5, 1] has the eigenvalues 0.5 and 1.5.
    var M = Matrices.fromRows(new double[][] {{1e12, 0.5}, {0.5, 1e-12}});
    assertEquals(0.5, Matrices.computeMinScaledEigenvalue(M), 1e-14);
  }
}
