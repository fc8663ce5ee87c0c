package org.ctrlbench.fvi.backend.opencl.source;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;

/// The parameters of an ensemble on the device. For each member and layer they are W with a row per
/// input, the biases, and Wᵀ, so that both passes read consecutive words. Input and output counts
/// are padded to multiples of 4 with zeros, whose gradients are zero.
public record ParameterLayout(NetworkArchitecture architecture, int memberCount) {
  private interface ParameterVisitor {
    /// For a bias, `transposedIndex` equals `deviceIndex`.
    void visitParameter(int member, int flatIndex, int deviceIndex, int transposedIndex);
  }

  public static ParameterLayout of(EnsembleWeights weights) {
    return new ParameterLayout(weights.architecture(), weights.getMemberCount());
  }

  /// Returns the number of floats of all members.
  public int getEnsembleSize() {
    return memberCount * getMemberSize();
  }

  /// Returns the number of floats that one member keeps for one state of a minibatch: the input and
  /// δ of each layer.
  public int getTraceSize() {
    int size = 0;
    for (int layer = 0; layer < architecture.getLayerCount(); layer++) {
      size += getInputCount(layer) + getOutputCount(layer);
    }
    return size;
  }

  /// Returns the number of floats in a training sample: z, e, the target and the loss weight.
  public int getSampleSize() {
    return 2 * architecture.featureCount() + 2;
  }

  public float[] packWeights(EnsembleWeights weights) {
    List<float[]> members = weights.members();
    float[] packed = new float[getEnsembleSize()];
    visitParameters((member, flatIndex, deviceIndex, transposedIndex) -> {
      packed[deviceIndex] = members.get(member)[flatIndex];
      packed[transposedIndex] = packed[deviceIndex];
    });
    return packed;
  }

  public EnsembleWeights unpackWeights(float[] packed) {
    float[][] members = new float[memberCount][architecture.getParameterCount()];
    visitParameters(
        (member, flatIndex, deviceIndex, _) -> members[member][flatIndex] = packed[deviceIndex]);
    return new EnsembleWeights(architecture, Arrays.asList(members));
  }

  int getMemberSize() {
    int size = 0;
    for (int layer = 0; layer < architecture.getLayerCount(); layer++) {
      size += (2 * getInputCount(layer) + 1) * getOutputCount(layer);
    }
    return size;
  }

  int getInputCount(int layer) {
    return Math.ceilDiv(architecture.getInputCount(layer), 4) * 4;
  }

  int getOutputCount(int layer) {
    return Math.ceilDiv(architecture.getOutputCount(layer), 4) * 4;
  }

  int getWidth() {
    return getOutputCount(0);
  }

  /// Returns the largest padded input or output count of any layer.
  int getMaxUnitCount() {
    return Math.max(getWidth(), getOutputCount(architecture.depth()));
  }

  private void visitParameters(ParameterVisitor visitor) {
    int offset = 0;
    for (int member = 0; member < memberCount; member++) {
      int flatIndex = 0;
      for (int layer = 0; layer < architecture.getLayerCount(); layer++) {
        int rowCount = getInputCount(layer);
        int columnCount = getOutputCount(layer);
        int biasOffset = offset + rowCount * columnCount;
        int transposeOffset = biasOffset + columnCount;
        for (int j = 0; j < architecture.getOutputCount(layer); j++) {
          for (int i = 0; i < architecture.getInputCount(layer); i++) {
            visitor.visitParameter(
                member,
                flatIndex++,
                offset + i * columnCount + j,
                transposeOffset + j * rowCount + i);
          }
        }
        for (int j = 0; j < architecture.getOutputCount(layer); j++) {
          visitor.visitParameter(member, flatIndex++, biasOffset + j, biasOffset + j);
        }
        offset = transposeOffset + rowCount * columnCount;
      }
    }
  }
}
