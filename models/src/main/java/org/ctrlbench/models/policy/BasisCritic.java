package org.ctrlbench.models.policy;

import org.ctrlbench.models.basis.Basis;
import org.ctrlbench.numerics.linalg.Matrices;

/// V(ξ) = weights · Φ(ξ). The constructor and the accessor copy `weights`.
public record BasisCritic(Basis basis, double[] weights) implements Critic {
  public BasisCritic {
    weights = weights.clone();
  }

  @Override
  public double[] weights() {
    return weights.clone();
  }

  @Override
  public double value(double[] xi) {
    return Matrices.dot(weights, basis.computeValues(xi));
  }

  @Override
  public void gradient(double[] xi, double[] result) {
    basis.computeGradient(xi, weights, result);
  }
}
