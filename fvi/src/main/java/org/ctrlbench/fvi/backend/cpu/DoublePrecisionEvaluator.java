package org.ctrlbench.fvi.backend.cpu;

import static org.ctrlbench.fvi.network.NetworkArchitecture.getTriangleIndex;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;

/// Evaluates a network at one state in double precision. Thread-safe.
///
/// A fast state follows the input, including the rounding noise of single precision. An adaptive
/// ODE solver would resolve that noise, with steps as short as the fast time constant.
final class DoublePrecisionEvaluator {
  private final NetworkArchitecture architecture;
  private final List<float[]> members;

  DoublePrecisionEvaluator(EnsembleWeights weights) {
    architecture = weights.architecture();
    members = weights.members();
  }

  /// Returns the mean of |L(z)ᵀe|² over the members, and adds its gradient to `gradient`.
  ///
  /// @param features z followed by e; `gradient` has the same layout
  double evaluateFeatures(double[] features, double[] gradient) {
    double value = 0;
    for (float[] parameters : members) {
      double[][] activations = computeActivations(parameters, features);
      double[] outputGradient = new double[activations[architecture.getLayerCount()].length];
      value +=
          evaluateOutputs(
              activations[architecture.getLayerCount()], features, outputGradient, gradient);
      double[] inputGradient = backpropagate(parameters, activations, outputGradient);
      for (int j = 0; j < inputGradient.length; j++) {
        gradient[j] += inputGradient[j];
      }
    }
    return value;
  }

  /// Returns z, the activations of each hidden layer, and the raw entries of L.
  private double[][] computeActivations(float[] parameters, double[] features) {
    double[][] activations = new double[architecture.getLayerCount() + 1][];
    activations[0] = Arrays.copyOf(features, architecture.featureCount());
    for (int layer = 0; layer < architecture.getLayerCount(); layer++) {
      double[] inputs = activations[layer];
      double[] outputs = new double[architecture.getOutputCount(layer)];
      int weightIndex = architecture.getWeightOffset(layer);
      int biasOffset = architecture.getBiasOffset(layer);
      for (int j = 0; j < outputs.length; j++) {
        double sum = parameters[biasOffset + j];
        for (double input : inputs) {
          sum += parameters[weightIndex++] * input;
        }
        outputs[j] = layer < architecture.depth() ? Math.tanh(sum) : sum;
      }
      activations[layer + 1] = outputs;
    }
    return activations;
  }

  /// Returns one member's share of the value. Writes its gradient with respect to `outputs`, and
  /// adds that with respect to e to the second half of `gradient`.
  private double evaluateOutputs(
      double[] outputs, double[] features, double[] outputGradient, double[] gradient) {
    int d = architecture.featureCount();
    double beta = architecture.beta();
    double[] L = outputs.clone();
    for (int i = 0; i < architecture.getSoftplusCount(); i++) {
      // ln(1 + exp(β x)) / β, without overflow
      double x = outputs[getTriangleIndex(i, i)];
      L[getTriangleIndex(i, i)] =
          Math.max(x, 0)
              + Math.log1p(Math.exp(-beta * Math.abs(x))) / beta
              + NetworkArchitecture.MIN_DIAGONAL;
    }
    double value = 0;
    for (int j = 0; j < d; j++) {
      // y = Lᵀe
      double y = 0;
      for (int i = j; i < d; i++) {
        y += L[getTriangleIndex(i, j)] * features[d + i];
      }
      value += y * y / members.size();
      double valueSlope = 2 * y / members.size();
      for (int i = j; i < d; i++) {
        outputGradient[getTriangleIndex(i, j)] = valueSlope * features[d + i];
        gradient[d + i] += valueSlope * L[getTriangleIndex(i, j)];
      }
    }
    for (int i = 0; i < architecture.getSoftplusCount(); i++) {
      int index = getTriangleIndex(i, i);
      outputGradient[index] /= 1 + Math.exp(-beta * outputs[index]);
    }
    return value;
  }

  /// Returns the gradient with respect to z.
  private double[] backpropagate(
      float[] parameters, double[][] activations, double[] outputGradient) {
    double[] gradient = outputGradient;
    for (int layer = architecture.depth(); layer >= 0; layer--) {
      double[] inputs = activations[layer];
      double[] inputGradient = new double[inputs.length];
      int weightIndex = architecture.getWeightOffset(layer);
      for (double slope : gradient) {
        for (int i = 0; i < inputs.length; i++) {
          inputGradient[i] += slope * parameters[weightIndex++];
        }
      }
      for (int i = 0; layer > 0 && i < inputs.length; i++) {
        inputGradient[i] *= 1 - inputs[i] * inputs[i];
      }
      gradient = inputGradient;
    }
    return gradient;
  }
}
