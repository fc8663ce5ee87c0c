package org.ctrlbench.numerics.linalg;

import java.util.Arrays;
import org.ctrlbench.numerics.linalg.RiccatiException.Reason;
import org.ejml.data.SingularMatrixException;
import org.ejml.simple.SimpleMatrix;

/// Solves the continuous algebraic Riccati equation AᵀP + PA − PGP + Q = 0, where G = B R⁻¹ Bᵀ.
///
/// The solver balances the states, computes the matrix sign function of the Hamiltonian, and
/// refines the result by Newton's method.
public final class RiccatiSolver {
  private static final int BALANCING_SWEEP_COUNT = 60;
  private static final int MAX_SIGN_ITERATION_COUNT = 100;
  private static final int MAX_NEWTON_ITERATION_COUNT = 20;
  private static final double SIGN_TOLERANCE = 1e-11;
  private static final double RELATIVE_RESIDUAL_TOLERANCE = 1e-8;
  private static final double ABSOLUTE_RESIDUAL_TOLERANCE = 1e-30;

  private final SimpleMatrix A;
  private final SimpleMatrix G;
  private final SimpleMatrix Q;
  private final int n;

  private RiccatiSolver(SimpleMatrix A, SimpleMatrix G, SimpleMatrix Q) {
    this.A = A;
    this.G = G;
    this.Q = Q;
    this.n = A.getNumRows();
  }

  /// Returns the stabilizing solution P. `Q` and `R` must be symmetric, and `Q` positive
  /// semidefinite.
  ///
  /// @throws RiccatiException if there is no such solution
  public static SimpleMatrix solveContinuous(
      SimpleMatrix A, SimpleMatrix B, SimpleMatrix Q, SimpleMatrix R) {
    if (!(Matrices.computeMinScaledEigenvalue(R) > 0)) {
      throw new RiccatiException(Reason.INDEFINITE_INPUT_WEIGHT, null);
    }
    SimpleMatrix G = B.mult(R.invert()).mult(B.transpose());
    // x = D z
    double[] scales = new RiccatiSolver(A, G, Q).computeBalancingScales();
    SimpleMatrix D = SimpleMatrix.diag(scales);
    SimpleMatrix inverseD = SimpleMatrix.diag(Arrays.stream(scales).map(d -> 1 / d).toArray());
    var balanced =
        new RiccatiSolver(
            inverseD.mult(A).mult(D), inverseD.mult(G).mult(inverseD), D.mult(Q).mult(D));
    if (balanced.A.hasUncountable() || balanced.G.hasUncountable() || balanced.Q.hasUncountable()) {
      throw new RiccatiException(Reason.ILL_CONDITIONED, null);
    }
    requireStabilizable(balanced.A, inverseD.mult(B), Reason.NOT_STABILIZABLE);
    requireStabilizable(balanced.A.transpose(), balanced.Q, Reason.NOT_DETECTABLE);
    try {
      return inverseD.mult(balanced.refineSolution(balanced.solveBySignFunction())).mult(inverseD);
    } catch (SingularMatrixException _) {
      throw new RiccatiException(Reason.ILL_CONDITIONED, null);
    }
  }

  private static void requireStabilizable(SimpleMatrix A, SimpleMatrix B, Reason reason) {
    SystemMode mode = UncontrollableModes.findNonDecayingMode(A, B).orElse(null);
    if (mode != null) {
      throw new RiccatiException(reason, mode);
    }
  }

  /// Returns powers of two that equalize each state's row and column norm in the Hamiltonian.
  private double[] computeBalancingScales() {
    double[] d = new double[n];
    Arrays.fill(d, 1);
    for (int sweep = 0; sweep < BALANCING_SWEEP_COUNT; sweep++) {
      for (int i = 0; i < n; i++) {
        double rowNorm = 0;
        double columnNorm = 0;
        for (int j = 0; j < n; j++) {
          rowNorm += Math.abs(A.get(i, j)) * d[j] / d[i] + Math.abs(G.get(i, j)) / (d[i] * d[j]);
          columnNorm += Math.abs(A.get(j, i)) * d[i] / d[j] + Math.abs(Q.get(i, j)) * d[i] * d[j];
        }
        if (rowNorm > 0 && columnNorm > 0) {
          d[i] = Math.scalb(d[i], Math.getExponent(rowNorm / columnNorm) / 4);
        }
      }
    }
    return d;
  }

  private SimpleMatrix solveBySignFunction() {
    // Z = [A, −G; −Q, −Aᵀ]
    SimpleMatrix Z =
        A.concatColumns(G.negative()).concatRows(Q.concatColumns(A.transpose()).negative());
    for (int i = 0; i < MAX_SIGN_ITERATION_COUNT; i++) {
      SimpleMatrix inverse = Z.invert();
      double c = Math.sqrt(inverse.normF() / Z.normF());
      // Z ← (c Z + Z⁻¹ / c) / 2
      SimpleMatrix next = Z.scale(c / 2).plus(0.5 / c, inverse);
      boolean converged = next.minus(Z).normF() <= SIGN_TOLERANCE * next.normF();
      Z = next;
      if (converged) {
        break;
      }
    }
    // [I; P] spans the stable invariant subspace, so (sign Z + I) [I; P] = 0.
    SimpleMatrix W = Z.plus(SimpleMatrix.identity(2 * n));
    return Matrices.symmetrize(W.cols(n, 2 * n).solve(W.cols(0, n)).negative());
  }

  private SimpleMatrix refineSolution(SimpleMatrix P) {
    for (int i = 0; i < MAX_NEWTON_ITERATION_COUNT && isStabilizing(P); i++) {
      // (A − GP)ᵀX + X (A − GP) + residual(P) = 0
      SimpleMatrix next = P.plus(LyapunovSolver.solve(A.minus(G.mult(P)), computeResidual(P)));
      // The first Newton steps may raise the residual; after that it falls until rounding error.
      if (i > 1 && !(computeResidual(next).normF() < computeResidual(P).normF())) {
        break;
      }
      P = next;
    }
    double termNorm = Q.normF() + P.normF() * (2 * A.normF() + G.mult(P).normF());
    double tolerance = RELATIVE_RESIDUAL_TOLERANCE * termNorm + ABSOLUTE_RESIDUAL_TOLERANCE;
    if (!isStabilizing(P) || !(computeResidual(P).normF() <= tolerance)) {
      throw new RiccatiException(Reason.ILL_CONDITIONED, null);
    }
    return P;
  }

  private boolean isStabilizing(SimpleMatrix P) {
    return Matrices.computeSpectralAbscissa(A.minus(G.mult(P))) < 0;
  }

  private SimpleMatrix computeResidual(SimpleMatrix P) {
    SimpleMatrix PA = P.mult(A);
    return PA.plus(PA.transpose()).minus(P.mult(G).mult(P)).plus(Q);
  }
}
