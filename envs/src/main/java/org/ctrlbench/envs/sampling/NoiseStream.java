package org.ctrlbench.envs.sampling;

import java.util.random.RandomGenerator;

/// Standard normal draws that are a function of (seed, purpose, episode index, sample index,
/// channel), so they depend neither on threads nor on which other draws are made. Not thread-safe.
public final class NoiseStream {
  /// The increment of SplitMix64: 2⁶⁴ divided by the golden ratio.
  private static final long GAMMA = 0x9e3779b97f4a7c15L;

  /// A task has far fewer than 2¹⁶ states and inputs.
  private static final int CHANNEL_BIT_COUNT = 16;

  private final long key;
  private final Generator generator = new Generator();

  public NoiseStream(long seed, String purpose, long episodeIndex) {
    this.key = mixBits(mixBits(mixBits(seed + GAMMA) + purpose.hashCode()) + episodeIndex * GAMMA);
  }

  public double drawMeasurementNoise(long sampleIndex, int stateIndex) {
    return drawGaussian(sampleIndex, 2 * stateIndex);
  }

  public double drawInputNoise(long sampleIndex, int inputIndex) {
    return drawGaussian(sampleIndex, 2 * inputIndex + 1);
  }

  private double drawGaussian(long sampleIndex, int channel) {
    generator.state = key + ((sampleIndex << CHANNEL_BIT_COUNT) + channel) * GAMMA;
    return generator.nextGaussian();
  }

  /// The output function of SplitMix64.
  private static long mixBits(long value) {
    long z = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
    z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
    return z ^ (z >>> 31);
  }

  /// Supplies the bits of one draw, of which the ziggurat method needs a varying number.
  private static final class Generator implements RandomGenerator {
    long state;

    @Override
    public long nextLong() {
      state = mixBits(state + GAMMA);
      return state;
    }
  }
}
