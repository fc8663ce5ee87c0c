package org.ctrlbench.envs.sim;

/// A plant that can be run, but whose equations cannot be read. Implement this interface, in
/// physical units, to learn on an external simulator or on hardware. [SimulatedEnvironment]
/// implements it for a task's equations.
public interface Environment {
  /// Starts an episode from `state` at time 0.
  Episode start(double[] state);

  /// Starts the episode whose random draws `episodeIndex` selects. The meter calls this, with
  /// indices that do not depend on threads, and ignores the index that a learner passes.
  default Episode startIndexedEpisode(double[] state, long episodeIndex) {
    return start(state);
  }

  /// Returns the sample time, the sensors and the reset rule.
  default EnvironmentSpec getSpec() {
    return EnvironmentSpec.IDEAL;
  }
}
