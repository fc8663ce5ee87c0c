package org.ctrlbench.models.excitation;

import java.util.ArrayList;
import java.util.function.ToDoubleFunction;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.models.excitation.Multisine.Tone;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// Designs a [Multisine] from the frequency response of the nominal LQR loop.
///
/// The N frequencies are spaced logarithmically and assigned to the inputs in turn. With H the
/// closed loop's response in half-ranges, the tone at ω on input j has the amplitude
///
/// ```
/// min(stateFraction / (|Hⱼ(iω)| √N), marginFraction · marginⱼ / tonesPerInput, scaleFraction · scaleⱼ)
/// ```
///
/// where marginⱼ is the distance from the trim input to its nearer limit.
public final class MultisineDesigner {
  private static final double LOGGING_STATE_FRACTION = 0.25;
  private static final double LOGGING_MARGIN_FRACTION = 0.6;
  private static final double MIN_SAMPLES_PER_PERIOD = 16;

  /// The root-sum-square of all tones, as a fraction of the half-ranges and of the input margins.
  private static final double LEARNING_FRACTION = 0.6;

  /// The largest input amplitude, in units of [org.ctrlbench.models.problem.Scales#inputScales].
  private static final double MAX_INPUT_SCALES = 2;

  /// An episode for identification is scaled down from a multisine that reaches the whole ranges
  /// and this many input scales.
  private static final double IDENTIFICATION_INPUT_SCALES = 4;

  private static final double IDENTIFICATION_SAMPLES_PER_PERIOD = 8;

  /// The fractions of the amplitude formula, and the norm that defines |H|.
  private record AmplitudeBounds(
      double stateFraction,
      double marginFraction,
      double scaleFraction,
      ToDoubleFunction<double[]> responseNorm) {}

  private final Problem problem;
  private final SimpleMatrix closedLoop;
  private final SimpleMatrix B;
  private final int inputCount;

  private MultisineDesigner(Problem problem, Lqr lqr) {
    Linearization linearization = problem.model().linearize();
    this.problem = problem;
    this.closedLoop = Lqr.computeClosedLoopMatrix(linearization, lqr.K());
    this.B = Matrices.fromRows(linearization.B());
    this.inputCount = problem.coordinates().getInputCount();
  }

  /// Designs the excitation of a generated log. It moves the plant states over about a quarter of
  /// their ranges, and its peak stays within 60 % of each input margin.
  ///
  /// @param amplitudeFactor multiplies all amplitudes
  public static Multisine designForLogging(
      Problem problem, double sampleRateHz, double amplitudeFactor) {
    var designer = new MultisineDesigner(problem, problem.selectStabilizingLqr());
    int tonesPerInput = Math.max(5, problem.coordinates().size() / 2 + 2);
    double maxFrequency =
        Math.min(
            1.5 * designer.computeBandwidth(), 2 * Math.PI * sampleRateHz / MIN_SAMPLES_PER_PERIOD);
    double minFrequency = Math.min(0.5 * problem.scales().minDecayRate(), maxFrequency / 10);
    var bounds =
        new AmplitudeBounds(
            LOGGING_STATE_FRACTION,
            LOGGING_MARGIN_FRACTION,
            MAX_INPUT_SCALES,
            problem.scales().region()::computeNormalizedAmplitude);
    return designer.designTones(
        tonesPerInput, new Range(minFrequency, maxFrequency), bounds, amplitudeFactor);
  }

