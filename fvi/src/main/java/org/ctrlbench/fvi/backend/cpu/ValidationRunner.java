package org.ctrlbench.fvi.backend.cpu;

import java.util.BitSet;
import java.util.List;
import org.ctrlbench.fvi.backend.EpisodeRecorder;
import org.ctrlbench.fvi.backend.ValidationSpec;
import org.ctrlbench.models.score.EpisodeResult;

/// Simulates validation episodes as [ValidationSpec] defines, one block at a time.
final class ValidationRunner {
  private final ValidationSpec spec;
  private final List<Double> halfRanges;
  private final EpisodeResult[] results;

  ValidationRunner(ValidationSpec spec, List<Double> halfRanges, int episodeCount) {
    this.spec = spec;
    this.halfRanges = halfRanges;
    results = new EpisodeResult[episodeCount];
  }

  List<EpisodeResult> getResults() {
    return List.of(results);
  }

  /// Simulates a batch until all its episodes end. Threads may call this for different blocks.
  void runEpisodes(RolloutBatch batch) {
    var recorders = new EpisodeRecorder[batch.getRolloutCount()];
    var activeIndices = new BitSet();
    for (int i = 0; i < recorders.length; i++) {
      recorders[i] =
          new EpisodeRecorder(
              spec, halfRanges, batch.getState(i), batch.values.computeQuadraticValue(i));
      activeIndices.set(i);
    }
    while (!activeIndices.isEmpty()) {
      batch.advanceStep(() -> 0);
      for (int i = activeIndices.nextSetBit(0); i >= 0; i = activeIndices.nextSetBit(i + 1)) {
        recorders[i].recordStep(
            batch.getState(i),
            batch.getStepCost(i),
            batch.getStepSeconds(i),
            batch.values.computeQuadraticValue(i));
        if (recorders[i].isFinished()) {
          results[batch.getFirstIndex() + i] = recorders[i].getResult();
          activeIndices.clear(i);
        }
      }
    }
  }
}
