package org.ctrlbench.models.policy;

import org.ctrlbench.numerics.Internal;

/// The states of a [MeasurementLaw] along a batch of trajectories, which one thread steps together.
/// A measurement has one entry for each physical state, and is NaN where there is no sensor. An
/// implementation must copy any argument that it retains.
@Internal
public interface ControllerBatch {
  /// Initializes one trajectory from its first `measurement`, before its first input is computed.
  void start(int trajectoryIndex, double[] measurement);

  /// Writes the physical input of the first `count` rows, where row k belongs to
  /// `trajectoryIndices[k]`. It is called once for each sample.
  ///
  /// @param commands the commanded output of each integrator, in design units
  void computeInputs(
      int[] trajectoryIndices,
      int count,
      double[][] measurements,
      double[] commands,
      double[][] inputs);

  /// Advances one trajectory to its next sample, given the physical input that was sent.
  default void advance(int trajectoryIndex, double[] sentInput) {}

  /// Returns the value of an integrator, if the law [MeasurementLaw#hasIntegrators].
  default double getIntegral(int trajectoryIndex, int integratorIndex) {
    throw new UnsupportedOperationException("this law has no integrator " + integratorIndex);
  }
}
