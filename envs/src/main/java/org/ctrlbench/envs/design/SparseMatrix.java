package org.ctrlbench.envs.design;

import java.util.Arrays;
import java.util.stream.IntStream;

/// The nonzero entries of a matrix, in row-major order. A change of coordinates is nearly diagonal
/// and is applied at every evaluation of the plant, so skipping its zeros matters.
final class SparseMatrix {
  private final int rowCount;
  private final int[] rowIndices;
  private final int[] columnIndices;
  private final double[] values;

  SparseMatrix(double[][] M) {
    int columnCount = M[0].length;
    int[] nonzeroIndices =
        IntStream.range(0, M.length * columnCount)
            .filter(k -> M[k / columnCount][k % columnCount] != 0)
            .toArray();
    this.rowCount = M.length;
    this.rowIndices = Arrays.stream(nonzeroIndices).map(k -> k / columnCount).toArray();
    this.columnIndices = Arrays.stream(nonzeroIndices).map(k -> k % columnCount).toArray();
    this.values = new double[nonzeroIndices.length];
    Arrays.setAll(values, k -> M[rowIndices[k]][columnIndices[k]]);
  }

  /// Writes M `x` to the first entries of `result`.
  void multiply(double[] x, double[] result) {
    for (int i = 0; i < rowCount; i++) {
      result[i] = 0;
    }
    for (int k = 0; k < values.length; k++) {
      result[rowIndices[k]] += values[k] * x[columnIndices[k]];
    }
  }

  /// Returns M (`x` − `origin`).
  double[] multiplyDeviation(double[] x, double[] origin) {
    double[] result = new double[rowCount];
    multiplyDeviation(x, origin, result);
    return result;
  }

  /// Writes M (`x` − `origin`) to `result`, except in the rows in which M is 0.
  void multiplyDeviation(double[] x, double[] origin, double[] result) {
    int previousRow = -1;
    double sum = 0;
    for (int k = 0; k < values.length; k++) {
      int row = rowIndices[k];
      int column = columnIndices[k];
      sum = (row == previousRow ? sum : 0) + values[k] * (x[column] - origin[column]);
      result[row] = sum;
      previousRow = row;
    }
  }
}
