package org.ctrlbench.models.planning;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.models.identification.IdentificationSummary;
import org.jspecify.annotations.Nullable;

/// The diagnostics of an `-id` method.
///
/// @param rounds in order; empty for a run from logs
/// @param identification the last identified model; null for a run from logs, whose report has it
/// @param trim the trim that the policy uses
/// @param planner the diagnostics of the planner's last call
public record PlanningDiagnostics(
    List<Round> rounds,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable IdentificationSummary identification,
    Trim trim,
    @Nullable Record planner) {

  /// Copies `rounds`.
  public PlanningDiagnostics {
    rounds = List.copyOf(rounds);
  }

  /// What a round did with the policy.
  public enum Action {
    /// The planner ran from its usual initial state.
    PLANNED,
    /// The planner started from the previous policy.
    WARM_STARTED,
    /// The previous policy was moved to the new trim.
    KEPT,
    /// The identification or the planner failed, and the previous controller continued.
    FAILED
  }

  /// One round of episodes, identification and planning.
  ///
  /// @param episodes the plant episodes of this round and the earlier ones
  /// @param seconds their duration
  /// @param peakUtilization the highest measured fraction of a range or a constraint's margin
  /// @param costChange the relative change in the previous policy's cost, from the model on which
  ///   it was planned to this round's; null without such a policy
  /// @param message the cause of a failure; otherwise empty
  public record Round(
      long episodes,
      double seconds,
      double peakUtilization,
      @Nullable Double costChange,
      Action action,
      String message) {}
}
