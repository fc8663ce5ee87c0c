package org.ctrlbench.numerics.linalg;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;

class LyapunovSolverTest {
  @Test
  void solvesStiffDiagonalSystem() {
    // For a diagonal A, X[i][j] = −Q[i][j] / (a[i] + a[j]).
    double[] poles = {-1e-3, -1, -1e4};
    SimpleMatrix X = LyapunovSolver.solve(SimpleMatrix.diag(poles), SimpleMatrix.ones(3, 3));
    for (int i = 0; i < 3; i++) {
      for (int j = 0; j < 3; j++) {
        assertEquals(-1, X.get(i, j) * (poles[i] + poles[j]), 1e-12);
      }
    }
  }

  @Test
  void solvesNonSymmetricSystem() {
    // The equations −4 x12 + 1 = 0, x11 − 3 x12 − 2 x22 = 0 and 2 x12 − 6 x22 + 1 = 0.
    var A = Matrices.fromRows(new double[][] {{0, 1}, {-2, -3}});
    var expected = Matrices.fromRows(new double[][] {{1.25, 0.25}, {0.25, 0.25}});
    assertEquals(
        0, LyapunovSolver.solve(A, SimpleMatrix.identity(2)).minus(expected).normF(), 1e-14);
  }
}
