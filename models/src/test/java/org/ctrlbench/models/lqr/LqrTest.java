package org.ctrlbench.models.lqr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Random;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.cost.CostError;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.models.TestTasks;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;

class LqrTest {
  private static final double[][] ONE = {{1}};
  private static final double[][] IDENTITY = {{1, 0}, {0, 1}};
  private static final double[][] DOUBLE_INTEGRATOR = {{0, 1}, {0, 0}};
  private static final double[][] SECOND_STATE_INPUT = {{0}, {1}};

  private static void assertMatrixEquals(
      double[][] expected, double[][] actual, double relativeTolerance) {
    double error = Matrices.fromRows(expected).minus(Matrices.fromRows(actual)).normF();
    assertTrue(
        error <= relativeTolerance * Matrices.fromRows(expected).normF(),
        Matrices.fromRows(actual).toString());
  }

  private static BadInputException solveExpectingError(
      double[][] A, double[][] B, double[][] Q, double[][] R) {
    return assertThrows(BadInputException.class, () -> Lqr.solve(A, B, Q, R));
  }

  @Test
  void rejectsUncontrollableUnstableMode() {
    BadInputException error =
        solveExpectingError(IDENTITY, new double[][] {{1}, {1}}, IDENTITY, ONE);
    assertEquals(LqrError.NOT_STABILIZABLE, error.getCode());
    assertEquals("1", error.getField("pole"));
    assertEquals(List.of("x1", "x2"), error.getField("states"));
  }

  @Test
  void reportsUncontrollableOscillatoryMode() {
    double[][] A = {{-1, 0, 0}, {0, 0, 2}, {0, -2, 0}};
    BadInputException error =
        solveExpectingError(
            A, new double[][] {{1}, {0}, {0}}, SimpleMatrix.identity(3).toArray2(), ONE);
    assertEquals("0 +/- 2j", error.getField("pole"));
  }

  @Test
  void rejectsUndetectableMode() {
    BadInputException error =
        solveExpectingError(
            DOUBLE_INTEGRATOR, SECOND_STATE_INPUT, new double[][] {{0, 0}, {0, 1}}, ONE);
    assertEquals(LqrError.NOT_DETECTABLE, error.getCode());
    assertEquals(List.of("x1"), error.getField("states"));
  }

  @Test
  void rejectsNegativeR() {
    BadInputException error =
        solveExpectingError(DOUBLE_INTEGRATOR, SECOND_STATE_INPUT, IDENTITY, new double[][] {{-1}});
    assertEquals(CostError.NOT_DEFINITE, error.getCode());
    assertEquals("R", error.getField("matrix"));
    assertEquals(-1.0, error.getField("minEigenvalue"));
  }

  @Test
  void findsNoRegulatorForUnstabilizablePlant() {
    Cost cost = TestTasks.createScalarTask("x + u", "").cost();
    assertTrue(Lqr.findDecentralized(new Linearization(ONE, new double[][] {{0}}), cost).isEmpty());
    Lqr lqr = Lqr.findDecentralized(new Linearization(ONE, ONE), cost).orElseThrow();
    assertEquals(1 + Math.sqrt(2), lqr.K()[0][0], 1e-12);
  }

  @Test
  void solvesPlantWithUncontrollableStableMode() {
    // Decoupled: 2p − p² + 1 = 0 and −4p + 1 = 0.
    Lqr lqr = Lqr.solve(new double[][] {{1, 0}, {0, -2}}, new double[][] {{1}, {0}}, IDENTITY, ONE);
    assertMatrixEquals(new double[][] {{1 + Math.sqrt(2), 0}, {0, 0.25}}, lqr.P(), 1e-13);
  }

  @Test
  void solvesCarexExamples() {
    // Benner, Laub and Mehrmann (1995): the first example, and the badly scaled one.
    assertMatrixEquals(
        new double[][] {{2, 1}, {1, 2}},
        Lqr.solve(DOUBLE_INTEGRATOR, SECOND_STATE_INPUT, new double[][] {{1, 0}, {0, 2}}, ONE).P(),
        1e-13);
    double[][] P =
        Lqr.solve(
                new double[][] {{1, 0}, {0, -2}},
                new double[][] {{1e-6}, {0}},
                new double[][] {{1, 1}, {1, 1}},
                ONE)
            .P();
    assertEquals(2.0000000000005e12, P[0][0], 0.01);
    assertEquals(1.0 / 3, P[0][1], 1e-12);
  }

  @Test
  void satisfiesRiccatiEquationForRandomPlantsInAnyUnits() {
    var random = new Random(5);
    for (int trial = 0; trial < 100; trial++) {
      int n = 1 + trial % 12;
      int m = 1 + random.nextInt(Math.min(n, 4));
      SimpleMatrix A = SimpleMatrix.random_DDRM(n, n, -1, 1, random);
      SimpleMatrix B = SimpleMatrix.random_DDRM(n, m, -1, 1, random);
      double[][] R = SimpleMatrix.identity(m).toArray2();
      Lqr lqr = Lqr.solve(A.toArray2(), B.toArray2(), SimpleMatrix.identity(n).toArray2(), R);
      SimpleMatrix P = Matrices.fromRows(lqr.P());
      SimpleMatrix K = Matrices.fromRows(lqr.K());
      SimpleMatrix residual =
          A.transpose()
              .mult(P)
              .plus(P.mult(A))
              .minus(K.transpose().mult(K))
              .plus(SimpleMatrix.identity(n));
      assertTrue(residual.normF() < 1e-9 * P.normF());
      assertTrue(Matrices.computeSpectralAbscissa(A.minus(B.mult(K))) < 0);
      // x = D z, with units up to a million apart
      SimpleMatrix D =
          SimpleMatrix.diag(random.doubles(n, -3, 3).map(e -> Math.pow(10, e)).toArray());
      Lqr scaled =
          Lqr.solve(
              D.invert().mult(A).mult(D).toArray2(),
              D.invert().mult(B).toArray2(),
              D.mult(D).toArray2(),
              R);
      assertMatrixEquals(lqr.K(), Matrices.fromRows(scaled.K()).mult(D.invert()).toArray2(), 1e-7);
    }
  }
}
