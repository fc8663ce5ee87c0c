package org.ctrlbench.ipa;

import org.ejml.simple.SimpleMatrix;

/// The map svec: the upper triangle row by row, with the off-diagonal entries times √2, so that
/// svec(X) · svec(P) = trace(X P). The published condition numbers refer to this basis.
final class SymmetricVectorization {
  private static final double SQRT_2 = Math.sqrt(2);

  private SymmetricVectorization() {}

  /// Returns the length of svec of an n × n matrix.
  static int computeLength(int n) {
    return n * (n + 1) / 2;
  }

  /// Returns svec((M + Mᵀ) / 2).
  static double[] toVector(SimpleMatrix M) {
    int n = M.getNumRows();
    double[] vector = new double[computeLength(n)];
    int k = 0;
    for (int i = 0; i < n; i++) {
      for (int j = i; j < n; j++) {
        vector[k++] = i == j ? M.get(i, i) : (M.get(i, j) + M.get(j, i)) / SQRT_2;
      }
    }
    return vector;
  }

  /// Returns the symmetric n × n matrix whose svec is `vector`.
  static SimpleMatrix toMatrix(double[] vector, int n) {
    var M = new SimpleMatrix(n, n);
    int k = 0;
    for (int i = 0; i < n; i++) {
      for (int j = i; j < n; j++) {
        double entry = i == j ? vector[k] : vector[k] / SQRT_2;
        M.set(i, j, entry);
        M.set(j, i, entry);
        k++;
      }
    }
    return M;
  }
}
