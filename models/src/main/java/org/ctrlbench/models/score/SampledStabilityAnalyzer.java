package org.ctrlbench.models.score;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.models.linear.LinearLoop;
import org.ctrlbench.models.linear.NoiseResponse;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// The poles, the margins and the longest stable sample time of a loop, all from one linearization
/// of its policy at the plant's trim. A `sampleTime` of 0 stands for continuous time. Threads may
/// share an instance.
///
/// The feedback loop has the states ξ, those of the scenario and of the controller, and the hidden
/// states that act on them if it is asymptotically stable with them. The poles are those of the
/// exact Jacobian. A steep friction term adds damping there that vanishes at a small amplitude, so
/// the margins use the design linearization instead.
@Internal
public final class SampledStabilityAnalyzer {
  /// A hidden mode is neutral if its growth rate is within this fraction of ξ's slowest decay rate.
  private static final double NEUTRAL_RELATIVE_RATE = 1e-5;

  /// The round-off error of a pole, relative to the spectral radius.
  private static final double POLE_ROUND_OFF = 1e-13;

  private final List<String> stateNames;
  private final LoopLinearization linearization;
  private final boolean usesSecantSlopes;

  /// The exact linearization, with every state.
  private final LinearLoop fullLoop;

  /// The task's hidden states, and the further states of the plant that do not act on the loop.
  private final int[] hiddenIndices;

  /// The states of `feedbackLoop`.
  private final int[] loopIndices;

  /// The indices of ξ and of the hidden states that act on it, directly or through others.
  private final int[] coupledIndices;

  /// In 1/s.
  private final double neutralRate;

  private final LinearLoop feedbackLoop;

  /// The design linearization of the feedback loop, if it differs from the exact one.
  private final Optional<LinearLoop> designLoop;

  /// A growing mode of a loop whose feedback states are stable by themselves.
  ///
  /// @param stateName the hidden state whose removal slows the growth most
  /// @param growthRate the real part of the pole, in 1/s
  public record HiddenMode(String stateName, double growthRate) {}

  private SampledStabilityAnalyzer(
      DesignModel plant, LoopLinearization linearization, boolean usesSecantSlopes) {
    this.usesSecantSlopes = usesSecantSlopes;
    this.linearization = linearization;
    this.stateNames = plant.getFrame().getCoordinates().stateNames();
    this.fullLoop = linearization.exactLoop();
    this.coupledIndices = findCoupledIndices(fullLoop, linearization.feedbackIndices());
    this.hiddenIndices =
        IntStream.concat(
                linearization.hiddenIndices().stream().mapToInt(Integer::intValue),
                linearization.furtherIndices().stream()
                    .mapToInt(Integer::intValue)
                    .filter(index -> !contains(coupledIndices, index)))
            .toArray();
    int[] indices =
        Arrays.stream(coupledIndices).filter(i -> !contains(hiddenIndices, i)).toArray();
    double lawPeriod = linearization.lawPeriod();
    this.neutralRate =
        hiddenIndices.length > 0
            ? computeNeutralRate(fullLoop.selectStates(indices), lawPeriod)
            : 0;
    if (coupledIndices.length > indices.length
        && fullLoop.selectStates(coupledIndices).computeAbscissa(lawPeriod) < -neutralRate) {
      indices = coupledIndices;
    }
    this.loopIndices = indices;
    this.feedbackLoop = fullLoop.selectStates(indices);
    LinearLoop loop = linearization.designLoop().selectStates(indices);
    boolean isExact =
        loop.A().isIdentical(feedbackLoop.A(), 0)
            && loop.B().isIdentical(feedbackLoop.B(), 0)
            && loop.K().isIdentical(feedbackLoop.K(), 0);
    this.designLoop = isExact ? Optional.empty() : Optional.of(loop);
  }

  /// Linearizes the loop of `policy` and `plant`, whose frame is at its own trim.
  public static SampledStabilityAnalyzer of(Problem problem, DesignModel plant, Policy policy) {
    return linearizeLoop(problem, plant, policy, Scenario.NOMINAL).orElseThrow();
  }

  /// Linearizes the same loop with the delays, the lag and the input gain of `scenario`. The result
  /// is empty for a law whose internal state cannot be linearized.
  public static Optional<SampledStabilityAnalyzer> linearizeLoop(
      Problem problem, DesignModel plant, Policy policy, Scenario scenario) {
    return LoopLinearization.of(problem, plant, policy, scenario)
        .map(linearization -> analyzeLinearization(plant, linearization, scenario.getSampleTime()));
  }

