package org.ctrlbench.envs.plant;

import org.ctrlbench.numerics.linalg.Matrices;

/// A term A x + B u + offset, in physical units, that is added to a model's dx/dt. The accessors
/// return copies.
public record AffineCorrection(double[][] A, double[][] B, double[] offset) {
  /// Copies all three arrays.
  public AffineCorrection {
    A = Matrices.copyRows(A);
    B = Matrices.copyRows(B);
    offset = offset.clone();
  }

  /// Returns a correction with A = 0 and offset = 0.
  public static AffineCorrection ofInputMatrix(double[][] B) {
    return new AffineCorrection(new double[B.length][B.length], B, new double[B.length]);
  }

  @Override
  public double[][] A() {
    return Matrices.copyRows(A);
  }

  @Override
  public double[][] B() {
    return Matrices.copyRows(B);
  }

  @Override
  public double[] offset() {
    return offset.clone();
  }

  /// Adds A x + offset + B u to `derivative`.
  void addToDerivative(double[] x, double[] u, double[] derivative) {
    for (int i = 0; i < offset.length; i++) {
      derivative[i] += Matrices.dot(A[i], x) + offset[i] + Matrices.dot(B[i], u);
    }
  }

  /// Adds A x + offset to `drift`.
  void addToDrift(double[] x, double[] drift) {
    for (int i = 0; i < offset.length; i++) {
      drift[i] += Matrices.dot(A[i], x) + offset[i];
    }
  }

  /// Adds B to the row-major matrix that starts at `gain[startIndex]`.
  void addToInputGain(double[] gain, int startIndex) {
    int index = startIndex;
    for (double[] row : B) {
      for (double entry : row) {
        gain[index++] += entry;
      }
    }
  }

  double getStateMatrixEntry(int row, int column) {
    return A[row][column];
  }
}
