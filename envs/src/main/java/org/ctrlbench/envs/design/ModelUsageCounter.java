package org.ctrlbench.envs.design;

import java.util.concurrent.atomic.LongAdder;

/// The running totals of a [ModelUsage]. Threads add to them without contention.
final class ModelUsageCounter {
  final LongAdder episodeCount = new LongAdder();
  final LongAdder sampleCount = new LongAdder();
  final LongAdder evaluationCount = new LongAdder();
  final LongAdder jacobianEvaluationCount = new LongAdder();

  void resetCounts() {
    episodeCount.reset();
    sampleCount.reset();
    evaluationCount.reset();
    jacobianEvaluationCount.reset();
  }

  ModelUsage getUsage() {
    return new ModelUsage(
        episodeCount.sum(),
        sampleCount.sum(),
        evaluationCount.sum(),
        jacobianEvaluationCount.sum());
  }
}
