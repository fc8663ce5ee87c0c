package org.ctrlbench.fvi.backend;

import java.util.OptionalInt;

/// A handle to the features, targets and loss weights of a list of states, in device memory.

public interface TargetBatch {
  int getStateCount();

  /// Returns the index of the first state whose target is NaN or infinite.
  OptionalInt findNonFiniteTarget();

  /// Copies the targets to the host. They are in units of the feature map's scale.
  float[] getTargets();
}
