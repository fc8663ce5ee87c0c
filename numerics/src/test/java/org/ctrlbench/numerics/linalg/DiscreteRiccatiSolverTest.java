package org.ctrlbench.numerics.linalg;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Random;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;

class DiscreteRiccatiSolverTest {
  private static final SimpleMatrix UNIT = SimpleMatrix.identity(1);

  @Test
  void solvesScalarEquation() {
    // p = 1 + p / (1 + p) has the golden ratio as its positive root.
    assertEquals(
        (1 + Math.sqrt(5)) / 2, DiscreteRiccatiSolver.solve(UNIT, UNIT, UNIT, UNIT).get(0), 1e-14);
  }

  @Test
  void solvesScalarLyapunovEquation() {
    // x = 1 + 0.81 x
    assertEquals(
        1 / 0.19, DiscreteRiccatiSolver.solveLyapunov(UNIT.scale(0.9), UNIT).get(0), 1e-13);
  }

  @Test
  void satisfiesEquationForRandomSingularAndBadlyScaledPlants() {
    var random = new Random(1);
    for (int trial = 0; trial < 30; trial++) {
      int n = 2 + trial % 5;
      SimpleMatrix A = SimpleMatrix.random_DDRM(n, n, -1, 1, random);
      A.setColumn(0, 0, new double[n]);
      SimpleMatrix B = SimpleMatrix.random_DDRM(n, 1, -1, 1, random);
      // The solver sees the state D x.
      SimpleMatrix D =
          SimpleMatrix.diag(
              random.doubles(n, -4, 4).map(exponent -> Math.pow(10, exponent)).toArray());
      SimpleMatrix inverseD = D.invert();
      SimpleMatrix P =
          D.mult(
                  DiscreteRiccatiSolver.solve(
                      D.mult(A).mult(inverseD), D.mult(B), inverseD.mult(inverseD), UNIT))
              .mult(D);
      SimpleMatrix BtPA = B.transpose().mult(P).mult(A);
      SimpleMatrix K = UNIT.plus(B.transpose().mult(P).mult(B)).solve(BtPA);
      SimpleMatrix residual =
          SimpleMatrix.identity(n)
              .plus(A.transpose().mult(P).mult(A))
              .minus(BtPA.transpose().mult(K))
              .minus(P);
      assertEquals(0, residual.normF(), 1e-8 * P.normF());
      assertTrue(Matrices.computeSpectralRadius(A.minus(B.mult(K))) < 1);
    }
  }

  @Test
  void rejectsUncontrollableUnstableMode() {
    assertThrows(
        RiccatiException.class,
        () -> DiscreteRiccatiSolver.solve(UNIT.scale(2), UNIT.scale(0), UNIT, UNIT));
  }
}
