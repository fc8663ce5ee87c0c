package org.ctrlbench.adp.learn;

import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.rollout.RolloutDataSource;
import org.ctrlbench.adp.settings.AdpSettings;

/// The dimensions of the regression on one stage of bases, and the memory that it needs.
///
/// @param criticCount the number of critic weights among the `weightCount` unknowns
record RegressionSize(int rowCount, int weightCount, int criticCount) {
  /// Three eighths of a 512 MB heap. The rest holds the recorded intervals and the QR factors. The
  /// limit also bounds one iteration, of about 2 × rows × weights² operations, to 4e10.
  static final int MAX_MEGABYTES = 192;

  static RegressionSize of(AdpSettings settings, BasisSet bases) {
    int rowCount =
        switch (settings.data().mode()) {
          case SAMPLED_STATES ->
              RolloutDataSource.INTERVALS_PER_SAMPLE
                  * ValidatedIterationLoop.computeSampleCount(settings, bases);
          case RESTARTS -> settings.data().restartCount() * settings.data().intervalCount();
          case SINGLE_RUN -> settings.data().intervalCount();
        };
    return new RegressionSize(rowCount, bases.countWeights(), bases.critic().size());
  }

  /// Returns the size of the regression matrix, and of the increments and integrals of Φ.
  long computeMegabytes() {
    return Math.ceilDiv((long) Double.BYTES * rowCount * (weightCount + 2L * criticCount), 1 << 20);
  }

  boolean isWithinLimit() {
    return computeMegabytes() <= MAX_MEGABYTES;
  }
}
