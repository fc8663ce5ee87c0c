package org.ctrlbench.fvi.backend.cpu;

import java.util.Arrays;
import org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels;
import org.ctrlbench.fvi.network.NetworkArchitecture;

/// One member's parameters in the layout of the kernels. A layer has one row per input and a last
/// row of biases. Rows are padded with zeros, whose gradients are zero.
final class LayerParameters {
  private final NetworkArchitecture architecture;
  private final float[][] layers;

  private interface ParameterVisitor {
    void visitParameter(int layer, int paddedIndex, int flatIndex);
  }

  LayerParameters(NetworkArchitecture architecture, float[] parameters) {
    this.architecture = architecture;
    layers = allocateLayers(architecture);
    visitParameters(
        (layer, paddedIndex, flatIndex) -> layers[layer][paddedIndex] = parameters[flatIndex]);
  }

  static float[][] allocateLayers(NetworkArchitecture architecture) {
    float[][] layers = new float[architecture.getLayerCount()][];
    Arrays.setAll(
        layers,
        k -> new float[(architecture.getInputCount(k) + 1) * computeRowStride(architecture, k)]);
    return layers;
  }

  static int computeRowStride(NetworkArchitecture architecture, int layer) {
    int stride = FloatKernels.alignLength(architecture.getOutputCount(layer));
    // Rows at multiples of 512 bytes would map to the same few cache sets.
    return stride % 128 == 0 ? stride + FloatKernels.ALIGNMENT : stride;
  }

  /// Returns the mutable array of one layer.
  float[] getLayer(int layer) {
    return layers[layer];
  }

  /// Returns the parameters in the order of [NetworkArchitecture#getWeightOffset].
  float[] toFlatArray() {
    float[] parameters = new float[architecture.getParameterCount()];
    visitParameters(
        (layer, paddedIndex, flatIndex) -> parameters[flatIndex] = layers[layer][paddedIndex]);
    return parameters;
  }

  private void visitParameters(ParameterVisitor visitor) {
    int flatIndex = 0;
    for (int k = 0; k < architecture.getLayerCount(); k++) {
      int inputCount = architecture.getInputCount(k);
      int stride = computeRowStride(architecture, k);
      for (int j = 0; j < architecture.getOutputCount(k); j++) {
        for (int i = 0; i < inputCount; i++) {
          visitor.visitParameter(k, i * stride + j, flatIndex++);
        }
      }
      for (int j = 0; j < architecture.getOutputCount(k); j++) {
        visitor.visitParameter(k, inputCount * stride + j, flatIndex++);
      }
    }
  }
}
