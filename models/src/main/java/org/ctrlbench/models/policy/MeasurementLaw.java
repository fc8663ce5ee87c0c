package org.ctrlbench.models.policy;

import java.util.List;
import org.ctrlbench.numerics.Internal;

/// A [SampledLaw] that maps physical measurements to physical inputs, for a batch of trajectories
/// at once. The evaluator applies neither the task's integrators nor its anti-windup to it.
@Internal
public interface MeasurementLaw extends SampledLaw {
  /// Returns the controllers of `trajectoryCount` trajectories. Threads may call this concurrently,
  /// unless [#isSingleThreaded].
  ControllerBatch createBatch(int trajectoryCount);

  /// Returns the indices of the physical states that must have a sensor.
  default List<Integer> getMeasuredIndices() {
    return List.of();
  }

  /// Returns whether all trajectories of an evaluation must run as one batch on the calling thread,
  /// as for an external process.
  default boolean isSingleThreaded() {
    return false;
  }

  /// Returns whether the batches implement the task's integrators. If not, the cost charges the
  /// integral of each true output error.
  default boolean hasIntegrators() {
    return false;
  }
}
