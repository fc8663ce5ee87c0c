package org.ctrlbench.models.policy;

/// A discrete-time control law that may have internal state, such as a filter, an observer or an
/// optimizer's warm start. The evaluator runs it under a zero-order hold, with a new
/// [ControlSession] for each trajectory.
public interface SampledLaw extends Law {
  double getSamplePeriodSeconds();

  /// Returns the controller in its initial state. Threads may call this concurrently.
  ControlSession createSession();

  /// Writes the first input of a new session.
  @Override
  default void act(double[] e, double[] y, double[] v) {
    createSession().computeInput(0, e, y, v);
  }
}
