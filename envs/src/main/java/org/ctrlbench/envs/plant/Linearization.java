package org.ctrlbench.envs.plant;

import org.ctrlbench.numerics.linalg.Matrices;

/// The linear model dx/dt = A x + B u. Both matrices are arrays of rows, and are copied on access.
public record Linearization(double[][] A, double[][] B) {
  /// Copies both matrices.
  public Linearization {
    A = Matrices.copyRows(A);
    B = Matrices.copyRows(B);
  }

  @Override
  public double[][] A() {
    return Matrices.copyRows(A);
  }

  @Override
  public double[][] B() {
    return Matrices.copyRows(B);
  }

  /// Returns an entry of the Jacobian (A B), whose columns are the states and then the inputs.
  public double getJacobianEntry(int row, int column) {
    return column < A.length ? A[row][column] : B[row][column - A.length];
  }
}
