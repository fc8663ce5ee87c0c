package org.ctrlbench.fvi.device;

import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.settings.FviSettings;

/// The size of a training run.
///
/// @param operationCount the multiply-adds of all network passes
/// @param launchCount the kernel launches, each of which waits for the previous one
public record Workload(double operationCount, double launchCount) {
  /// A core needs about half a minute for this; starting a driver and compiling take seconds.
  private static final double MIN_OPERATION_COUNT = 1e12;

  /// A core needs several times as long for this as a GPU does for the shortest launch.
  private static final double MIN_OPERATIONS_PER_LAUNCH = 2e6;

  /// Counts the work of `iterationCount` iterations, which must include any warm start.
  public static Workload of(
      FviSettings settings, NetworkArchitecture architecture, int memberCount, int iterationCount) {
    double stateCount = settings.sampling().stateCount();
    double stageCount =
        (double) settings.rollout().stepCount() * settings.rollout().integrator().getStageCount();
    double epochCount = settings.fit().epochCount();
    // A stage has a forward and a backward pass; a fit also has the weight gradients.
    double passCount = stateCount * (2 * stageCount + 3 * epochCount);
    double stepCount = stageCount + epochCount * stateCount / settings.fit().batchSize();
    return new Workload(
        passCount * iterationCount * memberCount * architecture.getParameterCount(),
        2 * stepCount * iterationCount);
  }

  /// Returns whether a GPU is expected to be faster than the CPU.
  boolean benefitsFromGpu() {
    return operationCount >= Math.max(MIN_OPERATION_COUNT, MIN_OPERATIONS_PER_LAUNCH * launchCount);
  }
}
