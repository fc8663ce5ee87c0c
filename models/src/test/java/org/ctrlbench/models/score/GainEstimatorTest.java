package org.ctrlbench.models.score;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.policy.Policy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Each law distorts u = −3 x − 0.02 v, where the half-ranges are 1 and 100.
class GainEstimatorTest {
  private static final Frame FRAME =
      Tasks.parseTask(
              "mass",
              """
              states = { x = { range = 1 }, v = { range = 100 } }
              inputs.u = {}
              dynamics = { x = "v", v = "u" }
              cost = { Q = [1, 1], R = 1 }
              """)
          .frame();

  @Test
  void matchesDerivativeOfSmoothLaw() {
    assertGain(u -> u + 5 * u * u + 20 * u * u * u, 1e-7);
  }

  @ParameterizedTest
  @CsvSource({"1e-6, 1e-4", "1e-3, 0.005", "1e-2, 0.02"})
  void recoversGainFromRoundedOutput(double resolution, double tolerance) {
    assertGain(u -> resolution * Math.rint(u / resolution), tolerance);
  }

  @ParameterizedTest
  @CsvSource({"1e-8, 1e-4", "1e-4, 0.005", "1e-3, 0.02"})
  void recoversGainFromNoisySaturatedOutput(double amplitude, double tolerance) {
    for (long seed = 0; seed < 50; seed++) {
      long offset = seed;
      assertGain(
          u ->
              Math.clamp(u, -0.3, 0.3)
                  + new SplittableRandom(Double.doubleToLongBits(u) + offset)
                      .nextDouble(-amplitude, amplitude),
          tolerance);
    }
  }

  @Test
  void measuresRoundingErrorAsStateDeviation() {
    // The RMS error is 1e-3 / √12, and the gain is about 3 per half-range.
    double distance = estimateGain(u -> 1e-3 * Math.rint(u / 1e-3)).noiseDistance();
    assertTrue(distance > 3e-5 && distance < 3e-4, () -> "noiseDistance = " + distance);
    assertTrue(estimateGain(Math::sin).noiseDistance() < 1e-12);
  }

  @Test
  void ignoresWrongGainWithinSolverTolerance() {
    assertGain(u -> Math.abs(u) < 2e-3 ? 0.1 * u : u, 1e-9);
  }

  @Test
  void keepsLocalGainOfScheduledLaw() {
    assertGain(u -> Math.abs(u) < 0.1 ? u : 5 * u, 1e-9);
  }

  @Test
  void keepsHighGainOfRelay() {
    assertTrue(estimateGain(Math::signum).K()[0][0] > 1e4);
  }

  @Test
  void returnsZeroForConstantOutput() {
    assertArrayEquals(new double[2], estimateGain(_ -> 0.5).K()[0], 0);
  }

  private static void assertGain(DoubleUnaryOperator distortion, double relativeTolerance) {
    double[] K = estimateGain(distortion).K()[0];
    assertArrayEquals(new double[] {1, 1}, new double[] {K[0] / 3, K[1] / 0.02}, relativeTolerance);
  }

  private static GainEstimator.GainEstimate estimateGain(DoubleUnaryOperator distortion) {
    InexactLaw law = (e, _, v) -> v[0] = distortion.applyAsDouble(-3 * e[0] - 0.02 * e[1]);
    return GainEstimator.estimateGain(new Policy(FRAME, law), new double[2], new double[] {1, 100});
  }
}
