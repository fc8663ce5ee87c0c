package org.ctrlbench.models.score;

import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.models.estimation.OutputFeedback;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scenarios;
import org.ctrlbench.numerics.Internal;

/// The stationary standard deviation that a scenario's noise causes in a linearized loop, in
/// half-ranges, and the part of it that the stability check allows for.
@Internal
public final class NoiseFloor {
  /// A loop's floor counts as at most this multiple of the reference floor. Otherwise a nearly
  /// unstable loop, whose floor is unbounded, would raise its own tolerance.
  static final double MAX_REFERENCE_RATIO = 2;

  /// A sensor's noise dithers its quantizer if its standard deviation is at least this fraction of
  /// the resolution. The quantization error is then white noise.
  private static final double MIN_DITHER_RATIO = 0.5;

  /// The floors of one loop, for each entry of y.
  ///
  /// @param allowed what the stability check allows for
  /// @param predicted what the linearization predicts; infinite if it predicts nothing
  record LoopFloors(double[] allowed, double[] predicted) {}

  private NoiseFloor() {}

  /// Returns the largest floor among the feedback states of a well-damped loop that does not depend
  /// on the controller: nominal LQR on the nominal model, either ideal or designed for what is
  /// known of `scenario`, whichever has the higher floor.
  public static double computeReferenceFloor(Problem problem, Scenario scenario) {
    if (!scenario.hasNoise()) {
      return 0;
    }
    double sampleTime = scenario.getSampleTime();
    // At a sample time that is too long for the continuous-time gain, noise of the same intensity
    // σ² h acts at a shorter one.
    double shortSampleTime = Math.min(sampleTime, Scenarios.getDefaultSampleTime(problem.scales()));
    var lqr = new Policy(problem.frame(), new LinearLaw(problem.selectStabilizingLqr().K()));
    double idealFloor =
        computeMaxFloor(problem, lqr, Scenario.NOMINAL.withSampleTime(shortSampleTime), scenario)
            * Math.sqrt(sampleTime / shortSampleTime);
    Scenario known = scenario.getDesignScenario();
    return Math.max(
        idealFloor,
        computeMaxFloor(problem, OutputFeedback.design(problem, lqr, known), known, scenario));
  }

  /// Returns the floor of `loop` in each entry of y, or `bound` where that is smaller.
  ///
  /// @param loop the result is `bound` if this is empty or unstable
  /// @param noise the scenario of the loop, or another with the same sample time
  static double[] computeBoundedFloors(
      Problem problem, Optional<SampledStabilityAnalyzer> loop, Scenario noise, double bound) {
    double sampleTime = noise.getSampleTime();
    double[] floors = new double[problem.coordinates().size()];
    Arrays.fill(floors, bound);
    loop.filter(linear -> linear.isStableAt(sampleTime))
        .map(linear -> computeFloors(problem, linear, sampleTime, noise))
        .ifPresent(own -> Arrays.setAll(floors, i -> own[i] < bound ? own[i] : bound));
    return floors;
  }

  /// Returns `scenario` without its noise, and without quantization if that noise dithers all of
  /// it.
  static Scenario removeNoise(Problem problem, Scenario scenario) {
    boolean isDithered =
        IntStream.range(0, problem.frame().getTrim().getStateCount())
            .allMatch(i -> isDithered(scenario, i));
    return isDithered
        ? scenario.withoutNoise().without(ScenarioSpec.QUANTIZATION)
        : scenario.withoutNoise();
  }

  private static boolean isDithered(Scenario scenario, int stateIndex) {
    return scenario.getMeasurementNoise(stateIndex)
        >= MIN_DITHER_RATIO * scenario.getQuantization(stateIndex);
  }

  /// Returns 0 if the loop is unstable or has no linearization.
  private static double computeMaxFloor(
      Problem problem, Policy policy, Scenario loopScenario, Scenario noise) {
    double sampleTime = loopScenario.getSampleTime();
    return SampledStabilityAnalyzer.linearizeLoop(problem, problem.model(), policy, loopScenario)
        .filter(loop -> loop.isStableAt(sampleTime))
        .map(loop -> computeFloors(problem, loop, sampleTime, noise))
        .map(floors ->
            Arrays.stream(problem.coordinates().getFeedbackPlantStateIndices())
                .mapToDouble(i -> floors[i])
                .reduce(0, Math::max))
        .orElse(0.0);
  }

  private static double[] computeFloors(
      Problem problem, SampledStabilityAnalyzer loop, double sampleTime, Scenario noise) {
    double[] measurementNoise = new double[problem.frame().getTrim().getStateCount()];
    // The error of a dithered quantizer with the resolution q has the variance q² / 12.
    Arrays.setAll(
        measurementNoise,
        i ->
            Math.hypot(
                noise.getMeasurementNoise(i),
                isDithered(noise, i) ? noise.getQuantization(i) / Math.sqrt(12) : 0));
    double[] inputNoise = new double[problem.coordinates().getInputCount()];
    Arrays.setAll(inputNoise, noise::getInputNoise);
    double[] deviations = loop.computeNoiseDeviations(sampleTime, measurementNoise, inputNoise);
    double[] floors = problem.scales().region().getHalfRanges();
    Arrays.setAll(floors, i -> deviations[i] / floors[i]);
    return floors;
  }
}
