package org.ctrlbench.ipa;

import java.util.List;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.ipa.IpaSettings.ModelSource;
import org.ctrlbench.ipa.IpaSettings.PolicyForm;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scales;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.ode.MatrixExponential;
import org.ejml.simple.SimpleMatrix;

/// Derives IPA's settings from a task.
final class IpaDefaults {
  /// The smallest stage identifies the linearization, and the larger ones excite the nonlinearity.
  private static final double[] STAGE_AMPLITUDES = {0.03, 0.3, 1};

  // Bounds on the held probe: its peak step response as a fraction of the range, and its amplitude
  // as a fraction of the margin to the input limit and as a multiple of the input scale.
  private static final double MAX_RANGE_FRACTION = 0.8;
  private static final double MAX_INPUT_MARGIN_FRACTION = 0.4;
  private static final double MAX_INPUT_SCALE_RATIO = 30;

  /// The margin to the nearer limit counts as at least this fraction of that to the farther one.
  private static final double MIN_MARGIN_RATIO = 0.05;

  private IpaDefaults() {}

  /// Returns the published algorithm. A task's `paper.ipa` table overrides the episode's settings.
  static IpaSettings createPaperSettings(Problem problem) {
    return new IpaSettings(
        ModelSource.PUBLISHED,
        /* iterationCount= */ 5,
        /* stageAmplitudes= */ new double[] {1},
        /* intervalCounts= */ new int[] {15},
        /* intervalSeconds= */ new double[] {1 / problem.scales().minDecayRate()},
        /* intervalGrowth= */ 1,
        /* heldProbe= */ new double[problem.coordinates().getInputCount()],
        /* probe= */ List.of(),
        /* reference= */ List.of(),
        /* initialGain= */ problem.lqr().K(),
        /* initialCriticSpread= */ new double[0],
        /* initialState= */ new double[problem.coordinates().feedbackStateCount()],
        /* calibrate= */ false,
        /* regularize= */ false,
        PolicyForm.GREEDY,
        /* tolerance= */ 1e-9);
  }

  static IpaSettings createDefaultSettings(Problem problem) {
    Coordinates coordinates = problem.coordinates();
    Scales scales = problem.scales();
    int maxLoopStateCount =
        coordinates.loops().stream().mapToInt(loop -> loop.stateIndices().length).max().orElse(1);
    // The unknowns of the largest critic, or of one row of the affine model correction.
    int unknownCount =
        Math.max(
            SymmetricVectorization.computeLength(maxLoopStateCount),
            coordinates.size() + coordinates.getInputCount() + 1);
    double[][] K = problem.selectStabilizingLqr().K();
    // The durations span half the fastest time constant to the slowest, to resolve every mode.
    return new IpaSettings(
        ModelSource.ESTIMATED,
        /* iterationCount= */ 15,
        STAGE_AMPLITUDES.clone(),
        /* intervalCounts= */ new int[] {2 * unknownCount + 8},
        /* intervalSeconds= */ new double[] {0.5 / scales.maxEigenvalueModulus()},
        /* intervalGrowth= */ 2 * scales.maxEigenvalueModulus() / scales.minDecayRate(),
        computeProbeAmplitudes(problem, K),
        /* probe= */ List.of(),
        /* reference= */ List.of(),
        /* initialGain= */ K,
        /* initialCriticSpread= */ new double[0],
        computeInitialState(problem),
        /* calibrate= */ true,
        /* regularize= */ true,
        PolicyForm.BEST,
        /* tolerance= */ 1e-10);
  }

  /// Returns a small offset from the trim in every state, which excites the uncontrollable modes.
  private static double[] computeInitialState(Problem problem) {
    double[] state = new double[problem.coordinates().feedbackStateCount()];
    for (int i = 0; i < state.length; i++) {
      Range range = problem.scales().region().getRange(i);
      double fraction = STAGE_AMPLITUDES[0] * (1 - 0.5 * i / state.length);
      boolean isPositive = range.low() == 0 || (i % 2 == 0 && range.high() != 0);
      double bound = isPositive ? range.high() : range.low();
      state[i] = problem.coordinates().isIntegrator(i) ? 0 : fraction * bound;
    }
    return state;
  }

  /// Returns the input offsets whose combined step response nearly reaches the range's boundary.
  private static double[] computeProbeAmplitudes(Problem problem, double[][] K) {
    double[] peaks = computeStepResponsePeaks(problem, K);
    double[] inputScales = problem.scales().inputScales();
    double[] amplitudes = new double[peaks.length];
    for (int j = 0; j < amplitudes.length; j++) {
      Range limit = problem.frame().getDesignInputLimit(j);
      double rangeBound = MAX_RANGE_FRACTION / (peaks[j] * Math.sqrt(peaks.length));
      // At a limit only the offsets of one sign act, which still excites the input.
      double farMargin = Math.min(Math.max(limit.high(), -limit.low()), inputScales[j]);
      double margin = Math.max(Math.min(limit.high(), -limit.low()), MIN_MARGIN_RATIO * farMargin);
      double limitBound = MAX_INPUT_MARGIN_FRACTION * margin;
      double scaleBound = (peaks[j] > 0 ? MAX_INPUT_SCALE_RATIO : 1) * inputScales[j];
      amplitudes[j] = Math.min(Math.min(rangeBound, limitBound), scaleBound);
    }
    return amplitudes;
  }

  /// Returns the peak, in half-ranges, of the nominal closed loop's response Γ(t) B to a unit step
  /// in each input. It is sampled at doubling times, up to eight of the slowest time constants.
  private static double[] computeStepResponsePeaks(Problem problem, double[][] K) {
    Scales scales = problem.scales();
    Linearization linearization = problem.model().linearize();
    SimpleMatrix A = Lqr.computeClosedLoopMatrix(linearization, K);
    SimpleMatrix B = Matrices.fromRows(linearization.B());
    double h = 1e-3 / scales.maxEigenvalueModulus();
    SimpleMatrix gamma = MatrixExponential.computeIntegral(A, h);
    double[] peaks = new double[B.getNumCols()];
    for (double time = h; time < 8 / scales.minDecayRate(); time *= 2) {
      gamma = MatrixExponential.doubleInterval(A, gamma);
      double[][] responses = gamma.mult(B).transpose().toArray2();
      for (int j = 0; j < peaks.length; j++) {
        peaks[j] = Math.max(peaks[j], scales.region().computeNormalizedAmplitude(responses[j]));
      }
    }
    return peaks;
  }
}
