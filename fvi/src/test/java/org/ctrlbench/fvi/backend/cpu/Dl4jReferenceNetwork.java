package org.ctrlbench.fvi.backend.cpu;

import static org.ctrlbench.fvi.network.NetworkArchitecture.getTriangleIndex;

import java.util.Arrays;
import org.ctrlbench.fvi.dl4j.Dl4jNetworkWriter;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.linalg.factory.Nd4j;

/// The test oracle for one member: Deeplearning4j for the layers, double precision for the head.
final class Dl4jReferenceNetwork {
  record ValueAndGradients(
      double value, float[] inputGradient, double[] errorGradient, float[] parameterGradient) {}

  private final NetworkArchitecture architecture;
  private final MultiLayerNetwork network;

  Dl4jReferenceNetwork(EnsembleWeights weights, int memberIndex) {
    architecture = weights.architecture();
    network = Dl4jNetworkWriter.createNetwork(architecture, weights.members().get(memberIndex));
  }

  ValueAndGradients evaluateState(float[] z, float[] e) {
    int d = architecture.featureCount();
    network.setInput(Nd4j.create(new float[][] {z}));
    double[] L =
        network.feedForward(true, false).get(architecture.getLayerCount()).toDoubleVector();
    double[] derivatives = new double[L.length];
    Arrays.fill(derivatives, 1);
    for (int i = 0; i < architecture.getSoftplusCount(); i++) {
      int k = getTriangleIndex(i, i);
      double t = architecture.beta() * L[k];
      L[k] = Math.log1p(Math.exp(t)) / architecture.beta() + 0.001;
      derivatives[k] = 1 / (1 + Math.exp(-t));
    }
    double value = 0;
    double[] errorGradient = new double[d];
    float[] outputGradient = new float[L.length];
    for (int j = 0; j < d; j++) {
      double y = 0;
      for (int i = j; i < d; i++) {
        y += L[getTriangleIndex(i, j)] * e[i];
      }
      value += y * y;
      for (int i = j; i < d; i++) {
        int k = getTriangleIndex(i, j);
        errorGradient[i] += 2 * y * L[k];
        outputGradient[k] = (float) (2 * y * e[i] * derivatives[k]);
      }
    }
    var gradients =
        network.backpropGradient(
            Nd4j.create(new float[][] {outputGradient}), LayerWorkspaceMgr.noWorkspaces());
    return new ValueAndGradients(
        value,
        gradients.getSecond().toFloatVector(),
        errorGradient,
        gradients.getFirst().gradient().toFloatVector());
  }
}