  /// The slope of steep friction can lock a joint, or differ from an estimator's model of it. A
  /// pole that this causes holds only at a tiny amplitude, so the secant slopes and the episodes
  /// decide.
  private static SampledStabilityAnalyzer analyzeLinearization(
      DesignModel plant, LoopLinearization linearization, double sampleTime) {
    var exact = new SampledStabilityAnalyzer(plant, linearization, false);
    double h = exact.hasFixedSampleTime() ? linearization.lawPeriod() : sampleTime;
    return exact.designLoop.filter(loop -> loop.isStableAt(h)).isPresent() && !exact.isStableAt(h)
        ? new SampledStabilityAnalyzer(plant, linearization.withSecantSlopes(), true)
        : exact;
  }

  /// Returns whether the poles are those of the secant slopes, because the exact ones are unstable.
  boolean usesSecantSlopes() {
    return usesSecantSlopes;
  }

  /// Returns whether the controller is defined for only one sample time, which every `sampleTime`
  /// argument must then be.
  public boolean hasFixedSampleTime() {
    return linearization.lawPeriod() > 0;
  }

  /// Returns the sum of the input delay and the measurement delay, in seconds.
  double getDelaySeconds() {
    return fullLoop.delaySeconds();
  }

  /// Returns the delay margin that the loop has without its delay, or empty if it is unstable then.
  OptionalDouble findUndelayedMargin(double sampleTime) {
    LinearLoop loop = feedbackLoop.withDelay(0);
    Double margin =
        loop.isStableAt(sampleTime)
            ? MarginCalculator.computeMargins(loop, sampleTime).delaySeconds()
            : null;
    return margin == null ? OptionalDouble.empty() : OptionalDouble.of(margin);
  }

  /// Returns the stationary standard deviation of each entry of y in the stable loop, or 0 for an
  /// entry outside the feedback loop.
  ///
  /// @param measurementNoise the standard deviation per sample of each physical state's measurement
  /// @param inputNoise the same for each physical input
  double[] computeNoiseDeviations(
      double sampleTime, double[] measurementNoise, double[] inputNoise) {
    double[] loopDeviations =
        NoiseResponse.computeDeviations(
            designLoop.filter(loop -> loop.isStableAt(sampleTime)).orElse(feedbackLoop),
            sampleTime,
            scaleColumns(linearization.measurementMap(), measurementNoise),
            scaleColumns(linearization.inputMap(), inputNoise));
    double[] deviations = new double[stateNames.size()];
    for (int k = 0; k < loopIndices.length && loopIndices[k] < deviations.length; k++) {
      deviations[loopIndices[k]] = loopDeviations[k];
    }
    return deviations;
  }

  /// Returns the feedback loop's rows of `map`, with column j multiplied by `factors[j]`.
  private SimpleMatrix scaleColumns(SimpleMatrix map, double[] factors) {
    return Matrices.extractBlock(map, loopIndices, IntStream.range(0, factors.length).toArray())
        .mult(SimpleMatrix.diag(factors));
  }

  /// Formats a result of [#findMaxStableSampleTime].
  public static String formatSampleTimeLimit(double seconds) {
    if (seconds == 0) {
      return "none: the linearized loop is unstable even without sampling";
    }
    return Double.isInfinite(seconds)
        ? "no limit was found"
        : NumberFormats.formatNumber(seconds) + " s";
  }

  /// Returns the seconds up to which every sample time is stable: 0 if the continuous-time loop is
  /// unstable or has a growing hidden mode, infinity if the search finds no limit, and NaN if the
  /// loop [#hasFixedSampleTime].
  public double findMaxStableSampleTime() {
    if (hasFixedSampleTime()) {
      return Double.NaN;
    }
    if (findGrowingHiddenMode(0).isPresent()) {
      return 0;
    }
    double limit = feedbackLoop.findMaxStableSampleTime();
    return designLoop
        .filter(loop -> loop.isStableAt(0))
        .map(loop -> Math.min(limit, loop.findMaxStableSampleTime()))
        .orElse(limit);
  }

  /// Returns the deviation of the state, in half-ranges, that changes the input by as much as the
  /// noise or rounding of an [InexactLaw] does. It is 0 for other laws. A solver cannot resolve the
  /// loop more finely.
  public double getNoiseDistance() {
    return linearization.noiseDistance();
  }

  /// Returns whether the feedback loop is stable with `sampleTime` seconds between samples.
  public boolean isStableAt(double sampleTime) {
    return feedbackLoop.isStableAt(sampleTime);
  }

