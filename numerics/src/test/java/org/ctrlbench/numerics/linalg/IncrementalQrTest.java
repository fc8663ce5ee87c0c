package org.ctrlbench.numerics.linalg;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.ejml.dense.row.SingularOps_DDRM;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Compares the blocked QR decomposition with EJML's solver and SVD.
class IncrementalQrTest {
  @ParameterizedTest
  @CsvSource({"1, 1", "7, 3", "33, 33", "150, 40", "301, 90"})
  void matchesEjmlSolutionResidualAndCondition(int rowCount, int unknownCount) {
    var random = new SplittableRandom(rowCount);
    double[][] A = new double[rowCount][unknownCount];
    double[][] B = new double[rowCount][2];
    for (int i = 0; i < rowCount; i++) {
      Arrays.setAll(A[i], j -> random.nextGaussian() * Math.pow(1.1, j));
      Arrays.setAll(B[i], j -> random.nextGaussian());
    }
    SimpleMatrix expected = Matrices.fromRows(A).solve(Matrices.fromRows(B));
    LeastSquares fit = LeastSquares.solve(A, B, 1e-12);
    assertEquals(0, fit.getSolution().minus(expected).normF(), 1e-9 * expected.normF());
    double expectedResidual =
        Matrices.fromRows(A).mult(expected).minus(Matrices.fromRows(B)).normF()
            / Matrices.fromRows(B).normF();
    assertEquals(expectedResidual, fit.computeRelativeResidual(), 1e-10);
    double[] singularValues = SingularOps_DDRM.singularValues(Matrices.fromRows(A).getDDRM());
    assertEquals(
        1,
        fit.computeConditionNumber() * singularValues[unknownCount - 1] / singularValues[0],
        unknownCount > 64 ? 0.05 : 1e-9);
  }

  @Test
  void dropsDuplicateColumnAndReportsFullResidual() {
    double[][] A = {{1, 1}, {1, 1}, {1, 1}};
    LeastSquares fit = LeastSquares.solve(A, new double[] {1, 2, 3}, 1e-12);
    assertEquals(1, fit.getRank());
    assertEquals(2, fit.getWeights()[0] + fit.getWeights()[1], 1e-12);
    assertEquals(Math.sqrt(2.0 / 14), fit.computeRelativeResidual(), 1e-12);
  }
}
