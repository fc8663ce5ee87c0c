package org.ctrlbench.numerics.linalg;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ejml.data.Complex_F64;
import org.ejml.simple.SimpleMatrix;

/// Finds the uncontrollable modes of (A, B) by a Kalman decomposition. By duality, (Aᵀ, Q) gives
/// the unobservable modes of (A, Q).
public final class UncontrollableModes {
  /// A unit Krylov vector whose orthogonal component is smaller than this is linearly dependent.
  private static final double RANK_TOLERANCE = 1e-11;

  /// A pole decays if its real part is below minus this multiple of ‖A‖.
  private static final double DECAY_TOLERANCE = 1e-13;

  /// A real part smaller than this multiple of ‖A‖ is reported as 0.
  private static final double ZERO_TOLERANCE = 1e-12;

  /// A state contributes to a mode if its entry exceeds this fraction of the largest entry.
  private static final double MIN_CONTRIBUTION = 0.05;

  private UncontrollableModes() {}

  /// Returns the uncontrollable mode with the largest real part, unless that mode decays.
  public static Optional<SystemMode> findNonDecayingMode(SimpleMatrix A, SimpleMatrix B) {
    int n = A.getNumRows();
    double norm = A.normF();
    List<SimpleMatrix> basis = computeControllableBasis(A, B);
    int rank = basis.size();
    if (rank == n) {
      return Optional.empty();
    }
    for (int i = 0; i < n; i++) {
      extendBasis(basis, SimpleMatrix.identity(n).getColumn(i), 0.5 / n);
    }
    SimpleMatrix complement =
        basis.subList(rank, basis.size()).stream()
            .reduce(SimpleMatrix::concatColumns)
            .orElseThrow();
    SimpleMatrix uncontrollableBlock = complement.transpose().mult(A).mult(complement);
    Complex_F64 pole = Matrices.computeEigenvalues(uncontrollableBlock).getFirst();
    if (pole.real < -DECAY_TOLERANCE * norm) {
      return Optional.empty();
    }
    SimpleMatrix eigenvector = complement.mult(computeLeftEigenvector(uncontrollableBlock, pole));
    return Optional.of(
        new SystemMode(
            Math.abs(pole.real) < ZERO_TOLERANCE * norm ? 0 : pole.real,
            Math.abs(pole.imaginary),
            IntStream.range(0, n)
                .filter(i ->
                    Math.abs(eigenvector.get(i)) > MIN_CONTRIBUTION * eigenvector.elementMaxAbs())
                .boxed()
                .toList()));
  }

  /// Returns an orthonormal basis of span(B, AB, A²B, ...).
  private static List<SimpleMatrix> computeControllableBasis(SimpleMatrix A, SimpleMatrix B) {
    double norm = A.normF();
    var basis = new ArrayList<SimpleMatrix>();
    var candidates = new ArrayDeque<SimpleMatrix>();
    for (int j = 0; j < B.getNumCols(); j++) {
      SimpleMatrix column = B.getColumn(j);
      if (column.normF() > 0) {
        candidates.add(column.divide(column.normF()));
      }
    }
    while (!candidates.isEmpty() && basis.size() < A.getNumRows()) {
      if (extendBasis(basis, candidates.remove(), RANK_TOLERANCE) && norm > 0) {
        candidates.add(A.mult(basis.getLast()).divide(norm));
      }
    }
    return basis;
  }

  /// Appends the component of `vector` orthogonal to `basis` if its norm exceeds `minNorm`, and
  /// returns whether it did. Gram-Schmidt runs twice, to stay orthogonal in floating point.
  private static boolean extendBasis(
      List<SimpleMatrix> basis, SimpleMatrix vector, double minNorm) {
    for (int pass = 0; pass < 2; pass++) {
      for (SimpleMatrix basisVector : basis) {
        vector = vector.plus(-basisVector.dot(vector), basisVector);
      }
    }
    return vector.normF() > minNorm && basis.add(vector.divide(vector.normF()));
  }

  /// Returns a real w with wᵀ(M − λ) = 0 for a real pole λ, or wᵀ(M − λ)(M − λ̄) = 0 otherwise.
  private static SimpleMatrix computeLeftEigenvector(SimpleMatrix M, Complex_F64 pole) {
    SimpleMatrix identity = SimpleMatrix.identity(M.getNumRows());
    SimpleMatrix shifted = M.plus(-pole.real, identity);
    if (!pole.isReal()) {
      shifted = shifted.mult(shifted).plus(pole.imaginary * pole.imaginary, identity);
    }
    return shifted.svd().getU().getColumn(M.getNumRows() - 1);
  }
}
