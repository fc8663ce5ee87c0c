package org.ctrlbench.experiments.execution;

import java.util.List;
import org.ctrlbench.models.run.RunRecord;

/// A stored run and its repetition by [TrialReplayer].
///
/// @param differences the JSON keys whose values differ; times are not compared
public record ReplayResult(RunRecord stored, RunRecord replayed, List<String> differences) {
  /// Returns a sentence on why the status or the cost may differ, or an empty string.
  public String getCaveat() {
    return stored.hasLegacyScore()
            && (differences.contains("status") || differences.contains("mean_cost"))
        ? "Release 0.1.0 scored the stored run by other rules, so its status and mean cost can differ for the same controller."
        : "";
  }
}
