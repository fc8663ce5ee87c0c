package org.ctrlbench.adp.settings;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.ctrlbench.models.method.Require;

/// The settings of RADP.
///
/// @param firstIterate the policy that the first iteration evaluates, in the syntax of
///   [InitialPolicySettings#policy], or [#BEHAVIOR_POLICY]
public record RadpSettings(
    @JsonProperty("iterations") int iterationCount,
    @JsonProperty("critic") List<String> criticBasis,
    @JsonProperty("actor") List<String> actorBasis,
    List<String> firstIterate,
    @JsonProperty("first") InitialPolicySettings initial,
    DataSettings data,
    SearchSettings search)
    implements AdpSettings {
  /// The value of `first_iterate` that selects `first.policy`, which collects the data.
  public static final List<String> BEHAVIOR_POLICY = List.of("first");

  /// The value of `first_iterate` that selects u = 0, as published.
  public static final List<String> ZERO_POLICY = List.of("0");

  public RadpSettings {
    Require.between("iterations", iterationCount, 1, MAX_ITERATION_COUNT);
  }
}