  /// Designs the excitation for learning from one episode of `durationSeconds`. It must cover the
  /// ranges, so it bounds the root-sum-square of the amplitudes, and rare peaks may saturate.
  public static Multisine designForLearning(Problem problem, double durationSeconds) {
    var designer = new MultisineDesigner(problem, problem.centralizedLqr());
    int tonesPerInput =
        4 + Math.ceilDiv(problem.coordinates().feedbackStateCount(), designer.inputCount);
    double minFrequency = Math.max(0.5 * problem.scales().minDecayRate(), 20 / durationSeconds);
    double maxFrequency = Math.max(2 * designer.computeBandwidth(), 8 * minFrequency);
    double toneFraction = LEARNING_FRACTION / Math.sqrt(tonesPerInput * designer.inputCount);
    var bounds =
        new AmplitudeBounds(
            LEARNING_FRACTION,
            toneFraction * tonesPerInput,
            toneFraction * MAX_INPUT_SCALES,
            designer::computeFeedbackStateNorm);
    return designer.designTones(tonesPerInput, new Range(minFrequency, maxFrequency), bounds, 1);
  }

  /// Designs the largest excitation of an episode for identification, in which each command is held
  /// for `periodSeconds`. The caller scales it down until the plant stays within its ranges.
  static Multisine designForIdentification(
      Problem problem, double durationSeconds, double periodSeconds) {
    var designer = new MultisineDesigner(problem, problem.selectStabilizingLqr());
    int tonesPerInput =
        5 + Math.ceilDiv(problem.coordinates().feedbackStateCount(), designer.inputCount);
    double minFrequency =
        Math.max(0.5 * problem.scales().minDecayRate(), 2 * Math.PI / durationSeconds);
    double maxFrequency =
        Math.min(
            Math.max(2 * designer.computeBandwidth(), 8 * minFrequency),
            2 * Math.PI / (IDENTIFICATION_SAMPLES_PER_PERIOD * periodSeconds));
    double toneFraction = 1 / Math.sqrt(tonesPerInput);
    var bounds =
        new AmplitudeBounds(
            1,
            LEARNING_FRACTION * toneFraction * tonesPerInput,
            IDENTIFICATION_INPUT_SCALES * toneFraction,
            problem.scales().region()::computeNormalizedAmplitude);
    var band = new Range(Math.min(minFrequency, maxFrequency / 8), maxFrequency);
    return designer.designTones(tonesPerInput, band, bounds, 1);
  }

  /// Returns the closed loop's spectral radius in rad/s, without the fast modes of a stiff plant.
  private double computeBandwidth() {
    double radius = Matrices.computeSpectralRadius(closedLoop);
    return problem.scales().isStiff()
        ? Math.min(radius, problem.scales().maxEigenvalueModulus())
        : radius;
  }

  private Multisine designTones(
      int tonesPerInput, Range band, AmplitudeBounds bounds, double amplitudeFactor) {
    int toneCount = tonesPerInput * inputCount;
    var tones = new ArrayList<Tone>();
    for (int k = 0; k < toneCount; k++) {
      int inputIndex = k % inputCount;
      double frequency = band.low() * Math.pow(band.high() / band.low(), k / (toneCount - 1.0));
      double[] response =
          Matrices.computeAmplitudeResponse(closedLoop, B.getColumn(inputIndex), frequency);
      double stateBound =
          bounds.stateFraction()
              / (bounds.responseNorm().applyAsDouble(response) * Math.sqrt(toneCount));
      Range limit = problem.frame().getDesignInputLimit(inputIndex);
      double marginBound =
          bounds.marginFraction() * Math.min(limit.high(), -limit.low()) / tonesPerInput;
      double scaleBound = bounds.scaleFraction() * problem.scales().inputScales()[inputIndex];
      double amplitude = Math.min(Math.min(stateBound, marginBound), scaleBound);
      tones.add(new Tone(inputIndex, frequency, amplitudeFactor * amplitude));
    }
    return new Multisine(inputCount, tones);
  }

  /// Returns the largest amplitude of a feedback state, integrators included, in half-ranges.
  private double computeFeedbackStateNorm(double[] amplitudes) {
    double[] halfRanges = problem.scales().region().getHalfRanges();
    double norm = 0;
    for (int i = 0; i < closedLoop.getNumRows(); i++) {
      norm = Math.max(norm, amplitudes[i] / halfRanges[i]);
    }
    return norm;
  }
}
