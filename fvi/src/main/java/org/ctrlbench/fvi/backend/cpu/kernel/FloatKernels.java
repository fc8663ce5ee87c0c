package org.ctrlbench.fvi.backend.cpu.kernel;

/// Single-precision arithmetic on blocks of states.
///
/// A block is a row-major array with one row per quantity and [#BLOCK_SIZE] columns, one per state.
/// No element-wise kernel combines two columns, so the result for a state does not depend on the
/// other states in its block or on the thread count.
public interface FloatKernels {
  /// The number of columns in a block.
  int BLOCK_SIZE = 64;

  /// The length of every row that a kernel writes is a multiple of this.
  int ALIGNMENT = 32;

  /// Rounds `length` up to a multiple of [#ALIGNMENT].
  static int alignLength(int length) {
    return Math.ceilDiv(length, ALIGNMENT) * ALIGNMENT;
  }

  /// The array layout of a product C = A B.
  ///
  /// @param firstRow the first row of C that is computed
  /// @param endRow the index after the last such row
  /// @param aRowStride the index distance between consecutive rows of A
  /// @param aColumnStride the index distance between consecutive columns of A
  /// @param rowStride the index distance between consecutive rows of B, and of C
  record GemmShape(int firstRow, int endRow, int aRowStride, int aColumnStride, int rowStride) {}

  /// Returns `vector` or `scalar`.
  String getName();

  /// Computes C = A B, or C += A B if `accumulate` is set. A has `innerSize` columns; B and C have
  /// `columnCount` columns, a multiple of [#ALIGNMENT].
  void multiplyMatrices(
      GemmShape shape,
      int innerSize,
      int columnCount,
      float[] a,
      float[] b,
      float[] c,
      boolean accumulate);

  /// Computes x = tanh x on the first `rowCount` rows of a block.
  void applyTanh(float[] x, int rowCount);

  /// Computes δ = δ (1 − h²) on the first `rowCount` rows of two blocks.
  void backpropagateTanh(float[] delta, float[] h, int rowCount);

  /// Replaces one row of x by ln(1 + exp(βx)) / β + `minValue`, and writes the derivative to one
  /// row of `derivatives`.
  void applySoftplus(
      float[] x, int row, float beta, float minValue, float[] derivatives, int derivativeRow);

  /// Computes `c[cRow] = a[aRow] ⊙ b[bRow]`, the element-wise product of two rows.
  void setProduct(float[] c, int cRow, float[] a, int aRow, float[] b, int bRow);

  /// Computes `c[cRow] += a[aRow] ⊙ b[bRow]`.
  void addProduct(float[] c, int cRow, float[] a, int aRow, float[] b, int bRow);

  /// Applies one [AmsGrad] update to the range of `parameters` that `optimizer` covers.
  void applyAmsGrad(
      float[] parameters, float[] gradient, AmsGrad optimizer, float stepSize, float epsilon);
}
