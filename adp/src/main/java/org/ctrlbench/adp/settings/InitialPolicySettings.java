package org.ctrlbench.adp.settings;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.ctrlbench.models.method.Require;

/// The policy and critic from which iteration starts.
///
/// @param policy `lqr`, `greedy` for the greedy policy of the initial critic, or an expression in
///   the design states for each input
/// @param critic `lqr` for ξᵀPξ, or an expression; either is fitted to the critic's basis
/// @param stateWeightFactor the factor on Q in the Riccati equation that defines `lqr`
public record InitialPolicySettings(
    List<String> policy, String critic, @JsonProperty("detune") double stateWeightFactor) {
  public static final String LQR = "lqr";
  public static final String GREEDY = "greedy";

  public InitialPolicySettings {
    policy = List.copyOf(policy);
    Require.between("first.detune", stateWeightFactor, 1e-9, 1e9);
  }
}
