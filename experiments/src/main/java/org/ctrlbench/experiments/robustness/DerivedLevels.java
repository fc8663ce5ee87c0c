package org.ctrlbench.experiments.robustness;

import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.PlantParameter;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.score.NoiseFloor;
import org.ctrlbench.models.score.SampledStabilityAnalyzer;
import org.ctrlbench.models.score.StabilityMargins;
import org.ctrlbench.models.score.TerminationCriteria;

/// The default levels of the sweeps. They follow from the task's ranges and from nominal LQR on the
/// ideal, nominal plant, so they are the same for every controller. A range ends at about twice the
/// level that LQR tolerates.
record DerivedLevels(Trainer trainer, int levelCount) {
  /// A parameter without a range varies by this fraction of its value.
  private static final double PARAMETER_FRACTION = 0.5;

  private static final double MAX_GAIN_FACTOR = 5;

  /// A range ends at this multiple of LQR's limit. With 2, the middle level would be that limit,
  /// where round-off decides and the loop is slowest to simulate.
  private static final double RANGE_FACTOR = 2.2;

  /// A lag costs less phase than a delay of the same length, and also attenuates.
  private static final double LAG_PER_DELAY = 2;

  /// In half-ranges.
  private static final double MAX_MEASUREMENT_NOISE = 1;

  private static final double MAX_INPUT_LEVEL = 100;
  private static final double PROBE_AMPLITUDE = 0.5;
  private static final int PROBE_POINT_COUNT = 200;

  /// Returns half the levels on each side of the nominal value. There are none if that is 0 and the
  /// parameter has no range.
  List<Double> listParameterLevels(PlantParameter parameter) {
    Range range = parameter.range();
    double value = parameter.value();
    double spread = PARAMETER_FRACTION * Math.abs(value);
    double low = Double.isFinite(range.low()) ? range.low() : value - spread;
    double high = Double.isFinite(range.high()) ? range.high() : value + spread;
    return DoubleStream.of(low, high)
        .filter(end -> end != value)
        .flatMap(end -> listFractions(levelCount / 2).map(f -> value + f * (end - value)))
        .map(level -> NumberFormats.roundToDigits(level, 10))
        .sorted()
        .boxed()
        .toList();
  }

  List<Double> listGainLevels() {
    return listFractions(levelCount / 2)
        .flatMap(fraction -> DoubleStream.of(-fraction, fraction))
        .map(exponent -> NumberFormats.roundToDigits(Math.pow(MAX_GAIN_FACTOR, exponent), 3))
        .sorted()
        .boxed()
        .toList();
  }

  List<Double> listDelayLevels() {
    return listLevelsUpTo(RANGE_FACTOR * computeDelayMargin());
  }

  List<Double> listLagLevels() {
    return listLevelsUpTo(RANGE_FACTOR * LAG_PER_DELAY * computeDelayMargin());
  }

  /// Returns fractions of each half-range for the scenario key `noiseKey`.
  ///
  /// @param sampleTime in seconds; 0 for the task's default
  List<Double> listNoiseLevels(String noiseKey, double sampleTime) {
    ScenarioSpec unitNoise = ScenarioSpec.IDEAL.with(noiseKey, 1.0);
    if (sampleTime > 0) {
      unitNoise = unitNoise.with(ScenarioSpec.SAMPLE_TIME, sampleTime);
    }
    double floor =
        NoiseFloor.computeReferenceFloor(
            trainer.getProblem(), trainer.resolveScenario(new PlantSpec(Map.of(), unitNoise)));
    double maxLevel =
        noiseKey.equals(ScenarioSpec.MEASUREMENT_NOISE) ? MAX_MEASUREMENT_NOISE : MAX_INPUT_LEVEL;
    return listLevelsUpTo(
        Math.min(RANGE_FACTOR * TerminationCriteria.SCORING.settlingDistance() / floor, maxLevel));
  }

  /// Returns fractions of each input's half-range, up to the pushes that would move LQR's loop by
  /// about two half-ranges if it were linear.
  List<Double> listPushLevels(PushSchedule schedule) {
    Problem problem = trainer.getProblem();
    ScenarioSpec probe =
        ScenarioSpec.IDEAL.with(
            ScenarioSpec.DISTURBANCES, schedule.createDisturbances(PROBE_AMPLITUDE, 0));
    double[] times = listFractions(PROBE_POINT_COUNT).map(f -> f * schedule.seconds()).toArray();
    double peakDistance =
        trainer
            .createEvaluator(new PlantSpec(Map.of(), probe), 1)
            .estimateTrajectories(createLqr(), List.of(problem.frame().getTrim().x()), times)
            .getFirst()
            .states()
            .stream()
            .map(problem.frame()::toDesignState)
            .mapToDouble(problem.scales().region()::computeNormalizedAmplitude)
            .reduce(0, Math::max);
    // A probe that leaves the region is beyond the linear range, and is itself a large push.
    return listLevelsUpTo(
        Math.min(RANGE_FACTOR * PROBE_AMPLITUDE / Math.min(peakDistance, 1), MAX_INPUT_LEVEL));
  }

  /// Returns the delay margin in seconds, or the slowest time constant if no delay is a limit.
  private double computeDelayMargin() {
    Problem problem = trainer.getProblem();
    double timeConstant = 1 / problem.scales().minDecayRate();
    return SampledStabilityAnalyzer.of(problem, problem.model(), createLqr())
        .computeMargins(0)
        .map(StabilityMargins::delaySeconds)
        .filter(margin -> margin > 0)
        .map(margin -> Math.min(margin, problem.scales().transientSeconds()))
        .orElse(timeConstant);
  }

  private Policy createLqr() {
    Problem problem = trainer.getProblem();
    return new Policy(problem.frame(), new LinearLaw(problem.selectStabilizingLqr().K()));
  }

  /// Returns the multiples of a step of two digits.
  private List<Double> listLevelsUpTo(double maxLevel) {
    double step = NumberFormats.roundToDigits(maxLevel / levelCount, 2);
    return IntStream.rangeClosed(1, levelCount)
        .mapToObj(k -> NumberFormats.roundToDigits(k * step, 10))
        .toList();
  }

  private static DoubleStream listFractions(int count) {
    return IntStream.rangeClosed(1, count).mapToDouble(k -> k / (double) count);
  }
}
