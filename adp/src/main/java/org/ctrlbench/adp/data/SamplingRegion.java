package org.ctrlbench.adp.data;

/// The part of the state space in which data are collected.
public enum SamplingRegion {
  /// The neighborhood of the trim in which the plant is linear.
  NEAR_TRIM,
  /// The task's state ranges, and the trajectories that start in them.
  STATE_RANGES
}
