package org.ctrlbench.experiments.execution;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.trial.Job;
import org.ctrlbench.models.run.Request;
import org.junit.jupiter.api.Test;

class DiskSpaceEstimatorTest {
  private static final Path OUTPUT_DIRECTORY = Path.of("out");

  private static final List<Job> JOBS =
      IntStream.range(0, 100)
          .mapToObj(seed ->
              new Job.KeyedTrial(
                  TrialSpec.of("sos", Request.of("cfvi").withSeed(seed)), "key" + seed, null))
          .map(trial -> Job.of(List.of(trial)))
          .toList();

  @Test
  void rejectsFullDiskBeforeFirstTrial() {
    var error =
        assertThrows(
            BadInputException.class,
            () -> new DiskSpaceEstimator(OUTPUT_DIRECTORY, JOBS, () -> 250_000));
    assertEquals(ExecutionError.INSUFFICIENT_DISK_SPACE, error.getCode());
    assertEquals("out", error.findFileLocation().orElseThrow().file());
    // 1 MB for the report, and 8192 bytes for each trial.
    assertEquals(
        Map.of("availableMegabytes", 0.25, "remainingCount", 100, "requiredMegabytes", 1.8192),
        error.getFields());
  }

  @Test
  void raisesEstimateAfterFirstLargeModel() {
    var estimator = new DiskSpaceEstimator(OUTPUT_DIRECTORY, JOBS, () -> 20_000_000);
    estimator.recordTrialSize("key0", 10_000);
    var error =
        assertThrows(BadInputException.class, () -> estimator.recordTrialSize("key1", 500_000));
    assertEquals(98, error.getField("remainingCount"));
    assertEquals(1 + 98 * 0.5, error.getField("requiredMegabytes"));
  }
}
