package org.ctrlbench.envs.scenario;

/// The states from which a learner may start an episode.
public enum ResetRule {
  ANY,
  /// Only the plant's trim and the task's starts.
  STARTS
}
