package org.ctrlbench.numerics.linalg;

import org.ejml.simple.SimpleMatrix;

/// Solves the continuous Lyapunov equation by the scaled sign iteration of Roberts (1980).
public final class LyapunovSolver {
  private static final int MAX_ITERATION_COUNT = 100;
  private static final double TOLERANCE = 1e-14;

  private LyapunovSolver() {}

  /// Returns the X that satisfies AᵀX + XA + Q = 0. `A` must be stable and `Q` symmetric.
  public static SimpleMatrix solve(SimpleMatrix A, SimpleMatrix Q) {
    SimpleMatrix identity = SimpleMatrix.identity(A.getNumRows());
    for (int i = 0; i < MAX_ITERATION_COUNT && A.plus(identity).normF() > TOLERANCE; i++) {
      SimpleMatrix inverse = A.invert();
      double c = Math.sqrt(inverse.normF() / A.normF());
      // Q ← (c Q + A⁻ᵀ Q A⁻¹ / c) / 2 and A ← (c A + A⁻¹ / c) / 2, so that A → −I and Q → 2X
      Q = Q.scale(c / 2).plus(0.5 / c, inverse.transpose().mult(Q).mult(inverse));
      A = A.scale(c / 2).plus(0.5 / c, inverse);
    }
    return Matrices.symmetrize(Q).scale(0.5);
  }
}
