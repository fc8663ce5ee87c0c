package org.ctrlbench.fvi.backend.cpu;

import static org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels.BLOCK_SIZE;
import static org.ctrlbench.fvi.network.NetworkArchitecture.getTriangleIndex;

import java.util.Arrays;
import org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels;
import org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels.GemmShape;
import org.ctrlbench.fvi.network.NetworkArchitecture;

/// The forward and backward pass of one member on one block of states. The passes allocate no
/// memory. Not thread-safe.
final class MemberEvaluator {
  /// The block z, filled by the caller.
  final float[] inputs;

  /// The block e, filled by the caller.
  final float[] errors;

  /// One row: |Lᵀe|², written by [#computeValues].
  final float[] values = new float[BLOCK_SIZE];

  private final FloatKernels kernels;
  private final NetworkArchitecture architecture;
  private final GemmShape[] forwardShapes;
  private final GemmShape[] backwardShapes;
  // The input block of each layer, with a last row of ones that multiplies the biases.
  private final float[][] activations;
  private final float[] L;
  private final float[] softplusDerivatives;
  private final float[] y;
  private final float[] deltaY;
  private final float[][] deltas;

  MemberEvaluator(FloatKernels kernels, NetworkArchitecture architecture) {
    this.kernels = kernels;
    this.architecture = architecture;
    int layerCount = architecture.getLayerCount();
    forwardShapes = new GemmShape[layerCount];
    backwardShapes = new GemmShape[layerCount];
    activations = new float[layerCount][];
    int maxStride = 0;
    for (int k = 0; k < layerCount; k++) {
      int inputCount = architecture.getInputCount(k);
      int stride = LayerParameters.computeRowStride(architecture, k);
      forwardShapes[k] = new GemmShape(0, architecture.getOutputCount(k), 1, stride, BLOCK_SIZE);
      backwardShapes[k] = new GemmShape(0, inputCount, stride, 1, BLOCK_SIZE);
      activations[k] = allocateBlock(inputCount + 1);
      Arrays.fill(activations[k], inputCount * BLOCK_SIZE, (inputCount + 1) * BLOCK_SIZE, 1);
      maxStride = Math.max(maxStride, stride);
    }
    int d = architecture.featureCount();
    inputs = activations[0];
    errors = allocateBlock(d);
    L = allocateBlock(getTriangleIndex(d, 0));
    softplusDerivatives = allocateBlock(d);
    y = allocateBlock(d);
    deltaY = allocateBlock(d);
    deltas = new float[][] {allocateBlock(maxStride), allocateBlock(maxStride)};
  }

  static float[] allocateBlock(int rowCount) {
    return new float[rowCount * BLOCK_SIZE];
  }

  static float[][] allocateTransposedDeltas(NetworkArchitecture architecture) {
    float[][] blocks = new float[architecture.getLayerCount()][];
    Arrays.setAll(blocks, k -> allocateBlock(LayerParameters.computeRowStride(architecture, k)));
    return blocks;
  }

  /// Runs the forward pass on the first `stateCount` states. It must precede each backward pass.
  void computeValues(LayerParameters parameters, int stateCount) {
    int columnCount = FloatKernels.alignLength(stateCount);
    int depth = architecture.depth();
    for (int k = 0; k <= depth; k++) {
      float[] outputs = k < depth ? activations[k + 1] : L;
      int innerSize = architecture.getInputCount(k) + 1;
      kernels.multiplyMatrices(
          forwardShapes[k],
          innerSize,
          columnCount,
          parameters.getLayer(k),
          activations[k],
          outputs,
          false);
      if (k < depth) {
        kernels.applyTanh(outputs, architecture.width());
      }
    }
    float beta = (float) architecture.beta();
    float minDiagonal = (float) NetworkArchitecture.MIN_DIAGONAL;
    for (int i = 0; i < architecture.getSoftplusCount(); i++) {
      kernels.applySoftplus(L, getTriangleIndex(i, i), beta, minDiagonal, softplusDerivatives, i);
    }
    // y = Lᵀe and value = |y|²
    Arrays.fill(values, 0);
    int d = architecture.featureCount();
    for (int j = 0; j < d; j++) {
      kernels.setProduct(y, j, L, getTriangleIndex(j, j), errors, j);
      for (int i = j + 1; i < d; i++) {
        kernels.addProduct(y, j, L, getTriangleIndex(i, j), errors, i);
      }
      kernels.addProduct(values, 0, y, j, y, j);
    }
  }

