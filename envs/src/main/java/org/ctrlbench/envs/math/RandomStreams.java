package org.ctrlbench.envs.math;

import java.util.SplittableRandom;

/// Creates reproducible random streams.
public final class RandomStreams {
  private RandomStreams() {}

  /// Returns a stream that depends only on `seed` and `purpose`.
  public static SplittableRandom createStream(long seed, String purpose) {
    return new SplittableRandom(new SplittableRandom(seed).nextLong() + purpose.hashCode());
  }
}
