package org.ctrlbench.adp.settings;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.ctrlbench.models.method.Require;

/// The settings of CT-VI.
///
/// @param implicit whether to take growing implicit steps on a regression of increments, instead of
///   the published integration on a regression of measured derivatives
/// @param flowTime the artificial time over which the published flow is integrated; if `implicit`,
///   the first step size
/// @param flowInitialCritic the initial value of the flow, in the syntax of
///   [InitialPolicySettings#critic], or [#INITIAL_CRITIC]
public record CtviSettings(
    @JsonProperty("iterations") int iterationCount,
    @JsonProperty("critic") List<String> criticBasis,
    @JsonProperty("actor") List<String> actorBasis,
    @JsonProperty("drift") List<String> driftBasis,
    boolean implicit,
    double flowTime,
    @JsonProperty("flow_start") String flowInitialCritic,
    @JsonProperty("first") InitialPolicySettings initial,
    DataSettings data,
    SearchSettings search)
    implements AdpSettings {
  /// The value of `flow_start` that selects `first.critic`.
  public static final String INITIAL_CRITIC = "first";

  public CtviSettings {
    Require.between("iterations", iterationCount, 1, MAX_ITERATION_COUNT);
    Require.positive("flow_time", flowTime);
  }
}
