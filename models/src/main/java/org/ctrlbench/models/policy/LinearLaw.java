package org.ctrlbench.models.policy;

import org.ctrlbench.numerics.linalg.Matrices;

/// v = −K ξ. The constructor and the accessor copy `K`.
public record LinearLaw(double[][] K) implements Law {
  public LinearLaw {
    K = Matrices.copyRows(K);
  }

  @Override
  public double[][] K() {
    return Matrices.copyRows(K);
  }

  @Override
  public void act(double[] e, double[] y, double[] v) {
    for (int j = 0; j < K.length; j++) {
      v[j] = -Matrices.dot(K[j], e);
    }
  }
}
