package org.ctrlbench.fvi.settings;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.ctrlbench.models.method.Require;

/// The selection of the states at which targets are computed.
///
/// @param stateCount the number of states per iteration
/// @param box the [low, high] of each design state, for uniform samples and validation episodes

public record SamplingSettings(
    Mode mode, @JsonProperty("states") int stateCount, double[][] box, Rtdp rtdp) {
  /// The distribution of the states.
  public enum Mode {
    /// Resampled in each iteration, from the box and near the latest validation trajectories.
    @JsonProperty("cloud")
    ON_POLICY,
    /// Dynamic programming: sampled from the box once, as for every published network.
    DP,
    /// Real-time dynamic programming: a FIFO buffer that is initialized from the box and then
    /// receives the states that the policy visits.
    RTDP
  }

  /// The exploration rollouts that follow each iteration in RTDP mode.
  ///
  /// @param box the bounds of their initial states
  /// @param statesPerRollout the number of states stored from each rollout
  /// @param intervalSeconds the time between two stored states
  /// @param exploration the noise level on states and inputs, as a fraction of their limits
  public record Rtdp(
      double[][] box,
      @JsonProperty("rollouts") int rolloutCount,
      @JsonProperty("states") int statesPerRollout,
      @JsonProperty("interval") double intervalSeconds,
      double exploration) {
    public Rtdp {
      Require.between("sampling.rtdp.rollouts", rolloutCount, 1, 10_000);
      Require.between("sampling.rtdp.states", statesPerRollout, 1, 1000);
      Require.positive("sampling.rtdp.interval", intervalSeconds);
      Require.between("sampling.rtdp.exploration", exploration, 0, 100);
    }
  }

  public SamplingSettings {
    Require.between("sampling.states", stateCount, 1, 2_000_000);
  }
}
