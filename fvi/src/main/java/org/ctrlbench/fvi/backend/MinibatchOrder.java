package org.ctrlbench.fvi.backend;

import java.util.SplittableRandom;
import java.util.stream.IntStream;

/// The order of the states in each epoch of a fit, which is the same on every back end.
public final class MinibatchOrder {
  private final int[] indices;
  private final SplittableRandom random;

  public MinibatchOrder(int stateCount, long seed) {
    indices = IntStream.range(0, stateCount).toArray();
    random = new SplittableRandom(seed);
  }

  /// Returns the order of the next epoch, in an array that the next call overwrites. The JDK has no
  /// Fisher-Yates shuffle for `int[]`.
  public int[] shuffleIndices() {
    for (int i = indices.length - 1; i > 0; i--) {
      int j = random.nextInt(i + 1);
      int swapped = indices[j];
      indices[j] = indices[i];
      indices[i] = swapped;
    }
    return indices;
  }
}
