package org.ctrlbench.numerics.linalg;

import java.util.Arrays;
import org.ejml.dense.row.SingularOps_DDRM;

/// Reduces A X = B to the triangular system R X = C by Householder reflections.
///
/// Rows are eliminated one block at a time. Every inner loop then runs along a cached row, which
/// the JIT compiler vectorizes; it does not vectorize the dot products of a column-wise algorithm.
final class IncrementalQr {
  private static final int BLOCK_ROW_COUNT = 32;

  /// Above this number of unknowns, power iteration replaces the SVD.
  private static final int MAX_SVD_SIZE = 64;

  private static final int POWER_ITERATION_COUNT = 40;

  /// The rows of the augmented matrix (R C).
  final double[][] rows;

  /// The squared norm of the component of B orthogonal to the column space of A.
  final double residualSquaredNorm;

  IncrementalQr(double[][] A, double[][] B) {
    int unknownCount = A[0].length;
    int columnCount = unknownCount + B[0].length;
    rows = new double[unknownCount][columnCount];
    double[][] block = new double[Math.min(BLOCK_ROW_COUNT, (A.length + 3) / 4 * 4)][columnCount];
    double squaredNorm = 0;
    for (int firstRow = 0; firstRow < A.length; firstRow += block.length) {
      for (int i = 0; i < block.length; i++) {
        if (firstRow + i < A.length) {
          System.arraycopy(A[firstRow + i], 0, block[i], 0, unknownCount);
          System.arraycopy(B[firstRow + i], 0, block[i], unknownCount, columnCount - unknownCount);
        } else {
          Arrays.fill(block[i], 0);
        }
      }
      eliminateBlock(block);
      for (double[] row : block) {
        for (int j = unknownCount; j < columnCount; j++) {
          squaredNorm += row[j] * row[j];
        }
      }
    }
    residualSquaredNorm = squaredNorm;
  }

  private void eliminateBlock(double[][] block) {
    double[] v = new double[block.length];
    double[] w = new double[block[0].length];
    for (int k = 0; k < rows.length; k++) {
      double subdiagonalSquaredNorm = 0;
      for (double[] row : block) {
        subdiagonalSquaredNorm += row[k] * row[k];
      }
      if (subdiagonalSquaredNorm < 1e-290) {
        continue;
      }
      // The reflection I − τ (1, v)(1, v)ᵀ takes column k to (β, 0).
      double alpha = rows[k][k];
      double beta = -Math.copySign(Math.sqrt(alpha * alpha + subdiagonalSquaredNorm), alpha);
      double tau = (beta - alpha) / beta;
      for (int i = 0; i < v.length; i++) {
        v[i] = block[i][k] / (alpha - beta);
      }
      System.arraycopy(rows[k], k, w, k, w.length - k);
      for (int i = 0; i < v.length; i += 4) {
        accumulateFourRows(block, v, i, w, k + 1);
      }
      rows[k][k] = beta;
      addScaled(-tau, w, rows[k], k + 1);
      for (int i = 0; i < v.length; i++) {
        addScaled(-tau * v[i], w, block[i], k + 1);
      }
    }
  }

  /// Adds Σ `v[k]` · `block[k]` for k = i to i + 3 to `w`, starting at `fromColumn`.
  private static void accumulateFourRows(
      double[][] block, double[] v, int i, double[] w, int fromColumn) {
    double[] a = block[i];
    double[] b = block[i + 1];
    double[] c = block[i + 2];
    double[] d = block[i + 3];
    double va = v[i];
    double vb = v[i + 1];
    double vc = v[i + 2];
    double vd = v[i + 3];
    for (int j = fromColumn; j < w.length; j++) {
      w[j] += (va * a[j] + vb * b[j]) + (vc * c[j] + vd * d[j]);
    }
  }

  static void addScaled(double factor, double[] values, double[] sum, int fromColumn) {
    for (int j = fromColumn; j < sum.length; j++) {
      sum[j] += factor * values[j];
    }
  }

  /// Returns a copy of the columns of (R C) from `fromColumn` up to, but excluding, `toColumn`.
  double[][] copyColumns(int fromColumn, int toColumn) {
    return Arrays.stream(rows)
        .map(row -> Arrays.copyOfRange(row, fromColumn, toColumn))
        .toArray(double[][]::new);
  }

  /// Returns the ratio of the largest to the smallest singular value of R.
  double computeConditionNumber() {
    int n = rows.length;
    double[][] R = copyColumns(0, n);
    if (n <= MAX_SVD_SIZE) {
      double[] singularValues = SingularOps_DDRM.singularValues(Matrices.fromRows(R).getDDRM());
      return singularValues[0] == 0
          ? Double.POSITIVE_INFINITY
          : singularValues[0] / singularValues[n - 1];
    }
    double[] maxSingularVector = new double[n];
    Arrays.setAll(maxSingularVector, i -> 1 + Math.sin(i));
    double[] minSingularVector = maxSingularVector.clone();
    double squaredCondition = 0;
    for (int iteration = 0; iteration < POWER_ITERATION_COUNT; iteration++) {
      // x ← RᵀR x, and x ← (RᵀR)⁻¹ x
      double[] product = new double[n];
      for (int i = 0; i < n; i++) {
        addScaled(Matrices.dot(R[i], maxSingularVector), R[i], product, i);
        minSingularVector[i] /= R[i][i];
        addScaled(-minSingularVector[i], R[i], minSingularVector, i + 1);
      }
      for (int i = n - 1; i >= 0; i--) {
        double entry = minSingularVector[i];
        minSingularVector[i] = 0;
        minSingularVector[i] = (entry - Matrices.dot(R[i], minSingularVector)) / R[i][i];
      }
      maxSingularVector = product;
      squaredCondition = normalize(maxSingularVector) * normalize(minSingularVector);
    }
    return Double.isNaN(squaredCondition) ? Double.POSITIVE_INFINITY : Math.sqrt(squaredCondition);
  }

  private static double normalize(double[] x) {
    double norm = Math.sqrt(Matrices.dot(x, x));
    Arrays.setAll(x, i -> x[i] / norm);
    return norm;
  }
}