  /// Adds (w/2) ∂value/∂z to `inputGradients` and (w/2) ∂value/∂e to `errorGradients`.
  ///
  /// @param weights one row: w for each state
  void addFeatureGradients(
      LayerParameters parameters,
      int stateCount,
      float[] weights,
      float[] inputGradients,
      float[] errorGradients) {
    backpropagateHead(weights);
    // ∂value/∂e = 2 L y
    for (int i = 0; i < architecture.featureCount(); i++) {
      for (int j = 0; j <= i; j++) {
        kernels.addProduct(errorGradients, i, L, getTriangleIndex(i, j), deltaY, j);
      }
    }
    for (int k = architecture.depth(); k > 0; k--) {
      backpropagateLayer(parameters, k, stateCount);
    }
    int columnCount = FloatKernels.alignLength(stateCount);
    kernels.multiplyMatrices(
        backwardShapes[0],
        architecture.width(),
        columnCount,
        parameters.getLayer(0),
        getDelta(0),
        inputGradients,
        true);
  }

  /// Runs the backward pass for the sum over the states of (w/2) value. It must precede
  /// [#computeLayerGradient].
  ///
  /// @param transposedDeltas receives δᵀ of each layer; see [#allocateTransposedDeltas]
  void computeDeltas(
      LayerParameters parameters, int stateCount, float[] weights, float[][] transposedDeltas) {
    backpropagateHead(weights);
    for (int k = architecture.depth(); k >= 0; k--) {
      transposeDelta(k, stateCount, transposedDeltas[k]);
      if (k > 0) {
        backpropagateLayer(parameters, k, stateCount);
      }
    }
  }

  /// Computes the rows of ∂/∂W = h δᵀ that `rows` selects. Threads may call this concurrently for
  /// different rows.
  ///
  /// @param accumulate whether the rows are added to `gradient` instead of replacing its rows
  void computeLayerGradient(
      int layer,
      GemmShape rows,
      int stateCount,
      float[] transposedDelta,
      float[] gradient,
      boolean accumulate) {
    int columnCount = FloatKernels.alignLength(architecture.getOutputCount(layer));
    kernels.multiplyMatrices(
        rows, stateCount, columnCount, activations[layer], transposedDelta, gradient, accumulate);
  }

  /// Returns δ, the gradient with respect to a layer's pre-activations. Layers alternate between
  /// two buffers.
  private float[] getDelta(int layer) {
    return deltas[layer % 2];
  }

  private void backpropagateHead(float[] weights) {
    float[] delta = getDelta(architecture.depth());
    for (int i = 0; i < architecture.featureCount(); i++) {
      kernels.setProduct(deltaY, i, y, i, weights, 0);
      // ∂value/∂Lᵢⱼ = 2 eᵢ yⱼ
      for (int j = 0; j <= i; j++) {
        kernels.setProduct(delta, getTriangleIndex(i, j), errors, i, deltaY, j);
      }
      if (i < architecture.getSoftplusCount()) {
        int diagonalIndex = getTriangleIndex(i, i);
        kernels.setProduct(delta, diagonalIndex, delta, diagonalIndex, softplusDerivatives, i);
      }
    }
  }

  private void backpropagateLayer(LayerParameters parameters, int layer, int stateCount) {
    int outputCount = architecture.getOutputCount(layer);
    int columnCount = FloatKernels.alignLength(stateCount);
    kernels.multiplyMatrices(
        backwardShapes[layer],
        outputCount,
        columnCount,
        parameters.getLayer(layer),
        getDelta(layer),
        getDelta(layer - 1),
        false);
    kernels.backpropagateTanh(getDelta(layer - 1), activations[layer], architecture.width());
  }

  /// Writes δᵀ, with zeros in the padding columns.
  private void transposeDelta(int layer, int stateCount, float[] transposedDelta) {
    float[] delta = getDelta(layer);
    int outputCount = architecture.getOutputCount(layer);
    int columnCount = FloatKernels.alignLength(outputCount);
    int stride = LayerParameters.computeRowStride(architecture, layer);
    Arrays.fill(delta, outputCount * BLOCK_SIZE, columnCount * BLOCK_SIZE, 0);
    for (int j = 0; j < outputCount; j += 8) {
      for (int i = 0; i < stateCount; i++) {
        int source = j * BLOCK_SIZE + i;
        int target = i * stride + j;
        // With the highest index first, its bounds check covers the other seven.
        transposedDelta[target + 7] = delta[source + 7 * BLOCK_SIZE];
        transposedDelta[target] = delta[source];
        transposedDelta[target + 1] = delta[source + BLOCK_SIZE];
        transposedDelta[target + 2] = delta[source + 2 * BLOCK_SIZE];
        transposedDelta[target + 3] = delta[source + 3 * BLOCK_SIZE];
        transposedDelta[target + 4] = delta[source + 4 * BLOCK_SIZE];
        transposedDelta[target + 5] = delta[source + 5 * BLOCK_SIZE];
        transposedDelta[target + 6] = delta[source + 6 * BLOCK_SIZE];
      }
    }
    for (int i = 0; outputCount < columnCount && i < stateCount; i++) {
      Arrays.fill(transposedDelta, i * stride + outputCount, i * stride + columnCount, 0);
    }
  }
}
