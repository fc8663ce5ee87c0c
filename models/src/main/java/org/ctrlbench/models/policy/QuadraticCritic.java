package org.ctrlbench.models.policy;

import org.ctrlbench.numerics.linalg.Matrices;

/// V(ξ) = ξᵀPξ, with P symmetric. The constructor and the accessor copy `P`.
public record QuadraticCritic(double[][] P) implements Critic {
  public QuadraticCritic {
    P = Matrices.copyRows(P);
  }

  @Override
  public double[][] P() {
    return Matrices.copyRows(P);
  }

  @Override
  public double value(double[] xi) {
    return Matrices.computeQuadraticForm(P, xi);
  }

  @Override
  public void gradient(double[] xi, double[] result) {
    for (int i = 0; i < P.length; i++) {
      // ∇V = 2 P ξ
      result[i] = 2 * Matrices.dot(P[i], xi);
    }
  }
}
