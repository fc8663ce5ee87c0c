package org.ctrlbench.numerics.linalg;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.ejml.dense.row.decomposition.qr.QRColPivDecompositionHouseholderColumn_DDRM;
import org.ejml.simple.SimpleMatrix;

/// The least-squares solution of A X = B, by QR decomposition with columns scaled to unit norm.
///
/// A column whose component orthogonal to the earlier pivot columns has a norm below `cutoff` is
/// dropped, and its unknown is set to 0.
public final class LeastSquares {
  /// Pivoting is skipped if every diagonal entry of R exceeds this multiple of the cutoff.
  private static final double NO_PIVOT_CUTOFF_FACTOR = 1e4;

  private final int unknownCount;
  private final IncrementalQr decomposition;
  private final double[][] solution;
  private final int[] pivots;
  private final int rank;

  /// The squared norm of the component of B along the dropped columns.
  private final double droppedSquaredNorm;

  /// Solves for the single right-hand side `b`.
  public static LeastSquares solve(double[][] A, double[] b, double cutoff) {
    double[][] B = new double[b.length][];
    Arrays.setAll(B, i -> new double[] {b[i]});
    return new LeastSquares(A, B, cutoff);
  }

  /// Solves for each column of `B`. Both matrices are arrays of rows, and must be finite.
  public static LeastSquares solve(double[][] A, double[][] B, double cutoff) {
    return new LeastSquares(A, B, cutoff);
  }

  private LeastSquares(double[][] A, double[][] B, double cutoff) {
    unknownCount = A[0].length;
    decomposition = new IncrementalQr(A, B);
    double[][] R = decomposition.copyColumns(0, unknownCount);
    double[][] C = decomposition.copyColumns(unknownCount, unknownCount + B[0].length);
    double[] columnNorms = scaleColumns(R);
    if (findMinDiagonal(R) > NO_PIVOT_CUTOFF_FACTOR * cutoff) {
      pivots = IntStream.range(0, unknownCount).toArray();
      rank = unknownCount;
    } else {
      var pivoted = new QRColPivDecompositionHouseholderColumn_DDRM(0);
      pivoted.decompose(Matrices.fromRows(R).getDDRM());
      pivots = pivoted.getColPivots().clone();
      R = SimpleMatrix.wrap(pivoted.getR(null, false)).toArray2();
      C =
          SimpleMatrix.wrap(pivoted.getQ(null, false))
              .transpose()
              .mult(Matrices.fromRows(C))
              .toArray2();
      int retainedCount = 0;
      while (retainedCount < pivoted.getRank()
          && Math.abs(R[retainedCount][retainedCount]) > cutoff) {
        retainedCount++;
      }
      rank = retainedCount;
    }
    droppedSquaredNorm = computeSquaredNorm(Arrays.copyOfRange(C, rank, unknownCount));
    // Back substitution, undoing the column scaling and the pivoting.
    solution = new double[unknownCount][B[0].length];
    for (int i = rank - 1; i >= 0; i--) {
      for (int j = i + 1; j < rank; j++) {
        IncrementalQr.addScaled(-R[i][j] * columnNorms[pivots[j]], solution[pivots[j]], C[i], 0);
      }
      IncrementalQr.addScaled(1 / (R[i][i] * columnNorms[pivots[i]]), C[i], solution[pivots[i]], 0);
    }
  }

  /// Scales each column of the upper triangular `R` to unit norm, and returns the original norms.
  private static double[] scaleColumns(double[][] R) {
    double[] columnNorms = new double[R.length];
    for (int j = 0; j < R.length; j++) {
      for (int i = 0; i <= j; i++) {
        columnNorms[j] += R[i][j] * R[i][j];
      }
      columnNorms[j] = Math.sqrt(columnNorms[j]);
      for (int i = 0; i <= j && columnNorms[j] > 0; i++) {
        R[i][j] /= columnNorms[j];
      }
    }
    return columnNorms;
  }

  private static double findMinDiagonal(double[][] R) {
    return IntStream.range(0, R.length).mapToDouble(i -> Math.abs(R[i][i])).min().orElse(0);
  }

  private static double computeSquaredNorm(double[][] rows) {
    return Arrays.stream(rows).mapToDouble(row -> Matrices.dot(row, row)).sum();
  }

  /// Returns the solution for the first right-hand side.
  public double[] getWeights() {
    return Arrays.stream(solution).mapToDouble(row -> row[0]).toArray();
  }

  /// Returns X, with a row for each unknown and a column for each right-hand side.
  public SimpleMatrix getSolution() {
    return Matrices.fromRows(solution);
  }

  /// Returns the numerical rank of A.
  public int getRank() {
    return rank;
  }

  /// Returns the indices of the unknowns whose columns were dropped, in ascending order.
  public int[] getUndeterminedIndices() {
    return Arrays.stream(pivots, rank, unknownCount).sorted().toArray();
  }

  /// Returns the 2-norm condition number of the unscaled A. Above 64 unknowns it is estimated by
  /// power iteration, and can be a few percent low.
  public double computeConditionNumber() {
    return decomposition.computeConditionNumber();
  }

  /// Returns ‖A X − B‖ / ‖B‖ in the Frobenius norm.
  public double computeRelativeResidual() {
    double explainedSquaredNorm =
        computeSquaredNorm(decomposition.copyColumns(unknownCount, decomposition.rows[0].length));
    double totalSquaredNorm = explainedSquaredNorm + decomposition.residualSquaredNorm;
    return totalSquaredNorm == 0
        ? 0
        : Math.sqrt((droppedSquaredNorm + decomposition.residualSquaredNorm) / totalSquaredNorm);
  }
}
