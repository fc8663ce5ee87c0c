package org.ctrlbench.envs.cost;

import java.util.Optional;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// Validates weight matrices. The tolerances are relative, so they do not depend on units.
@Internal
public final class CostWeightValidator {
  private static final double ROUNDING_TOLERANCE = 1e-10;
  private static final double MIN_SCALED_EIGENVALUE = 1e-14;
  private static final int BISECTION_COUNT = 30;

  /// Keeps the inverse finite.
  private static final double MIN_DIAGONAL_ENTRY = 1e-200;

  /// Keeps the product of two entries finite.
  private static final double MAX_ENTRY = 1e150;

  private CostWeightValidator() {}

  /// Returns `W` made exactly symmetric.
  ///
  /// @throws BadInputException that names `matrixName`, unless `W` is positive semidefinite
  public static double[][] requireSemidefinite(String matrixName, double[][] W) {
    return requireSemidefinite(matrixName, W, new double[W.length][W.length]);
  }

  /// Returns `W` made exactly symmetric, and without the negative eigenvalues that the rounding of
  /// its entries explains.
  ///
  /// @param roundingErrors a bound on the absolute error of each entry
  /// @throws BadInputException that names `matrixName`, if another negative eigenvalue remains
  public static double[][] requireSemidefinite(
      String matrixName, double[][] W, double[][] roundingErrors) {
    SimpleMatrix symmetric = requireSymmetric(matrixName, W);
    return findSemidefinite(symmetric, roundingErrors)
        .orElseThrow(() ->
            new BadInputException(
                CostError.NOT_SEMIDEFINITE, matrixName, computeMinEigenvalue(symmetric)))
        .toArray2();
  }

  /// Returns the joint weight [Q N; Nᵀ R], corrected as by [#requireSemidefinite(String,
  /// double[][], double[][])].
  ///
  /// @throws BadInputException unless it is positive semidefinite up to `roundingErrors`
  public static double[][] requireJointlySemidefinite(double[][] W, double[][] roundingErrors) {
    SimpleMatrix symmetric = requireSymmetric("[Q N; N' R]", W);
    return findSemidefinite(symmetric, roundingErrors)
        .orElseThrow(() ->
            new BadInputException(
                CostError.CROSS_WEIGHT_TOO_LARGE, computeMinEigenvalue(symmetric)))
        .toArray2();
  }

  /// Returns [Q N; Nᵀ R].
  public static double[][] createJointWeight(double[][] Q, double[][] R, double[][] N) {
    SimpleMatrix cross = Matrices.fromRows(N);
    return Matrices.fromRows(Q)
        .concatColumns(cross)
        .concatRows(cross.transpose().concatColumns(Matrices.fromRows(R)))
        .toArray2();
  }

  /// Returns `W` made exactly symmetric.
  ///
  /// @throws BadInputException that names `matrixName`, unless `W` is positive definite
  public static double[][] requireDefinite(String matrixName, double[][] W) {
    SimpleMatrix symmetric = requireSymmetric(matrixName, W);
    if (!(Matrices.computeMinScaledEigenvalue(symmetric) > MIN_SCALED_EIGENVALUE)
        || !(symmetric.diag().elementMin() > MIN_DIAGONAL_ENTRY)) {
      throw new BadInputException(
          CostError.NOT_DEFINITE, matrixName, computeMinEigenvalue(symmetric));
    }
    return symmetric.toArray2();
  }

  private static Optional<SimpleMatrix> findSemidefinite(SimpleMatrix W, double[][] errors) {
    return isSemidefinite(W) ? Optional.of(W) : removeRoundingError(W, errors);
  }

  private static boolean isSemidefinite(SimpleMatrix W) {
    for (int i = 0; i < W.getNumRows(); i++) {
      // A zero diagonal entry gives no scale for a tolerance, and its row must be zero.
      if (W.get(i, i) < 0 || (W.get(i, i) == 0 && W.getRow(i).normF() > 0)) {
        return false;
      }
    }
    return Matrices.computeMinScaledEigenvalue(W) >= -ROUNDING_TOLERANCE;
  }

  /// Returns W + t diag(δ) for the smallest t ≤ 1 that makes it semidefinite, where δᵢ = Σⱼ Eᵢⱼ sᵢ
  /// / sⱼ and sᵢ² = Wᵢᵢ + Eᵢᵢ. By Gershgorin's theorem diag(δ) dominates every error bounded by
  /// `E`, so the result is empty only if no such error explains W.
  private static Optional<SimpleMatrix> removeRoundingError(SimpleMatrix W, double[][] E) {
    // Rows of zeros are omitted, so that they stay exactly zero.
    int[] indices =
        IntStream.range(0, E.length).filter(i -> W.getRow(i).elementMaxAbs() > 0).toArray();
    var shift = new SimpleMatrix(E.length, E.length);
    for (int i : indices) {
      for (int j : indices) {
        double scaleRatio = Math.sqrt(W.get(i, i) + E[i][i]) / Math.sqrt(W.get(j, j) + E[j][j]);
        shift.set(i, i, shift.get(i, i) + E[i][j] * scaleRatio);
      }
    }
    if (shift.hasUncountable() || !isSemidefinite(W.plus(shift))) {
      return Optional.empty();
    }
    double low = 0;
    double high = 1;
    for (int k = 0; k < BISECTION_COUNT; k++) {
      double middle = (low + high) / 2;
      if (isSemidefinite(W.plus(middle, shift))) {
        high = middle;
      } else {
        low = middle;
      }
    }
    // The factor keeps the result off the boundary of the tolerance.
    return Optional.of(W.plus(1.001 * high, shift));
  }

  private static SimpleMatrix requireSymmetric(String matrixName, double[][] W) {
    for (int i = 0; i < W.length; i++) {
      for (int j = 0; j <= i; j++) {
        if (!(Math.abs(W[i][j]) < MAX_ENTRY && Math.abs(W[j][i]) < MAX_ENTRY)) {
          throw new BadInputException(CostError.ENTRY_TOO_LARGE, matrixName, MAX_ENTRY, i + 1);
        }
        double scale = Math.abs(W[i][j]) + Math.sqrt(Math.abs(W[i][i] * W[j][j]));
        if (Math.abs(W[i][j] - W[j][i]) > ROUNDING_TOLERANCE * scale) {
          throw new BadInputException(
              CostError.NOT_SYMMETRIC, matrixName, i + 1, j + 1, W[i][j], W[j][i]);
        }
      }
    }
    return Matrices.symmetrize(Matrices.fromRows(W));
  }

  private static double computeMinEigenvalue(SimpleMatrix W) {
    return -Matrices.computeSpectralAbscissa(W.negative());
  }
}
