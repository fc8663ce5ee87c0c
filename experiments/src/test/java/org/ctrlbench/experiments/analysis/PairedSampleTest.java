package org.ctrlbench.experiments.analysis;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.ctrlbench.experiments.statistics.SignedRankTest;
import org.junit.jupiter.api.Test;

class PairedSampleTest {
  @Test
  void ranksCostThatRoundingMadeNegative() {
    var pair = new PairedSample.RunPair(new double[] {-2e-17, 1, 2}, new double[] {1e-20, 2, 6});
    // All three differences are negative, so the exact two-sided p-value is 2 / 2³.
    assertEquals(0.25, SignedRankTest.of(PairedSample.computeStartLogRatios(pair)).pValue(), 1e-12);
  }
}
