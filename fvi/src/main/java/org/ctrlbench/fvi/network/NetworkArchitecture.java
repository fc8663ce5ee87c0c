package org.ctrlbench.fvi.network;

import com.fasterxml.jackson.annotation.JsonProperty;

/// The shape of one ensemble member: a multilayer perceptron whose outputs fill a lower triangular
/// matrix L in row-major order. Layers are indexed from 0.
///
/// @param featureCount the length d of the input z and of the error e
/// @param depth the number of hidden tanh layers
/// @param width the number of units in each hidden layer
/// @param beta the sharpness of the softplus that keeps the diagonal of L positive
/// @param linearLastDiagonal whether the last entry of L bypasses the softplus, as in the published
///   networks with trigonometric features

public record NetworkArchitecture(
    @JsonProperty("features") int featureCount,
    int depth,
    int width,
    double beta,
    @JsonProperty("bare_last_diagonal") boolean linearLastDiagonal) {
  /// The offset added to the softplus, and so the lower bound of a diagonal entry.
  public static final double MIN_DIAGONAL = 1e-3;

  /// Returns the number of weight matrices.
  public int getLayerCount() {
    return depth + 1;
  }

  public int getInputCount(int layer) {
    return layer == 0 ? featureCount : width;
  }

  public int getOutputCount(int layer) {
    return layer == depth ? getTriangleIndex(featureCount, 0) : width;
  }

  /// Returns the index of a layer's first weight in a member's parameter array. The order is
  /// Deeplearning4j's: for each layer, the weights grouped by output unit, then the biases.
  public int getWeightOffset(int layer) {
    int offset = 0;
    for (int k = 0; k < layer; k++) {
      offset += (getInputCount(k) + 1) * getOutputCount(k);
    }
    return offset;
  }

  /// Returns the index of a layer's first bias in a member's parameter array.
  public int getBiasOffset(int layer) {
    return getWeightOffset(layer) + getInputCount(layer) * getOutputCount(layer);
  }

  /// Returns the length of a member's parameter array.
  public int getParameterCount() {
    return getWeightOffset(getLayerCount());
  }

  /// Returns the number of leading diagonal entries to which the softplus applies.
  public int getSoftplusCount() {
    return linearLastDiagonal ? featureCount - 1 : featureCount;
  }

  /// Returns the index of the output unit that holds the given entry of L.
  public static int getTriangleIndex(int row, int column) {
    return row * (row + 1) / 2 + column;
  }
}
