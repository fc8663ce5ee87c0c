package org.ctrlbench.models.score;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.ode.HipparchusSolver;
import org.ctrlbench.numerics.ode.OdeSystem;
import org.ctrlbench.numerics.ode.StepObserver;
import org.ctrlbench.numerics.ode.TrajectoryState;
import org.junit.jupiter.api.Test;

class StepMetricsTest {
  private static final double[] TIMES =
      IntStream.rangeClosed(0, 4000).mapToDouble(k -> k / 100.0).toArray();

  /// Returns the step response of a transfer function, whose coefficients are in ascending powers
  /// of s. The denominator is monic, and its leading coefficient is omitted.
  private static double[] computeStepResponse(double[] numerator, double[] denominator) {
    int n = denominator.length;
    OdeSystem companionForm =
        OdeSystem.of(
            n,
            (_, x, derivative) -> {
              System.arraycopy(x, 1, derivative, 0, n - 1);
              derivative[n - 1] = 1 - Matrices.dot(denominator, x);
            });
    double[] tolerances = new double[n];
    Arrays.fill(tolerances, 1e-12);
    var trajectory = new TrajectoryState(0, new double[n], tolerances);
    var solver = new HipparchusSolver(1e-10, 1000);
    double[] y = new double[TIMES.length];
    for (int k = 1; k < y.length; k++) {
      solver.integrateTrajectory(companionForm, trajectory, TIMES[k], StepObserver.NONE);
      y[k] = Matrices.dot(numerator, trajectory.getState());
    }
    return y;
  }

  @Test
  void measuresNegativeStepWithUndershoot() {
    double[] y =
        computeStepResponse(
            new double[] {-162.8, 0, 3.32}, new double[] {116.2, 457.8, 186.5, 24.56});
    StepMetrics metrics = StepMetrics.of(TIMES, y, -1.401033);
    assertEquals(7.7042, metrics.riseTime(), 2e-4);
    assertEquals(14.1314, metrics.settlingTime2Percent(), 2e-4);
    assertEquals(0, metrics.overshootPercent());
    assertEquals(0.6948, metrics.undershootPercent(), 1e-3);
  }

  @Test
  void measuresOvershootAfterUndershoot() {
    StepMetrics metrics =
        StepMetrics.of(TIMES, computeStepResponse(new double[] {1, -1}, new double[] {1, 1}), 1);
    assertEquals(28.019, metrics.undershootPercent(), 2e-3);
    assertEquals(20.871, metrics.overshootPercent(), 2e-3);
    assertEquals(1.2661, metrics.riseTime(), 2e-4);
    assertEquals(8.9930, metrics.settlingTime2Percent(), 2e-4);
  }

  @Test
  void reportsNoSettlingTimeForRamp() {
    double[] y = computeStepResponse(new double[] {1}, new double[] {0, 1});
    assertNull(StepMetrics.of(TIMES, y, 1).settlingTime2Percent());
    assertNull(StepMetrics.of(TIMES, y, y[y.length - 1]).settlingTime2Percent());
  }
}
