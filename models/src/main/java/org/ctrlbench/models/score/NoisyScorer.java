package org.ctrlbench.models.score;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.score.EpisodePlan.Purpose;
import org.ctrlbench.models.score.NoisyBatch.NoiseFreeEpisode;

/// Selects the draws and the tolerances of an [Evaluator] under noise. Threads may share it.
final class NoisyScorer {
  /// By default, the draws from all initial states together are about this many.
  private static final int DEFAULT_EPISODE_COUNT = 256;

  /// The default is less if the draws would have more samples than this within the horizon.
  private static final double MAX_DEFAULT_SAMPLE_COUNT = 1e7;

  private static final int MIN_DEFAULT_DRAW_COUNT = 4;
  private static final int MAX_DEFAULT_DRAW_COUNT = 64;

  private final Problem problem;

  /// The scenario whose noise the stability check allows for.
  private final Scenario toleratedScenario;

  /// Concurrent first calls may each compute it, with equal results.
  private final AtomicReference<Double> referenceFloor = new AtomicReference<>(Double.NaN);

  /// The levels of a noise sweep have the same loop without noise.
  private final Map<SweepKey, List<NoiseFreeEpisode>> sweepEpisodes = new ConcurrentHashMap<>();

  /// The initial states are compared by the identity of their arrays.
  private record SweepKey(
      Policy policy, Scenario noiseFreeScenario, List<double[]> initialStates) {}

  NoisyScorer(Problem problem, Scenario toleratedScenario) {
    this.problem = problem;
    this.toleratedScenario = toleratedScenario;
  }

  /// Scores the episodes of `runner`.
  ///
  /// @param drawCount the draws from each initial state; 0 for the default
  Score scoreDraws(EpisodeRunner runner, Optional<SampledStabilityAnalyzer> loop, int drawCount) {
    Scenario scenario = runner.spec().scenario();
    var floors =
        new NoiseFloor.LoopFloors(
            NoiseFloor.computeBoundedFloors(
                problem,
                loop,
                toleratedScenario.withSampleTime(scenario.getSampleTime()),
                NoiseFloor.MAX_REFERENCE_RATIO * getReferenceFloor()),
            NoiseFloor.computeBoundedFloors(problem, loop, scenario, Double.POSITIVE_INFINITY));
    return runner.runDraws(
        runWithoutNoise(runner),
        drawCount == 0 || runner.spec().plan().purpose() == Purpose.SETTLING
            ? computeDefaultDrawCount(runner)
            : drawCount,
        floors);
  }

  private List<NoiseFreeEpisode> runWithoutNoise(EpisodeRunner runner) {
    LoopSpec spec = runner.spec();
    Scenario scenario = NoiseFloor.removeNoise(problem, spec.scenario());
    if (spec.plan().purpose() != Purpose.SWEEP) {
      return runner.runWithoutNoise(scenario);
    }
    var key =
        new SweepKey(
            spec.policy(),
            scenario,
            runner.initialStates().stream().map(LoopSpec.InitialState::x).toList());
    return sweepEpisodes.computeIfAbsent(key, _ -> runner.runWithoutNoise(scenario));
  }

  /// A standard error needs two draws.
  private static int computeDefaultDrawCount(EpisodeRunner runner) {
    EpisodePlan plan = runner.spec().plan();
    boolean isScore = plan.purpose() == Purpose.NOISY_SCORE;
    int stateCount = Math.max(1, runner.initialStates().size());
    int count =
        Math.clamp(
            Math.ceilDiv(DEFAULT_EPISODE_COUNT, stateCount),
            isScore ? MIN_DEFAULT_DRAW_COUNT : 1,
            MAX_DEFAULT_DRAW_COUNT);
    double sampleCount = stateCount * plan.horizon() / runner.spec().scenario().getSampleTime();
    return (int) Math.max(isScore ? 2 : 1, Math.min(count, MAX_DEFAULT_SAMPLE_COUNT / sampleCount));
  }

  private double getReferenceFloor() {
    return referenceFloor.updateAndGet(floor ->
        floor.isNaN() ? NoiseFloor.computeReferenceFloor(problem, toleratedScenario) : floor);
  }
}
