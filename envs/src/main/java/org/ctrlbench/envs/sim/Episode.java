package org.ctrlbench.envs.sim;

/// One run of a plant without a reset. Each interval continues from the state and time at which the
/// previous one ended.
public interface Episode {
  /// Runs the plant under `controller` for `durationSeconds`, which must be positive and finite. A
  /// sampled environment rounds it to whole samples; see [EnvironmentSpec#roundDuration].
  ///
  /// @param controllerState the controller's states at the start of the interval; the interval's
  ///   end sample has their final values
  Interval advance(
      Controller controller, double[] controllerState, double durationSeconds, Recording recording);

  /// Runs the plant under a controller that has no states.
  default Interval advance(Controller controller, double durationSeconds, Recording recording) {
    return advance(controller, new double[0], durationSeconds, recording);
  }
}
