package org.ctrlbench.models.identification;

import java.util.Arrays;

/// Products of small row-major matrices, without allocation. The result must not be an operand.
final class FlatMatrices {
  private FlatMatrices() {}

  /// C ← A B, where A is n × n and B is n × `columnCount`. Zero entries of A cost nothing.
  static void multiply(int n, int columnCount, double[] A, double[] B, double[] C) {
    Arrays.fill(C, 0, n * columnCount, 0);
    addProduct(n, columnCount, A, B, C);
  }

  /// C ← C + A B
  static void addProduct(int n, int columnCount, double[] A, double[] B, double[] C) {
    for (int i = 0; i < n; i++) {
      for (int k = 0; k < n; k++) {
        double a = A[i * n + k];
        if (a != 0) {
          for (int j = 0; j < columnCount; j++) {
            C[i * columnCount + j] += a * B[k * columnCount + j];
          }
        }
      }
    }
  }

  /// S ← A S Aᵀ for a symmetric S.
  static void transformSymmetric(int n, double[] A, double[] S, double[] workspace) {
    multiply(n, n, A, S, workspace);
    for (int i = 0; i < n; i++) {
      for (int j = 0; j <= i; j++) {
        double sum = 0;
        for (int k = 0; k < n; k++) {
          sum += workspace[i * n + k] * A[j * n + k];
        }
        S[i * n + j] = sum;
        S[j * n + i] = sum;
      }
    }
  }

  static void setIdentity(int n, double diagonal, double[] A) {
    Arrays.fill(A, 0, n * n, 0);
    for (int i = 0; i < n; i++) {
      A[i * n + i] = diagonal;
    }
  }

  /// y ← y + a x
  static void addScaled(double a, double[] x, double[] y) {
    if (a == 0) {
      return;
    }
    for (int k = 0; k < y.length; k++) {
      y[k] += a * x[k];
    }
  }
}
