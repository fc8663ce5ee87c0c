package org.ctrlbench.numerics.concurrent;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StagedExecutorTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 7})
  void runsEachJobOnceAfterAllJobsOfPreviousStage(int threadCount) {
    int stageCount = 2000;
    int[][] values = new int[stageCount + 1][threadCount];
    StagedExecutor.runStages(
        threadCount,
        stageCount,
        (stage, job) ->
            values[stage + 1][job] += Arrays.stream(values[stage]).min().orElseThrow() + 1);
    int[] expected = new int[threadCount];
    Arrays.fill(expected, stageCount);
    assertArrayEquals(expected, values[stageCount]);
  }

  @Test
  void startsNoStageAfterFailure() {
    var failure = new IllegalStateException();
    var lastStage = new AtomicInteger();
    StagedExecutor.StageJob job =
        (stage, jobIndex) -> {
          lastStage.accumulateAndGet(stage, Math::max);
          if (stage == 5 && jobIndex == 2) {
            throw failure;
          }
        };
    assertSame(
        failure,
        assertThrows(IllegalStateException.class, () -> StagedExecutor.runStages(4, 100, job)));
    assertEquals(5, lastStage.get());
  }

  @Test
  void throwsOnInterruptedThread() {
    Thread.currentThread().interrupt();
    try {
      assertThrows(
          CancellationException.class, () -> StagedExecutor.runStages(3, 10, (_, _) -> {}));
    } finally {
      Thread.interrupted();
    }
  }
}
