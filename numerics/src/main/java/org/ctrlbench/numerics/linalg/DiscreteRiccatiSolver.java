package org.ctrlbench.numerics.linalg;

import org.ctrlbench.numerics.linalg.RiccatiException.Reason;
import org.ejml.data.SingularMatrixException;
import org.ejml.simple.SimpleMatrix;

/// Solves the discrete algebraic Riccati equation P = Q + AᵀP (I + G P)⁻¹ A, where G = B R⁻¹ Bᵀ, by
/// structure-preserving doubling. Iterate k is the cost of 2ᵏ steps, so the convergence is
/// quadratic. A may be singular.
public final class DiscreteRiccatiSolver {
  private static final int MAX_DOUBLING_COUNT = 60;

  /// The iteration ends when no entry of P changes by this fraction of √(Pᵢᵢ Pⱼⱼ).
  private static final double TOLERANCE = 1e-14;

  private DiscreteRiccatiSolver() {}

  /// Returns the stabilizing solution P. `Q` and `R` must be symmetric, and `Q` positive
  /// semidefinite.
  ///
  /// @throws RiccatiException if there is no such solution
  public static SimpleMatrix solve(SimpleMatrix A, SimpleMatrix B, SimpleMatrix Q, SimpleMatrix R) {
    if (!(Matrices.computeMinScaledEigenvalue(R) > 0)) {
      throw new RiccatiException(Reason.INDEFINITE_INPUT_WEIGHT, null);
    }
    try {
      SimpleMatrix G = B.mult(R.solve(B.transpose()));
      SimpleMatrix P = iterateDoubling(A, G, Q);
      SimpleMatrix closedLoop = G.mult(P).plus(SimpleMatrix.identity(A.getNumRows())).solve(A);
      if (Matrices.computeSpectralRadius(closedLoop) < 1) {
        return P;
      }
    } catch (SingularMatrixException _) {
      // The iterates overflowed.
    }
    throw new RiccatiException(Reason.ILL_CONDITIONED, null);
  }

  /// Returns the X that satisfies X = Q + AᵀXA. `A` must be stable and `Q` symmetric.
  public static SimpleMatrix solveLyapunov(SimpleMatrix A, SimpleMatrix Q) {
    SimpleMatrix X = Q;
    for (int k = 0; k < MAX_DOUBLING_COUNT; k++) {
      SimpleMatrix increment = A.transpose().mult(X).mult(A);
      X = X.plus(increment);
      if (isNegligible(increment, X)) {
        break;
      }
      A = A.mult(A);
    }
    return Matrices.symmetrize(X);
  }

  private static SimpleMatrix iterateDoubling(SimpleMatrix A, SimpleMatrix G, SimpleMatrix P) {
    SimpleMatrix identity = SimpleMatrix.identity(A.getNumRows());
    for (int k = 0; k < MAX_DOUBLING_COUNT; k++) {
      // With W = (I + G P)⁻¹: P ← P + AᵀP W A, G ← G + A W G Aᵀ and A ← A W A
      SimpleMatrix W = identity.plus(G.mult(P)).invert();
      SimpleMatrix WA = W.mult(A);
      SimpleMatrix increment = Matrices.symmetrize(A.transpose().mult(P).mult(WA));
      G = G.plus(Matrices.symmetrize(A.mult(W).mult(G).mult(A.transpose())));
      A = A.mult(WA);
      P = P.plus(increment);
      if (isNegligible(increment, P)) {
        break;
      }
    }
    return P;
  }

  private static boolean isNegligible(SimpleMatrix increment, SimpleMatrix P) {
    for (int i = 0; i < P.getNumRows(); i++) {
      for (int j = 0; j <= i; j++) {
        double scale = Math.sqrt(Math.abs(P.get(i, i))) * Math.sqrt(Math.abs(P.get(j, j)));
        if (!(Math.abs(increment.get(i, j)) <= TOLERANCE * scale)) {
          return false;
        }
      }
    }
    return true;
  }
}
