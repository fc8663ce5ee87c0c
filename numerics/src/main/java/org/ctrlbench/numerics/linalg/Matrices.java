package org.ctrlbench.numerics.linalg;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.ejml.data.Complex_F64;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.simple.SimpleMatrix;

/// Operations on small dense matrices. Value types store a matrix as an array of rows, and convert
/// it to EJML's [SimpleMatrix] for algebra.
public final class Matrices {
  private static final int MAX_BALANCING_SWEEP_COUNT = 50;

  private static final Comparator<Complex_F64> DESCENDING_REAL_PART =
      (a, b) ->
          a.real != b.real
              ? Double.compare(b.real, a.real)
              : Double.compare(b.imaginary, a.imaginary);

  private Matrices() {}

  /// Copies an array of rows into an EJML matrix.
  public static SimpleMatrix fromRows(double[][] rows) {
    return new SimpleMatrix(rows);
  }

  /// Returns a deep copy of an array of rows.
  public static double[][] copyRows(double[][] rows) {
    double[][] copy = new double[rows.length][];
    for (int i = 0; i < rows.length; i++) {
      copy[i] = rows[i].clone();
    }
    return copy;
  }

  /// Returns the submatrix of `M` at the given row and column indices.
  public static SimpleMatrix extractBlock(SimpleMatrix M, int[] rows, int[] columns) {
    var block = new SimpleMatrix(rows.length, columns.length);
    CommonOps_DDRM.extract(
        M.getDDRM(), rows, rows.length, columns, columns.length, block.getDDRM());
    return block;
  }

  /// Writes `block` into `target` at the given row and column indices.
  public static void insertBlock(
      SimpleMatrix block, SimpleMatrix target, int[] rows, int[] columns) {
    CommonOps_DDRM.insert(
        block.getDDRM(), target.getDDRM(), rows, rows.length, columns, columns.length);
  }

  /// Returns the steady-state amplitude of each state of dx/dt = A x + b sin ωt, for ω in rad/s.
  public static double[] computeAmplitudeResponse(SimpleMatrix A, SimpleMatrix b, double omega) {
    // (iω − A)⁻¹ b = −(A + iω) (ω² + A²)⁻¹ b
    SimpleMatrix p = A.mult(A).plus(omega * omega, SimpleMatrix.identity(A.getNumRows())).solve(b);
    SimpleMatrix realPart = A.mult(p);
    double[] amplitudes = new double[A.getNumRows()];
    Arrays.setAll(amplitudes, i -> Math.hypot(realPart.get(i), omega * p.get(i)));
    return amplitudes;
  }

  /// Returns (M + Mᵀ) / 2.
  public static SimpleMatrix symmetrize(SimpleMatrix M) {
    return M.plus(M.transpose()).scale(0.5);
  }

  /// Writes M x to `out`. Entries of `x` beyond M's column count are ignored.
  public static void multiply(double[][] M, double[] x, double[] out) {
    for (int i = 0; i < M.length; i++) {
      out[i] = dot(M[i], x);
    }
  }

  /// Returns a · b. Entries of `b` beyond the length of `a` are ignored.
  public static double dot(double[] a, double[] b) {
    double sum = 0;
    for (int i = 0; i < a.length; i++) {
      sum += a[i] * b[i];
    }
    return sum;
  }

  /// Returns xᵀMx. Entries of `x` beyond M's size are ignored.
  public static double computeQuadraticForm(double[][] M, double[] x) {
    double sum = 0;
    for (int i = 0; i < M.length; i++) {
      sum += x[i] * dot(M[i], x);
    }
    return sum;
  }

  /// Returns whether no entry is infinite or NaN.
  public static boolean isFinite(double[] values) {
    for (double value : values) {
      if (!Double.isFinite(value)) {
        return false;
      }
    }
    return true;
  }

  /// Returns the eigenvalues by descending real part, or a single NaN if `M` is not finite or the
  /// decomposition overflows. `M` is balanced first, so the accuracy does not depend on units.
  public static List<Complex_F64> computeEigenvalues(SimpleMatrix M) {
    return Optional.of(M)
        .filter(matrix -> !matrix.hasUncountable())
        .flatMap(EigenvalueSolver::findEigenvalues)
        .map(eigenvalues -> eigenvalues.stream().sorted(DESCENDING_REAL_PART).toList())
        .orElse(List.of(new Complex_F64(Double.NaN, Double.NaN)));
  }

  /// Returns the maximum real part of the eigenvalues, which is negative if dx/dt = M x is stable.
  public static double computeSpectralAbscissa(SimpleMatrix M) {
    return computeEigenvalues(M).getFirst().real;
  }

  /// Returns the maximum modulus of the eigenvalues.
  public static double computeSpectralRadius(SimpleMatrix M) {
    return computeEigenvalues(M).stream().mapToDouble(Complex_F64::getMagnitude).max().orElse(0);
  }

  /// Returns the minimum eigenvalue of D M D, where D scales the diagonal of the symmetric `M` to
  /// ±1. It has the sign of M's minimum eigenvalue, and does not depend on units.
  public static double computeMinScaledEigenvalue(SimpleMatrix M) {
    double[] scales = new double[M.getNumRows()];
    Arrays.setAll(scales, i -> M.get(i, i) == 0 ? 1 : 1 / Math.sqrt(Math.abs(M.get(i, i))));
    SimpleMatrix D = SimpleMatrix.diag(scales);
    return -computeSpectralAbscissa(symmetrize(D.mult(M).mult(D)).negative());
  }

  /// Returns D⁻¹MD, where the diagonal D equalizes the 1-norm of each row and its column. D holds
  /// powers of two, so there is no rounding error.
  public static DMatrixRMaj balanceMatrix(SimpleMatrix M) {
    DMatrixRMaj A = M.getDDRM().copy();
    int n = A.numRows;
    boolean changed = true;
    for (int sweep = 0; changed && sweep < MAX_BALANCING_SWEEP_COUNT; sweep++) {
      changed = false;
      for (int i = 0; i < n; i++) {
        double rowNorm = 0;
        double columnNorm = 0;
        for (int j = 0; j < n; j++) {
          rowNorm += j == i ? 0 : Math.abs(A.get(i, j));
          columnNorm += j == i ? 0 : Math.abs(A.get(j, i));
        }
        int exponent =
            rowNorm == 0 || columnNorm == 0 ? 0 : Math.getExponent(rowNorm / columnNorm) / 2;
        changed |= exponent != 0;
        for (int j = 0; j < n && exponent != 0; j++) {
          A.set(i, j, Math.scalb(A.get(i, j), -exponent));
          A.set(j, i, Math.scalb(A.get(j, i), exponent));
        }
      }
    }
    return A;
  }
}
