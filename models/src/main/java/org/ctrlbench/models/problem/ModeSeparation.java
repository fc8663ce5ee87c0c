package org.ctrlbench.models.problem;

import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.data.Complex_F64;
import org.ejml.simple.SimpleMatrix;

/// Separates the parasitic modes of a stiff loop from the modes that determine its cost.
///
/// The k fastest closed-loop modes are parasitic if they, and k modes of the open loop, decay at
/// least `MIN_SEPARATION` times faster than the modulus of every other mode. A mode that is fast
/// only because of a high gain, or that is unstable or undamped, is therefore never parasitic.
///
/// @param slowModulus the largest eigenvalue modulus without the parasitic modes, in 1/s
/// @param maxModulus the largest modulus of all eigenvalues, in 1/s
record ModeSeparation(double slowModulus, double maxModulus) {
  private static final double MIN_SEPARATION = 200;

  /// Separates the modes of A − B K.
  ///
  /// @param minSlowModulus a mode is parasitic only if it is also separated from this rate
  static ModeSeparation of(Linearization plant, double[][] K, double minSlowModulus) {
    Complex_F64[] poles = computePoles(Lqr.computeClosedLoopMatrix(plant, K));
    int n = poles.length;
    // moduli[i] is the largest modulus of the first i + 1 poles, which are the slowest to decay.
    double[] moduli = new double[n];
    for (int i = 0; i < n; i++) {
      moduli[i] = Math.max(i == 0 ? 0 : moduli[i - 1], poles[i].getMagnitude());
    }
    for (int slowCount = 0; slowCount < n; slowCount++) {
      double slowModulus = slowCount == 0 ? minSlowModulus : moduli[slowCount - 1];
      double minDecayRate = MIN_SEPARATION * Math.max(slowModulus, minSlowModulus);
      if (minDecayRate > 0
          && -poles[slowCount].real >= minDecayRate
          && countDecayingModes(plant, minDecayRate) >= n - slowCount) {
        return new ModeSeparation(slowModulus, moduli[n - 1]);
      }
    }
    return new ModeSeparation(moduli[n - 1], moduli[n - 1]);
  }

  /// Returns the larger of each modulus, or this if `other` is not finite.
  ModeSeparation merge(ModeSeparation other) {
    return Double.isFinite(other.maxModulus)
        ? new ModeSeparation(
            Math.max(slowModulus, other.slowModulus), Math.max(maxModulus, other.maxModulus))
        : this;
  }

  private static long countDecayingModes(Linearization plant, double minDecayRate) {
    return Matrices.computeEigenvalues(Matrices.fromRows(plant.A())).stream()
        .filter(pole -> -pole.real >= minDecayRate)
        .count();
  }

  private static Complex_F64[] computePoles(SimpleMatrix M) {
    return Matrices.computeEigenvalues(M).toArray(Complex_F64[]::new);
  }
}
