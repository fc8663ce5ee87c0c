package org.ctrlbench.fvi.backend.opencl;

import org.ctrlbench.fvi.backend.OptimizerSpec;
import org.ctrlbench.fvi.backend.opencl.driver.DeviceBuffer;

/// One fit of one session.
///
/// @param parameters the session's weights, which the fitted ones replace
/// @param seed the seed of the minibatch order
record FitJob(
    DeviceBuffer parameters,
    DeviceBuffer samples,
    int sampleCount,
    OptimizerSpec optimizer,
    long seed) {
  int getBatchCount() {
    return sampleCount / optimizer.batchSize();
  }

  /// Returns whether both jobs take the same steps, so that they can share each launch.
  boolean hasSameSchedule(FitJob other) {
    return sampleCount == other.sampleCount
        && optimizer.epochCount() == other.optimizer.epochCount()
        && optimizer.batchSize() == other.optimizer.batchSize();
  }
}
