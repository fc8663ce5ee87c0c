package org.ctrlbench.experiments.execution;

import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.trial.Job;

/// Stops a study as soon as its remaining trials cannot fit on the disk. A trial's estimated size
/// is the largest stored so far with its label and task, and initially [#MIN_TRIAL_BYTES].
final class DiskSpaceEstimator {
  /// One file system block each for the record and the model.
  private static final long MIN_TRIAL_BYTES = 8192;

  private static final long REPORT_BYTES = 1_000_000;

  /// The estimate for the trials of one label on one task.
  private static final class SizeEstimate {
    int remainingCount;
    long trialBytes = MIN_TRIAL_BYTES;
  }

  private final Path outputDirectory;
  private final LongSupplier availableBytesSupplier;
  private final Map<String, SizeEstimate> estimatesByTrialKey = new HashMap<>();
  private int remainingTrialCount;
  private long requiredBytes = REPORT_BYTES;

  /// Checks the initial estimate for `jobs`.
  ///
  /// @throws BadInputException if it exceeds the available space
  DiskSpaceEstimator(Path outputDirectory, List<Job> jobs, LongSupplier availableBytesSupplier) {
    this.outputDirectory = outputDirectory;
    this.availableBytesSupplier = availableBytesSupplier;
    var estimatesByGroup = new HashMap<TrialSpec.TrialGroupKey, SizeEstimate>();
    for (Job job : jobs) {
      for (Job.KeyedTrial trial : job.trials()) {
        SizeEstimate estimate =
            estimatesByGroup.computeIfAbsent(trial.spec().getGroupKey(), _ -> new SizeEstimate());
        estimate.remainingCount++;
        remainingTrialCount++;
        requiredBytes += estimate.trialBytes;
        estimatesByTrialKey.put(trial.key(), estimate);
      }
    }
    checkDiskSpace();
  }

  /// Creates the estimator for the file system of `outputDirectory`. One that reports no size
  /// counts as unlimited.
  static DiskSpaceEstimator of(Path outputDirectory, List<Job> jobs) {
    File file = outputDirectory.toFile();
    return new DiskSpaceEstimator(
        outputDirectory,
        jobs,
        () -> file.getTotalSpace() == 0 ? Long.MAX_VALUE : file.getUsableSpace());
  }

  /// Updates `requiredBytes` after the trial `trialKey` was stored in `sizeBytes` bytes.
  ///
  /// @throws BadInputException if that raises the estimate above the available space
  synchronized void recordTrialSize(String trialKey, long sizeBytes) {
    SizeEstimate estimate = Objects.requireNonNull(estimatesByTrialKey.get(trialKey));
    estimate.remainingCount--;
    remainingTrialCount--;
    requiredBytes -= estimate.trialBytes;
    if (sizeBytes > estimate.trialBytes) {
      requiredBytes += estimate.remainingCount * (sizeBytes - estimate.trialBytes);
      estimate.trialBytes = sizeBytes;
      checkDiskSpace();
    }
  }

  private void checkDiskSpace() {
    long availableBytes = availableBytesSupplier.getAsLong();
    if (remainingTrialCount > 0 && availableBytes < requiredBytes) {
      throw new BadInputException(
              ExecutionError.INSUFFICIENT_DISK_SPACE,
              availableBytes / 1e6,
              remainingTrialCount,
              requiredBytes / 1e6)
          .withLocation(ErrorLocation.ofFile(outputDirectory));
    }
  }
}
