package org.ctrlbench.numerics.ode;

import org.ejml.simple.SimpleMatrix;

/// The exact solution of a linear system under a constant input.
///
/// Hipparchus's `matrixExponential` of the block matrix (A, I; 0, 0) gives the same integral, but
/// takes five times as long for 64 states and loses digits in proportion to ‖A‖ h.
public final class MatrixExponential {
  /// With ‖A t‖ ≤ ½, the first omitted term of the series is below 1e-19.
  private static final int SERIES_TERM_COUNT = 16;

  private MatrixExponential() {}

  /// Returns Γ(h) = ∫₀ʰ exp(A t) dt. For dx/dt = A x + b, x(h) = x(0) + Γ(h) (A x(0) + b).
  public static SimpleMatrix computeIntegral(SimpleMatrix A, double h) {
    int doublingCount = Math.max(0, Math.getExponent(h * A.normF()) + 2);
    double t = Math.scalb(h, -doublingCount);
    // Γ(t) = Σ Aᵏ⁻¹ tᵏ / k!
    SimpleMatrix term = SimpleMatrix.identity(A.getNumRows()).scale(t);
    SimpleMatrix gamma = term;
    for (int k = 2; k <= SERIES_TERM_COUNT; k++) {
      term = term.mult(A).scale(t / k);
      gamma = gamma.plus(term);
    }
    for (int k = 0; k < doublingCount; k++) {
      gamma = doubleInterval(A, gamma);
    }
    return gamma;
  }

  /// Returns Γ(2h) = 2 Γ + Γ A Γ, given `gamma` = Γ(h).
  public static SimpleMatrix doubleInterval(SimpleMatrix A, SimpleMatrix gamma) {
    return gamma.scale(2).plus(gamma.mult(A).mult(gamma));
  }
}
