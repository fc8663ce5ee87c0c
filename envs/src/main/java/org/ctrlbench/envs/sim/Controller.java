package org.ctrlbench.envs.sim;

/// A control law for an [Episode]. It may have continuous states, which are integrated with the
/// plant's: integrators, adaptive weights or a running cost.
///
/// A continuous-time environment also calls it at the solver's trial stages, so it must be a pure
/// function there. A sampled environment calls it once for each sample, in time order and with the
/// measured state, and holds both outputs until the next one.
@FunctionalInterface
public interface Controller {
  /// Writes `input` and `controllerDerivative`, the time derivative of `controllerState`. It must
  /// not modify the other arguments or retain any of them.
  void control(
      double time,
      double[] state,
      double[] controllerState,
      double[] input,
      double[] controllerDerivative);
}
