package org.ctrlbench.experiments.robustness;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// The robustness of one label on one plant. The maps have one entry for each sweep.
///
/// @param plant the task, with its actual parameters and scenario
/// @param runCount the trained controllers of this label, over which the figures are means
/// @param score the mean over the groups of sweeps of the fraction of levels passed; null if the
///   label has no controller
/// @param successRate on the unperturbed plant
/// @param meanCost on the unperturbed plant
/// @param limits the first level at which at least half of the runs fail, or null if there is none.
///   For a parameter and the input gain it is a list of the level below and the level above
public record RobustnessRow(
    String label,
    String method,
    String task,
    String plant,
    @JsonProperty("runs") int runCount,
    @Nullable Double score,
    @Nullable Double successRate,
    @Nullable Double meanCost,
    Map<String, @Nullable Object> limits,
    Map<String, SweepResult> sweeps) {

  /// The results at each level of one sweep.
  ///
  /// @param score the mean of `passRates`
  /// @param passRates the fraction of the runs that pass each level
  /// @param meanCosts null where a trajectory diverged, or the linearized loop is unstable
  public record SweepResult(
      String unit,
      double baseLevel,
      double score,
      List<Double> levels,
      List<Double> passRates,
      List<Double> successRates,
      List<@Nullable Double> meanCosts) {}
}
