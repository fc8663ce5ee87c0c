package org.ctrlbench.fvi.backend.opencl.source;

/// Selects the tiling of each launch. No result depends on it.
public interface TilingSelector {
  /// Selects the tiling of a rollout pass or, if `training` is set, of a minibatch pass.
  ///
  /// @param passCount the number of states times the number of members in the launch
  NetworkTiling selectNetworkTiling(ParameterLayout layout, long passCount, boolean training);

  /// Selects the tiling of a launch that updates `memberCount` members.
  UpdateTiling selectUpdateTiling(ParameterLayout layout, int memberCount);
}
