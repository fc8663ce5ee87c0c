package org.ctrlbench.models.linear;

import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// A [LinearLoop] at its sample instants: (ξₖ₊₁ − ξₖ) / h = A ξₖ + B uₖ, uₖ = −K ξₖ. This form
/// stays accurate as h approaches 0, and is the continuous-time loop for h = 0. The delayed inputs
/// follow the states of the [LinearLoop]. The matrices are shared, and must not be modified.
public record DeltaLoop(SimpleMatrix A, SimpleMatrix B, SimpleMatrix K, double h) {
  /// A delay within this fraction of h of a whole number of samples is that number.
  private static final double DELAY_TOLERANCE = 1e-9;

  /// Discretizes `loop` exactly, with the delay `delays[j]` in seconds at input j.
  static DeltaLoop of(LinearLoop loop, double h, double[] delays) {
    if (h == 0) {
      return new DeltaLoop(loop.A(), loop.B(), loop.K(), 0);
    }
    int n = loop.getStateCount();
    int m = loop.getInputCount();
    int size = n;
    for (double delay : delays) {
      size += countDelayStates(delay, h);
    }
    SimpleMatrix gamma = loop.computeHoldIntegral(h);
    // The columns of (A, B). Input j is column size + j, and its past values are states.
    var system = new SimpleMatrix(size, size + m);
    system.insertIntoThis(0, 0, gamma.mult(loop.A()));
    int nextIndex = n;
    for (int j = 0; j < m; j++) {
      int stateCount = countDelayStates(delays[j], h);
      int newerColumn = size + j;
      int olderColumn = size + j;
      for (int k = 0; k < stateCount; k++) {
        system.set(nextIndex, olderColumn, 1);
        system.set(nextIndex, nextIndex, -1);
        newerColumn = olderColumn;
        olderColumn = nextIndex++;
      }
      // The oldest input acts first, and the next one for the last `newerSeconds` of the period.
      double newerSeconds = stateCount * h - delays[j];
      SimpleMatrix b = loop.B().getColumn(j);
      SimpleMatrix olderEffect = gamma.mult(b);
      if (stateCount > 0 && newerSeconds > 0) {
        SimpleMatrix newerEffect = loop.computeHoldIntegral(newerSeconds).mult(b);
        system.insertIntoThis(0, newerColumn, newerEffect);
        olderEffect = olderEffect.minus(newerEffect);
      }
      system.insertIntoThis(0, olderColumn, olderEffect);
    }
    system = system.divide(h);
    var K = new SimpleMatrix(m, size);
    K.insertIntoThis(0, 0, loop.K());
    return new DeltaLoop(system.cols(0, size), system.cols(size, size + m), K, h);
  }

  /// Returns A − B K.
  public SimpleMatrix computeClosedLoopMatrix() {
    return A.minus(B.mult(K));
  }

  /// Returns the spectral abscissa, or for h > 0 ln(ρ) / h with the spectral radius ρ, in 1/s.
  double computeAbscissa() {
    if (h == 0) {
      return Matrices.computeSpectralAbscissa(computeClosedLoopMatrix());
    }
    // ln |1 + λ| = ½ ln(1 + 2 Re λ + |λ|²), which stays accurate for small λ.
    double maxGrowth =
        Matrices.computeEigenvalues(computeClosedLoopMatrix().scale(h)).stream()
            .mapToDouble(lambda -> 2 * lambda.real + lambda.getMagnitude2())
            .reduce(-1, Math::max);
    return Math.log1p(maxGrowth) / (2 * h);
  }

  private static int countDelayStates(double delay, double h) {
    return (int) Math.ceil(delay / h - DELAY_TOLERANCE);
  }
}
