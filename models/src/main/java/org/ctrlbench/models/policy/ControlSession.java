package org.ctrlbench.models.policy;

/// The state of a [SampledLaw] along one trajectory. One thread uses a session.
@FunctionalInterface
public interface ControlSession {
  /// Writes the design input to hold from `time`. It is called exactly once for each sample, at t =
  /// 0, h, 2h, …, and must copy any argument that it retains.
  ///
  /// @param error the design state with its references subtracted and its angles wrapped
  /// @param state the unmodified design state y
  void computeInput(double time, double[] error, double[] state, double[] input);
}
