package org.ctrlbench.adp.data;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.ctrlbench.adp.AdpTestTasks;
import org.junit.jupiter.api.Test;

/// For dx/dt = u with Q = R = 1, LQR has the value x² and the cost rate 2x². The mean of x² over n
/// equally spaced points from −1 to 1 is (n + 1) / 3(n − 1), which is 65/189 for n = 64.
class LqrValueMetricTest {
  private final LqrValueMetric metric =
      new LqrValueMetric(AdpTestTasks.createProblem(AdpTestTasks.INTEGRATOR));

  @Test
  void normalizesValueByItsMean() {
    assertEquals(0.25, metric.computeValue(new double[] {0.5}), 1e-12);
    assertEquals(189.0 / 65, metric.computeNormalizedValue(new double[] {1}), 1e-12);
    assertEquals(0.1, metric.computeDistance(new double[] {0}), 1e-12);
  }

  @Test
  void downweightsOnlyCostRatesFarAboveLqr() {
    double[] x = {1};
    assertEquals(1, metric.computeOutlierWeight(x, 2));
    assertEquals(
        metric.computeOutlierWeight(x, 200) / 10, metric.computeOutlierWeight(x, 2000), 1e-12);
    assertTrue(metric.computeOutlierWeight(x, 200) < 0.2);
  }
}
