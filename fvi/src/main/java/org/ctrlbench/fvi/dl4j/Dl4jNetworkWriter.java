package org.ctrlbench.fvi.dl4j;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.factory.Nd4j;

/// Converts an ensemble member to a Deeplearning4j network that maps z to the raw entries of L.
/// Call [Nd4jLoader#loadLibrary] first: without DL4J on the class path, this class cannot be
/// linked.
public final class Dl4jNetworkWriter {
  private Dl4jNetworkWriter() {}

  /// Creates a DL4J network with a copy of `parameters`.
  public static MultiLayerNetwork createNetwork(
      NetworkArchitecture architecture, float[] parameters) {
    var network = new MultiLayerNetwork(createConfiguration(architecture));
    network.init(Nd4j.create(parameters, new long[] {1, parameters.length}, DataType.FLOAT), false);
    return network;
  }

  /// Returns the content of a file that `ModelSerializer.restoreMultiLayerNetwork` can read.
  public static byte[] serializeMember(NetworkArchitecture architecture, float[] parameters) {
    MultiLayerNetwork network = createNetwork(architecture, parameters);
    var output = new ByteArrayOutputStream();
    try {
      ModelSerializer.writeModel(network, output, false);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      // Native memory causes no heap pressure, so garbage collection would release it late.
      network.close();
    }
    return output.toByteArray();
  }

  private static MultiLayerConfiguration createConfiguration(NetworkArchitecture architecture) {
    var builder = new NeuralNetConfiguration.Builder().dataType(DataType.FLOAT).seed(0).list();
    for (int layer = 0; layer < architecture.getLayerCount(); layer++) {
      builder.layer(
          new DenseLayer.Builder()
              .nIn(architecture.getInputCount(layer))
              .nOut(architecture.getOutputCount(layer))
              .activation(layer < architecture.depth() ? Activation.TANH : Activation.IDENTITY)
              .build());
    }
    return builder.build();
  }
}
