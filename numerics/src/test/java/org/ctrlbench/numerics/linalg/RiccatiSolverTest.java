package org.ctrlbench.numerics.linalg;

import static org.ejml.simple.SimpleMatrix.diag;
import static org.ejml.simple.SimpleMatrix.identity;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Random;
import org.ctrlbench.numerics.linalg.RiccatiException.Reason;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RiccatiSolverTest {
  private static final SimpleMatrix DOUBLE_INTEGRATOR =
      Matrices.fromRows(new double[][] {{0, 1}, {0, 0}});

  @Test
  void solvesRiccatiWithUncontrollableStableMode() {
    // Decoupled: 2p − p² + 1 = 0 and −4p + 1 = 0.
    var P =
        RiccatiSolver.solveContinuous(diag(1, -2), createColumn(1, 0), identity(2), identity(1));
    assertEquals(0, P.minus(diag(1 + Math.sqrt(2), 0.25)).normF(), 1e-13);
  }

  @Test
  void solvesDoubleIntegrator() {
    // The equations 1 − p12² = 0, p11 − p12 p22 = 0 and 2 p12 − p22² + 2 = 0.
    var P =
        RiccatiSolver.solveContinuous(
            DOUBLE_INTEGRATOR, createColumn(0, 1), diag(1, 2), identity(1));
    assertEquals(0, P.minus(Matrices.fromRows(new double[][] {{2, 1}, {1, 2}})).normF(), 1e-13);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5, 12, 30})
  void returnsStabilizingSolutionForRandomSystem(int n) {
    var random = new Random(n);
    int m = 1 + n / 3;
    SimpleMatrix A = SimpleMatrix.random_DDRM(n, n, -1, 1, random);
    SimpleMatrix B = SimpleMatrix.random_DDRM(n, m, -1, 1, random);
    SimpleMatrix P = RiccatiSolver.solveContinuous(A, B, identity(n), identity(m).scale(2));
    SimpleMatrix GP = B.mult(B.transpose()).mult(P).scale(0.5);
    SimpleMatrix residual =
        A.transpose().mult(P).plus(P.mult(A)).minus(P.mult(GP)).plus(identity(n));
    assertEquals(0, residual.normF(), 1e-10 * P.normF());
    assertTrue(Matrices.computeSpectralAbscissa(A.minus(GP)) < 0);
  }

  @Test
  void rejectsNegativeInputWeight() {
    var error = solveExpectingError(DOUBLE_INTEGRATOR, createColumn(0, 1), identity(2), diag(-1));
    assertEquals(Reason.INDEFINITE_INPUT_WEIGHT, error.getReason());
  }

  @Test
  void reportsUncontrollableOscillatoryMode() {
    var A = Matrices.fromRows(new double[][] {{-1, 0, 0}, {0, 0, 2}, {0, -2, 0}});
    var error = solveExpectingError(A, createColumn(1, 0, 0), identity(3), identity(1));
    assertEquals(Reason.NOT_STABILIZABLE, error.getReason());
    assertEquals(0, error.getMode().orElseThrow().realPart());
    assertEquals(2, error.getMode().orElseThrow().imaginaryPart(), 1e-12);
  }

  @Test
  void reportsUndetectableModeWithItsState() {
    var error = solveExpectingError(DOUBLE_INTEGRATOR, createColumn(0, 1), diag(0, 1), identity(1));
    assertEquals(Reason.NOT_DETECTABLE, error.getReason());
    assertEquals(List.of(0), error.getMode().orElseThrow().stateIndices());
  }

  @Test
  void reportsOverflowAsIllConditioned() {
    var error = solveExpectingError(diag(1), createColumn(1e200), identity(1), identity(1));
    assertEquals(Reason.ILL_CONDITIONED, error.getReason());
  }

  private static RiccatiException solveExpectingError(
      SimpleMatrix A, SimpleMatrix B, SimpleMatrix Q, SimpleMatrix R) {
    return assertThrows(RiccatiException.class, () -> RiccatiSolver.solveContinuous(A, B, Q, R));
  }

  private static SimpleMatrix createColumn(double... entries) {
    return new SimpleMatrix(entries);
  }
}
