package org.ctrlbench.models.score;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.ctrlbench.models.linear.LinearLoop;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.ode.MatrixExponential;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// On random loops, every input is stable inside each margin and one is unstable just outside. The
/// oracle is the eigenvalues of the perturbed loop, and uses no frequency response.
class MarginPropertyTest {
  private static final int LOOP_COUNT = Boolean.getBoolean("long") ? 2000 : 30;
  private static final double OUTSIDE_FACTOR = 1.001;
  private static final double[] INSIDE_FRACTIONS = {0.3, 0.7, 0.999};

  /// The number of second-order Padé sections that model a continuous-time delay.
  private static final int PADE_SECTION_COUNT = 12;

  private static final int MAX_DELAY_SAMPLE_COUNT = 40;

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.05, 0.4})
  void loopIsStableInsideAndUnstableOutsideEachMargin(double h) {
    for (int seed = 0; seed < LOOP_COUNT; seed++) {
      LinearLoop loop = createStableLoop(new Random(seed), h);
      StabilityMargins margins = MarginCalculator.computeMargins(loop, h);
      String label = "seed " + seed + ": " + margins;
      checkGainMargins(loop, h, margins, label);
      checkPhaseMargin(loop, h, margins, label);
      checkDelayMargin(loop, h, margins, label);
    }
  }

  private static void checkGainMargins(
      LinearLoop loop, double h, StabilityMargins margins, String label) {
    for (Double limit : margins.gain()) {
      double extreme = limit == null ? 1e5 : Math.max(limit, 1e-4);
      for (double fraction : INSIDE_FRACTIONS) {
        double gain = Math.pow(extreme, fraction);
        assertTrue(isStableForAll(loop, j -> isStableWithFactor(loop, h, j, gain, 0)), label);
      }
      if (limit != null && limit > 0) {
        double gain = Math.pow(limit, OUTSIDE_FACTOR);
        assertFalse(isStableForAll(loop, j -> isStableWithFactor(loop, h, j, gain, 0)), label);
      }
    }
  }

  private static void checkPhaseMargin(
      LinearLoop loop, double h, StabilityMargins margins, String label) {
    Double limit = margins.phaseDegrees();
    double radians = limit == null ? Math.PI : Math.toRadians(limit);
    for (double fraction : INSIDE_FRACTIONS) {
      assertTrue(
          isStableForAll(loop, j -> isStableWithFactor(loop, h, j, 1, fraction * radians)), label);
    }
    if (limit != null) {
      assertFalse(
          isStableForAll(loop, j -> isStableWithFactor(loop, h, j, 1, OUTSIDE_FACTOR * radians)),
          label);
    }
  }

  private static void checkDelayMargin(
      LinearLoop loop, double h, StabilityMargins margins, String label) {
    Double limit = margins.delaySeconds();
    double maxDelay = h == 0 ? 100 : MAX_DELAY_SAMPLE_COUNT * h;
    boolean isTestable = limit != null && limit < maxDelay;
    double delay = limit == null ? maxDelay : Math.min(limit, maxDelay);
    for (double fraction : INSIDE_FRACTIONS) {
      assertTrue(isStableForAll(loop, j -> isStableWithDelay(loop, h, j, fraction * delay)), label);
    }
    if (isTestable) {
      assertFalse(
          isStableForAll(loop, j -> isStableWithDelay(loop, h, j, OUTSIDE_FACTOR * delay)), label);
    }
  }

  /// Draws plants with up to three inputs, some with unstable poles and a lightly damped mode.
  private static LinearLoop createStableLoop(Random random, double h) {
    int n = 1 + random.nextInt(6);
    int m = 1 + random.nextInt(3);
    boolean hasResonance = n > 2 && random.nextBoolean();
    while (true) {
      SimpleMatrix A = createGaussianMatrix(random, n, n).minus(SimpleMatrix.identity(n));
      if (hasResonance) {
        double frequency = random.nextDouble(2, 20);
        double damping = Math.pow(10, random.nextDouble(-4, -1));
        A.insertIntoThis(0, 0, new SimpleMatrix(2, n));
        A.setRow(0, 0, -damping, frequency);
        A.setRow(1, 0, -frequency, -damping);
      }
      var loop =
          new LinearLoop(
              A, createGaussianMatrix(random, n, m), createGaussianMatrix(random, m, n), List.of());
      if (loop.isStableAt(h)) {
        return loop;
      }
    }
  }

  private static SimpleMatrix createGaussianMatrix(Random random, int rowCount, int columnCount) {
    var matrix = new SimpleMatrix(rowCount, columnCount);
    for (int i = 0; i < rowCount * columnCount; i++) {
      matrix.set(i, random.nextGaussian());
    }
    return matrix;
  }

  private static boolean isStableForAll(LinearLoop loop, IntPredicate isStableAtInput) {
    return IntStream.range(0, loop.getInputCount()).allMatch(isStableAtInput);
  }

  /// The real form (X, −Y; Y, X) has the eigenvalues of X + jY and of X − jY: the lag and the lead.
  private static boolean isStableWithFactor(
      LinearLoop loop, double h, int inputIndex, double gain, double phase) {
    SimpleMatrix feedback = loop.B().getColumn(inputIndex).mult(loop.K().getRow(inputIndex));
    SimpleMatrix X = loop.computeClosedLoopMatrix().plus(1 - gain * Math.cos(phase), feedback);
    SimpleMatrix Y = feedback.scale(gain * Math.sin(phase));
    if (h > 0) {
      SimpleMatrix gamma = MatrixExponential.computeIntegral(loop.A(), h);
      X = SimpleMatrix.identity(loop.getStateCount()).plus(gamma.mult(X));
      Y = gamma.mult(Y);
    }
    SimpleMatrix M = X.concatColumns(Y.negative()).concatRows(Y.concatColumns(X));
    return h > 0 ? Matrices.computeSpectralRadius(M) < 1 : Matrices.computeSpectralAbscissa(M) < 0;
  }

  private static boolean isStableWithDelay(
      LinearLoop loop, double h, int inputIndex, double delay) {
    SimpleMatrix b = loop.B().getColumn(inputIndex);
    SimpleMatrix k = loop.K().getRow(inputIndex);
    SimpleMatrix brokenLoop = loop.computeClosedLoopMatrix().plus(b.mult(k));
    int n = loop.getStateCount();
    int sampleCount = h == 0 ? 0 : (int) (delay / h);
    int size = n + (h == 0 ? 2 * PADE_SECTION_COUNT : sampleCount + 1);
    var M = new SimpleMatrix(size, size);
    var signal = new SimpleMatrix(1, size);
    signal.insertIntoThis(0, 0, k.negative());
    SimpleMatrix identity = SimpleMatrix.identity(size);
    if (h == 0) {
      // (s² − 6a s + 12a²) / (s² + 6a s + 12a²) = 1 − 12a s / (s² + 6a s + 12a²)
      double a = PADE_SECTION_COUNT / delay;
      for (int i = n; i < size; i += 2) {
        M.set(i, i + 1, a);
        M.insertIntoThis(i + 1, 0, signal.scale(a));
        M.setRow(i + 1, i, -12 * a, -6 * a);
        signal = signal.plus(-12, identity.getRow(i + 1));
      }
      M.insertIntoThis(0, 0, brokenLoop.mult(identity.rows(0, n)).plus(b.mult(signal)));
      return Matrices.computeSpectralAbscissa(M) < 0;
    }
    // A shift register holds the previous inputs; its last entry acts for the fraction of a sample.
    for (int i = n; i < size; i++) {
      M.insertIntoThis(i, 0, signal);
      signal = identity.getRow(i);
    }
    SimpleMatrix gamma = MatrixExponential.computeIntegral(loop.A(), h);
    SimpleMatrix lateGamma =
        MatrixExponential.computeIntegral(loop.A(), (sampleCount + 1) * h - delay);
    M.insertIntoThis(
        0,
        0,
        SimpleMatrix.identity(n)
            .plus(gamma.mult(brokenLoop))
            .mult(identity.rows(0, n))
            .plus(lateGamma.mult(b).mult(M.getRow(size - 1)))
            .plus(gamma.minus(lateGamma).mult(b).mult(signal)));
    return Matrices.computeSpectralRadius(M) < 1;
  }
}
