package org.ctrlbench.models.score;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.List;
import org.ctrlbench.models.linear.LinearLoop;
import org.ejml.simple.SimpleMatrix;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// The SciPy values come from root searches on the perturbed loop's eigenvalues, and on |L| = 1.
class MarginCalculatorTest {
  private static final double NO_LIMIT = Double.POSITIVE_INFINITY;

  /// A rigid body with a mode at 20 rad/s and a damping ratio of 1e-4.
  private static final LinearLoop FLEXIBLE_LOOP =
      createLoop(
          new double[][] {{0, 1, 0, 0}, {0, 0, 0, 0}, {0, 0, 0, 1}, {0, 0, -400, -0.004}},
          new double[][] {{0}, {1}, {0}, {1}},
          new double[][] {{1, 1.5, 0, 0.1}});

  @Test
  void matchesClosedFormForUnstablePlant() {
    // L = k / (s − 1) crosses over at ω = √(k² − 1), with a phase margin of atan ω.
    double k = 1 + Math.sqrt(2);
    double omega = Math.sqrt(k * k - 1);
    double phase = Math.atan(omega);
    assertMargins(createScalarLoop(1, k), 0, 1 / k, NO_LIMIT, Math.toDegrees(phase), phase / omega);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.5, 1, -0.5})
  void findsNoPhaseOrDelayLimitForLoopGainUpToOne(double k) {
    assertMargins(createScalarLoop(-1, k), 0, 0, k < 0 ? -1 / k : NO_LIMIT, NO_LIMIT, NO_LIMIT);
  }

  @ParameterizedTest
  @ValueSource(doubles = {10, 1e6, 1e9})
  void matchesClosedFormForStiffPlant(double a) {
    // L = a² / (s (s + a)²) has the phase −90° − 2 atan(ω / a), and L(ja) = −1 / (2a).
    double omega = 1;
    for (int iteration = 0; iteration < 20; iteration++) {
      omega = 1 / (1 + omega * omega / (a * a));
    }
    double phase = Math.PI / 2 - 2 * Math.atan(omega / a);
    LinearLoop loop =
        createLoop(
            new double[][] {{0, 1, 0}, {0, -a, a}, {0, 0, -a}},
            new double[][] {{0}, {0}, {a}},
            new double[][] {{1, 0, 0}});
    assertMargins(loop, 0, 0, 2 * a, Math.toDegrees(phase), phase / omega);
  }

  @Test
  void findsPhaseCrossoverFarBeyondPoles() {
    // L = (1 − s / z) / (2 (s + 1)²) destabilizes at the factor 4 z, at ω = √(2 z + 1).
    double z = 1e6;
    LinearLoop loop =
        createLoop(
            new double[][] {{0, 1}, {-1, -2}},
            new double[][] {{0}, {1}},
            new double[][] {{0.5, -0.5 / z}});
    assertMargins(loop, 0, 0, 4 * z, NO_LIMIT, NO_LIMIT);
  }

  @Test
  void findsCrossoversOfPeakThatBarelyExceedsOne() {
    // L = k s / (s² + c s + 1) = (k / c) / (1 + j q), with q = (ω − 1 / ω) / c.
    double c = 0.01;
    double k = c * (1 + 1e-6);
    double q = Math.sqrt(k * k / (c * c) - 1);
    double omega = (q * c + Math.hypot(q * c, 2)) / 2;
    double phase = Math.PI - Math.atan(q);
    LinearLoop loop =
        createLoop(
            new double[][] {{0, 1}, {-1, -c}}, new double[][] {{0}, {1}}, new double[][] {{0, k}});
    assertMargins(loop, 0, 0, NO_LIMIT, Math.toDegrees(phase), phase / omega);
  }

  @Test
  void matchesClosedFormForSampledIntegrator() {
    // L = k h / (z − 1). With a delay τ < h, the product of the poles is k τ.
    double h = 0.6;
    double k = 2.5;
    double phase = Math.PI / 2 - Math.asin(k * h / 2);
    assertMargins(createScalarLoop(0, k), h, 0, 2 / (k * h), Math.toDegrees(phase), 1 / k);
  }

  @Test
  void approachesContinuousMarginsAtShortSampleTime() {
    // The hold acts as a delay of h / 2.
    double h = 1e-6;
    assertMargins(
        createScalarLoop(0, 1), h, 0, 2 / h, 90 - Math.toDegrees(h / 2), (Math.PI - h) / 2);
  }

  @Test
  void matchesSciPyWhereDifferentCrossoversLimitPhaseAndDelay() {
    assertMargins(FLEXIBLE_LOOP, 0, 0, 412.08855061, 67.638438940, 0.079912189413);
  }

  @Test
  void matchesSciPyForModeAboveNyquistFrequency() {
    // The phase lag over the frequency is at least 0.55 s at every crossover.
    assertMargins(FLEXIBLE_LOOP, 0.34, 0, 3.9013491700, 49.491386541, 0.14934559566);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1, 1e8})
  void matchesSciPyForTwoInputsInAnyUnits(double scale) {
    SimpleMatrix D = SimpleMatrix.diag(scale, 1, 1 / scale);
    SimpleMatrix inverse = SimpleMatrix.diag(1 / scale, 1, scale);
    var loop =
        new LinearLoop(
            D.mult(new SimpleMatrix(new double[][] {{0, 1, 0}, {3, -0.2, 1}, {0, 0, -4}}))
                .mult(inverse),
            D.mult(new SimpleMatrix(new double[][] {{0, 0}, {1, 0}, {1, 4}})),
            new SimpleMatrix(new double[][] {{5, 2.5, 0.4}, {2, 1, 0.5}}).mult(inverse),
            List.of());
    assertMargins(loop, 0, 0.32679738562, NO_LIMIT, 66.757598400, 0.42705080942);
    assertMargins(loop, 0.05, 0.32679738562, 13.506737692, 63.082984332, 0.39837079542);
  }

  @Test
  void matchesSciPyForChainOf64StatesWith60Crossovers() {
    int massCount = 32;
    double[][] A = new double[2 * massCount][2 * massCount];
    for (int i = 0; i < massCount; i++) {
      A[i][massCount + i] = 1;
      A[massCount + i][massCount + i] = -0.002;
      for (int j = Math.max(0, i - 1); j <= Math.min(massCount - 1, i + 1); j++) {
        A[massCount + i][j] = i == j ? -2 : 1;
      }
    }
    double[][] B = new double[2 * massCount][1];
    B[massCount][0] = 1;
    double[][] K = new double[1][2 * massCount];
    K[0][1] = 0.1;
    K[0][massCount] = 0.5;
    assertMargins(createLoop(A, B, K), 0, 0, 12.625189510, 69.814772769, 0.86839000372);
  }

  private static LinearLoop createScalarLoop(double pole, double gain) {
    return createLoop(new double[][] {{pole}}, new double[][] {{1}}, new double[][] {{gain}});
  }

  private static LinearLoop createLoop(double[][] A, double[][] B, double[][] K) {
    return new LinearLoop(new SimpleMatrix(A), new SimpleMatrix(B), new SimpleMatrix(K), List.of());
  }

  private static void assertMargins(
      LinearLoop loop, double h, double minGain, double maxGain, double degrees, double seconds) {
    StabilityMargins margins = MarginCalculator.computeMargins(loop, h);
    assertLimit(minGain, margins.gain().getFirst());
    assertLimit(maxGain, margins.gain().getLast());
    assertLimit(degrees, margins.phaseDegrees());
    assertLimit(seconds, margins.delaySeconds());
  }

  private static void assertLimit(double expected, @Nullable Double actual) {
    if (expected == NO_LIMIT) {
      assertNull(actual);
    } else {
      assertNotNull(actual);
      assertEquals(expected, actual, 1e-7 * expected);
    }
  }
}
