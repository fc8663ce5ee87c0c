package org.ctrlbench.fvi.network;

import java.util.Random;
import java.util.stream.Stream;

/// Seeded networks and data for tests.

public final class RandomNetworks {
  private RandomNetworks() {}

  /// Creates an ensemble whose activations neither saturate nor vanish.
  public static EnsembleWeights createWeights(
      NetworkArchitecture architecture, int memberCount, Random random) {
    double sigma = 1 / Math.sqrt(architecture.width());
    return new EnsembleWeights(
        architecture,
        Stream.generate(() -> sampleGaussian(architecture.getParameterCount(), sigma, random))
            .limit(memberCount)
            .toList());
  }

  /// Samples independent values from N(0, σ²).
  public static float[] sampleGaussian(int length, double sigma, Random random) {
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] = (float) (sigma * random.nextGaussian());
    }
    return values;
  }
}