  /// Returns the largest real part of a continuous-time pole of the feedback loop, in 1/s. If the
  /// loop [#hasFixedSampleTime], it is the [#computeSampledAbscissa] at that sample time.
  public double computeContinuousAbscissa() {
    return feedbackLoop.computeAbscissa(linearization.lawPeriod());
  }

  /// Returns ln(ρ) / `sampleTime` in 1/s, where ρ is the sampled feedback loop's spectral radius.
  public double computeSampledAbscissa(double sampleTime) {
    return feedbackLoop.computeAbscissa(sampleTime);
  }

  /// Returns the margins, or empty if the loop is unstable or a hidden mode grows. A loop that only
  /// the slope of a steep term stabilizes has margins of zero width.
  public Optional<StabilityMargins> computeMargins(double sampleTime) {
    if (!isStableAt(sampleTime) || findGrowingHiddenMode(sampleTime).isPresent()) {
      return Optional.empty();
    }
    return Optional.of(
        designLoop.isEmpty() || designLoop.get().isStableAt(sampleTime)
            ? MarginCalculator.computeMargins(designLoop.orElse(feedbackLoop), sampleTime)
            : StabilityMargins.of(1, 1, 0, 0));
  }

  /// Returns the fastest growing hidden mode. The result is empty if every hidden mode is stable or
  /// neutral, or if the feedback loop itself is unstable.
  public Optional<HiddenMode> findGrowingHiddenMode(double sampleTime) {
    if (hiddenIndices.length == 0 || !isStableAt(sampleTime)) {
      return Optional.empty();
    }
    // The loop is block triangular. Separate blocks keep the round-off error of a neutral pole
    // small, and the hold does not affect the uncoupled block.
    int[] uncoupledIndices =
        Arrays.stream(hiddenIndices).filter(index -> !contains(coupledIndices, index)).toArray();
    return findGrowingMode(coupledIndices, sampleTime)
        .or(() -> findGrowingMode(uncoupledIndices, 0));
  }

  private Optional<HiddenMode> findGrowingMode(int[] indices, double sampleTime) {
    List<Integer> candidateIndices =
        Arrays.stream(indices).filter(index -> contains(hiddenIndices, index)).boxed().toList();
    if (candidateIndices.isEmpty()) {
      return Optional.empty();
    }
    double growthRate = fullLoop.selectStates(indices).computeAbscissa(sampleTime);
    if (!(growthRate > neutralRate)) {
      return Optional.empty();
    }
    // Ties go to the state with the largest diagonal entry.
    Comparator<Integer> order =
        Comparator.<Integer>comparingDouble(
                index -> computeAbscissaWithout(indices, index, sampleTime))
            .thenComparingDouble(index -> -fullLoop.A().get(index, index));
    int stateIndex = candidateIndices.stream().min(order).orElseThrow();
    // A hidden design state is named "(h)" after the physical state h.
    String stateName = stateNames.get(stateIndex).replaceAll("[()]", "");
    return Optional.of(new HiddenMode(stateName, growthRate));
  }

  private double computeAbscissaWithout(int[] indices, int removedIndex, double sampleTime) {
    int[] remainingIndices = Arrays.stream(indices).filter(i -> i != removedIndex).toArray();
    return fullLoop.selectStates(remainingIndices).computeAbscissa(sampleTime);
  }

  private static boolean contains(int[] ascendingIndices, int index) {
    return Arrays.binarySearch(ascendingIndices, index) >= 0;
  }

  private static double computeNeutralRate(LinearLoop loop, double sampleTime) {
    return Math.max(
        NEUTRAL_RELATIVE_RATE * Math.abs(loop.computeAbscissa(sampleTime)),
        POLE_ROUND_OFF * Matrices.computeSpectralRadius(loop.computeClosedLoopMatrix()));
  }

  /// Returns `feedbackIndices` and the states that act on them, in ascending order.
  private static int[] findCoupledIndices(LinearLoop loop, List<Integer> feedbackIndices) {
    SimpleMatrix closedLoop = loop.computeClosedLoopMatrix();
    var coupledIndices = new TreeSet<>(feedbackIndices);
    var queue = new ArrayDeque<>(feedbackIndices);
    while (!queue.isEmpty()) {
      int row = queue.remove();
      for (int index = 0; index < loop.getStateCount(); index++) {
        if (closedLoop.get(row, index) != 0 && coupledIndices.add(index)) {
          queue.add(index);
        }
      }
    }
    return coupledIndices.stream().mapToInt(Integer::intValue).toArray();
  }
}
