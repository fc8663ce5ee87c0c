package org.ctrlbench.models.score;

import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.models.policy.MeasurementLaw;
import org.ctrlbench.models.score.LoopSpec.InitialState;
import org.ctrlbench.models.score.NoisyBatch.DrawSummary;
import org.ctrlbench.models.score.NoisyBatch.NoiseFreeEpisode;
import org.ctrlbench.numerics.concurrent.ParallelExecutor;

/// Runs the episodes of one evaluation in parallel batches. The batches depend on the numbers of
/// initial states and draws alone, so results do not depend on `threadCount`.
record EpisodeRunner(LoopSpec spec, List<InitialState> initialStates, int threadCount) {
  /// Small batches balance the threads' load better, and a network is more efficient on large ones.
  private static final int SMALL_BATCH_SIZE = 32;

  private static final int LARGE_BATCH_SIZE = 64;

  /// Processes the initial states from the index `from` to `to`, exclusive.
  @FunctionalInterface
  private interface BatchAction<T> {
    List<T> runBatch(int from, int to);
  }

  /// Scores a scenario without noise.
  Score runEpisodes() {
    return new Score(
        runBatches(
            1,
            (from, to) -> new ScoringBatch(spec, initialStates.subList(from, to)).runEpisodes()));
  }

  /// Runs a scenario with noise as `noiseFreeScenario`.
  List<NoiseFreeEpisode> runWithoutNoise(Scenario noiseFreeScenario) {
    return runBatches(
        1, (from, to) -> runWithoutNoise(spec.withScenario(noiseFreeScenario), from, to));
  }

  /// Scores a scenario with noise, given the result of [#runWithoutNoise(Scenario)].
  Score runDraws(List<NoiseFreeEpisode> noiseFree, int drawCount, NoiseFloor.LoopFloors floors) {
    List<DrawSummary> summaries =
        runBatches(
            drawCount,
            (from, to) ->
                new NoisyBatch(
                        spec,
                        initialStates.subList(from, to),
                        noiseFree.subList(from, to),
                        from,
                        drawCount,
                        floors)
                    .runDraws());
    return new Score(
        summaries.stream().map(DrawSummary::result).toList(),
        summaries.stream().map(DrawSummary::costs).toList());
  }

  /// Returns each state's trajectory at the ascending `times`, under its first noise draw.
  List<Trajectory> recordTrajectories(double[] times) {
    return runBatches(
        1,
        (from, to) ->
            new TrajectoryBatch(spec, initialStates.subList(from, to), from, 1)
                .recordTrajectories(times));
  }

  private List<NoiseFreeEpisode> runWithoutNoise(LoopSpec noiseFreeSpec, int from, int to) {
    var batch = new ScoringBatch(noiseFreeSpec, initialStates.subList(from, to));
    List<EpisodeResult> results = batch.runEpisodes();
    boolean isHorizonStated = spec.problem().scales().isHorizonStated();
    return IntStream.range(0, results.size())
        .mapToObj(k -> {
          EpisodeResult result = results.get(k);
          SettlingMonitor monitor = batch.getMonitor(k);
          return new NoiseFreeEpisode(
              result,
              isHorizonStated ? 0 : result.cost() - monitor.getHorizonCost(),
              result.settled() ? monitor.findSettlingTime() : 0);
        })
        .toList();
  }

  private <T> List<T> runBatches(int drawCount, BatchAction<T> action) {
    int count = initialStates.size();
    if (spec.policy().law() instanceof MeasurementLaw law && law.isSingleThreaded()) {
      return count == 0 ? List.of() : action.runBatch(0, count);
    }
    int trajectoryCount =
        drawCount > 1 || count > 4 * LARGE_BATCH_SIZE ? LARGE_BATCH_SIZE : SMALL_BATCH_SIZE;
    int batchSize = Math.max(1, trajectoryCount / drawCount);
    return ParallelExecutor.mapIndices(
            threadCount,
            Math.ceilDiv(count, batchSize),
            k -> action.runBatch(k * batchSize, Math.min(count, (k + 1) * batchSize)))
        .stream()
        .flatMap(List::stream)
        .toList();
  }
}
