package org.ctrlbench.models.score;

import java.util.Optional;
import java.util.stream.DoubleStream;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.models.problem.Scales;
import org.ctrlbench.models.score.SampledStabilityAnalyzer.HiddenMode;

/// How long the episodes of one evaluation are simulated, and what they are charged.
///
/// @param isStable whether the loop, linearized at the trim, is asymptotically stable
/// @param timeConstant that of the linearized loop's slowest mode, in seconds
/// @param minSettlingTime the seconds before which an episode is never classified as unsettled,
///   unless it has diverged or come to rest
/// @param minRestTime the seconds before which a state that does not move is not yet at rest,
///   because the controller may still act
/// @param unstableHiddenState a hidden state with an unstable pole, which no episode settles
/// @param noiseDistance the noise of the controller's output, as a state error in half-ranges
/// @param horizon the duration for which a persistent cost rate is charged, in seconds
/// @param minVerdictTime the seconds before which the scenario may still change the trajectory
/// @param isQuantized whether a sensor has a finite resolution
record EpisodePlan(
    Purpose purpose,
    boolean isStable,
    double timeConstant,
    double minSettlingTime,
    double minRestTime,
    Optional<String> unstableHiddenState,
    double noiseDistance,
    double horizon,
    double minVerdictTime,
    boolean isQuantized) {

  /// The relative tolerance rises with a controller's noise up to this value.
  private static final double MAX_TOLERANCE = 1e-3;

  /// The time constant counts as at most this multiple of nominal LQR's in `minSettlingTime`, and
  /// in an unstable loop.
  private static final double MAX_TIME_CONSTANT_RATIO = 10;

  /// Under a hold, a window of the [SettlingMonitor] spans two samples after this many.
  private static final double MIN_SAMPLE_COUNT = 10;

  /// A disturbance that starts or ends after this many horizons is not waited for.
  private static final double MAX_EVENT_HORIZON_COUNT = 10;

  /// The last two windows of the [SettlingMonitor] start after the time divided by this.
  private static final double TWO_WINDOW_FACTOR = 1.6;

  /// What an evaluation has to determine.
  enum Purpose {
    /// The cost, the constraints, and whether the state stays settled.
    SCORE(1e-7),
    /// The same under noise, whose standard error is far above the solver's error.
    NOISY_SCORE(1e-5),
    /// The same with the cost to about three digits, and with bounds on the time and the steps.
    SWEEP(1e-4),
    /// The cost and the constraints. An episode has settled if it ends within the settling
    /// distance.
    ESTIMATE(1e-5),
    /// Only whether the state stays settled.
    SETTLING(1e-5);

    private final double tolerance;

    Purpose(double tolerance) {
      this.tolerance = tolerance;
    }
  }

  /// Plans for `loop` under `scenario`. A stable loop gets at least four horizons, three nominal
  /// transients and 20 time constants.
  ///
  /// @param loop empty to assume the time scale of nominal LQR, as for a law with internal state
  static EpisodePlan of(
      Purpose purpose, Scales scales, Optional<SampledStabilityAnalyzer> loop, Scenario scenario) {
    double sampleTime = scenario.getSampleTime();
    double decayRate =
        loop.map(linear -> -linear.computeSampledAbscissa(sampleTime))
            .orElse(scales.minDecayRate());
    Optional<String> hiddenState =
        loop.flatMap(linear -> linear.findGrowingHiddenMode(sampleTime)).map(HiddenMode::stateName);
    double noiseDistance = loop.map(SampledStabilityAnalyzer::getNoiseDistance).orElse(0.0);
    double minRate = scales.minDecayRate() / MAX_TIME_CONSTANT_RATIO;
    boolean isStable = decayRate > 0;
    double timeConstant = 1 / (isStable || -decayRate > minRate ? Math.abs(decayRate) : minRate);
    double minSettlingTime =
        Math.max(
            4 * MIN_SAMPLE_COUNT * sampleTime,
            isStable
                ? computeStableSettlingTime(scales, Math.max(decayRate, minRate))
                : scales.horizon());
    double minRestTime = loop.isPresent() ? MIN_SAMPLE_COUNT * sampleTime : minSettlingTime;
    // The loop has responded to the last event after one round trip, and to a sine after a period.
    double responseTime =
        findLastEventTime(scales, scenario)
            + 2 * (scenario.getInputDelay() + scenario.getMeasurementDelay())
            + Math.min(findMaxPeriod(scenario), MAX_EVENT_HORIZON_COUNT * scales.horizon());
    return new EpisodePlan(
        purpose,
        isStable,
        timeConstant,
        minSettlingTime + 4 * responseTime,
        minRestTime + 2 * responseTime,
        hiddenState,
        noiseDistance,
        computeHorizon(scales, scenario),
        TWO_WINDOW_FACTOR * responseTime,
        scenario.hasQuantization());
  }

  /// Returns the task's stated horizon. A derived one starts anew when a disturbance starts or
  /// ends.
  static double computeHorizon(Scales scales, Scenario scenario) {
    return scales.horizon() + (scales.isHorizonStated() ? 0 : findLastEventTime(scales, scenario));
  }

  /// Returns whether a disturbance is still active after the last event that is waited for.
  static boolean hasPersistentDisturbance(Scales scales, Scenario scenario) {
    double time = findLastEventTime(scales, scenario);
    return scenario.getDisturbances().stream().anyMatch(disturbance -> disturbance.isActive(time));
  }

  private static double findLastEventTime(Scales scales, Scenario scenario) {
    return scenario.getDisturbances().stream()
        .flatMapToDouble(disturbance -> DoubleStream.of(disturbance.start(), disturbance.end()))
        .filter(time -> time <= MAX_EVENT_HORIZON_COUNT * scales.horizon())
        .reduce(0, Math::max);
  }

  private static double findMaxPeriod(Scenario scenario) {
    return scenario.getDisturbances().stream()
        .mapToDouble(d -> Math.min(d.period(), d.end() - d.start()))
        .reduce(0, Math::max);
  }

  private static double computeStableSettlingTime(Scales scales, double decayRate) {
    return Math.max(
        Math.max(4 * scales.horizon(), 3 * scales.transientSeconds()),
        20 / Math.min(decayRate, scales.minDecayRate()));
  }

  /// Returns this plan for `newPurpose`.
  EpisodePlan withPurpose(Purpose newPurpose) {
    return new EpisodePlan(
        newPurpose,
        isStable,
        timeConstant,
        minSettlingTime,
        minRestTime,
        unstableHiddenState,
        noiseDistance,
        horizon,
        minVerdictTime,
        isQuantized);
  }

  /// Returns the solver's relative tolerance, which need not resolve the controller's noise.
  double getTolerance() {
    return Math.max(purpose.tolerance, Math.min(noiseDistance, MAX_TOLERANCE));
  }
}
