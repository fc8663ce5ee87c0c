package org.ctrlbench.fvi.training;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipFile;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.problem.FeatureMap;

/// Reads the networks of Lutter et al. and of Wallace and Si, which are not part of this project.
final class PublishedNetworks {
  private PublishedNetworks() {}

  /// Returns the path of a reference file, and skips the test if it is absent.
  static Path resolveFile(String name) {
    Path file = Path.of(System.getProperty("ctrlbench.reference", "reference"), "fvi", name);
    assumeTrue(Files.isRegularFile(file), "needs ../shared/reference/fvi/" + name);
    return file;
  }

  /// Reads the NumPy arrays W1, b1, W2, …, whose first axis is the member index.
  static EnsembleWeights readWeights(String name, FeatureMap featureMap, double beta)
      throws IOException {
    try (var zip = new ZipFile(resolveFile(name + ".npz").toFile())) {
      int featureCount = featureMap.getFeatureCount();
      int depth = zip.size() / 2 - 1;
      int memberCount =
          readArray(zip, "b" + (depth + 1)).remaining()
              / NetworkArchitecture.getTriangleIndex(featureCount, 0);
      int width = readArray(zip, "b1").remaining() / memberCount;
      var architecture =
          new NetworkArchitecture(featureCount, depth, width, beta, featureMap.hasAngle());
      float[][] members = new float[memberCount][architecture.getParameterCount()];
      for (int i = 0; i < memberCount; i++) {
        for (int k = 0; k < architecture.getLayerCount(); k++) {
          int outputCount = architecture.getOutputCount(k);
          int weightCount = outputCount * architecture.getInputCount(k);
          readArray(zip, "W" + (k + 1))
              .get(i * weightCount, members[i], architecture.getWeightOffset(k), weightCount);
          readArray(zip, "b" + (k + 1))
              .get(i * outputCount, members[i], architecture.getBiasOffset(k), outputCount);
        }
      }
      return new EnsembleWeights(architecture, List.of(members));
    }
  }

  /// In an .npy file, bytes 8 and 9 hold the length of the header that precedes the data.
  private static FloatBuffer readArray(ZipFile zip, String name) throws IOException {
    byte[] content = zip.getInputStream(zip.getEntry(name + ".npy")).readAllBytes();
    ByteBuffer buffer = ByteBuffer.wrap(content).order(ByteOrder.LITTLE_ENDIAN);
    return buffer.position(10 + buffer.getShort(8)).asFloatBuffer();
  }
}
