package org.ctrlbench.fvi.training;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.problem.FeatureMap;
import org.ctrlbench.fvi.settings.NetworkSettings;

/// Samples the initial weights of a network.
final class WeightInitializer {
  private static final float HIDDEN_BIAS = 0.1f;

  private WeightInitializer() {}

  static NetworkArchitecture createArchitecture(NetworkSettings settings, FeatureMap featureMap) {
    boolean published = settings.initialization() == NetworkSettings.Initialization.PUBLISHED;
    return new NetworkArchitecture(
        featureMap.getFeatureCount(),
        settings.depth(),
        settings.width(),
        settings.beta(),
        published && featureMap.hasAngle());
  }

  static EnsembleWeights createWeights(
      NetworkSettings settings, FeatureMap featureMap, SplittableRandom random) {
    boolean published = settings.initialization() == NetworkSettings.Initialization.PUBLISHED;
    NetworkArchitecture architecture = createArchitecture(settings, featureMap);
    var members = new ArrayList<float[]>();
    for (int i = 0; i < settings.memberCount(); i++) {
      members.add(
          published
              ? createPublishedMember(architecture, settings.memberCount(), random)
              : createIdentityMember(architecture, random));
    }
    return new EnsembleWeights(architecture, members);
  }

  /// Xavier initialization of the stacked ensemble tensor, as published. The weights are much
  /// smaller than with Xavier initialization of each member.
  private static float[] createPublishedMember(
      NetworkArchitecture architecture, int memberCount, SplittableRandom random) {
    float[] parameters = new float[architecture.getParameterCount()];
    for (int k = 0; k < architecture.getLayerCount(); k++) {
      boolean hidden = k < architecture.depth();
      int biasOffset = architecture.getBiasOffset(k);
      // σ = gain √(2 / ((memberCount + 1) inputCount outputCount))
      double fanSum =
          (memberCount + 1.0) * architecture.getInputCount(k) * architecture.getOutputCount(k);
      double sigma = (hidden ? 1.41 : 1) * Math.sqrt(2 / fanSum);
      fillGaussian(parameters, architecture.getWeightOffset(k), biasOffset, sigma, random);
      Arrays.fill(
          parameters,
          biasOffset,
          architecture.getWeightOffset(k + 1),
          hidden ? HIDDEN_BIAS : -HIDDEN_BIAS);
    }
    return parameters;
  }

  /// Random hidden layers, and an output layer that gives L = I for every input.
  private static float[] createIdentityMember(
      NetworkArchitecture architecture, SplittableRandom random) {
    float[] parameters = new float[architecture.getParameterCount()];
    for (int k = 0; k < architecture.depth(); k++) {
      int biasOffset = architecture.getBiasOffset(k);
      double sigma = 1 / Math.sqrt(architecture.getInputCount(k));
      fillGaussian(parameters, architecture.getWeightOffset(k), biasOffset, sigma, random);
      Arrays.fill(parameters, biasOffset, architecture.getWeightOffset(k + 1), HIDDEN_BIAS);
    }
    // tanh is odd, so the first layer needs random biases to represent even functions.
    fillGaussian(
        parameters, architecture.getBiasOffset(0), architecture.getWeightOffset(1), 0.5, random);
    setIdentityRows(parameters, architecture, 0);
    return parameters;
  }

  /// Returns `weights` with the rows of L for the fast features reset to those of the identity. The
  /// fit has no data for these rows, so weight decay alone would change them.
  static EnsembleWeights resetFastRows(EnsembleWeights weights, FeatureMap featureMap) {
    List<float[]> members = weights.members();
    members.forEach(member ->
        setIdentityRows(member, weights.architecture(), featureMap.getSlowFeatureCount()));
    return new EnsembleWeights(weights.architecture(), members);
  }

  /// Sets the diagonal biases for which the rows of L from `firstRow` on are those of the identity.
  /// The other output parameters of these rows must be 0.
  private static void setIdentityRows(
      float[] parameters, NetworkArchitecture architecture, int firstRow) {
    // ln(1 + exp(β diagonalBias)) / β + MIN_DIAGONAL = 1
    double beta = architecture.beta();
    double diagonalBias =
        Math.log(Math.expm1(beta * (1 - NetworkArchitecture.MIN_DIAGONAL))) / beta;
    int outputBiasOffset = architecture.getBiasOffset(architecture.depth());
    for (int i = firstRow; i < architecture.featureCount(); i++) {
      parameters[outputBiasOffset + NetworkArchitecture.getTriangleIndex(i, i)] =
          (float) diagonalBias;
    }
  }

  private static void fillGaussian(
      float[] parameters, int fromIndex, int toIndex, double sigma, SplittableRandom random) {
    for (int i = fromIndex; i < toIndex; i++) {
      parameters[i] = (float) random.nextGaussian(0, sigma);
    }
  }
}
