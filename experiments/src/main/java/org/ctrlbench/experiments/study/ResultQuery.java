package org.ctrlbench.experiments.study;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.models.run.PlantSpec;
import org.jspecify.annotations.Nullable;

/// Selects a value from a study's results, for a cell of a [TableSpec].
///
/// @param label the trials to query; `task`, `actual`, `scenario` and `budget` select among several
///   groups. `actual` and `scenario` are those of the scored plant
/// @param value a dotted path into each trial's record, in which the index -1 is a list's last
///   element; or the path of a group metric, such as `map.mean_cost`
/// @param distanceFrom replaces each value by its Euclidean distance from this vector
/// @param matches for [Statistic#COUNT]: the text that a value must equal
/// @param divisorLabel divides the result by the same statistic of this label
/// @param divisorPath the path for the divisor; by default `value`
/// @param digits the number of significant digits to print
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ResultQuery(
    @Nullable String label,
    @Nullable String task,
    @Nullable Map<String, Double> actual,
    @Nullable ScenarioSpec scenario,
    @Nullable Budget budget,
    @Nullable String value,
    double @Nullable [] distanceFrom,
    @Nullable Statistic statistic,
    @Nullable String matches,
    @JsonProperty("over") @Nullable String divisorLabel,
    @JsonProperty("over_value") @Nullable String divisorPath,
    @Nullable Integer digits) {

  static final ResultQuery EMPTY =
      new ResultQuery(null, null, null, null, null, null, null, null, null, null, null, null);

  /// The reduction over the trials. The default is the mean.
  public enum Statistic {
    MEAN,
    MEDIAN,
    MIN,
    MAX,
    DEVIATION,
    COUNT
  }

  /// Returns a copy of the vector.
  @Override
  public double @Nullable [] distanceFrom() {
    return distanceFrom == null ? null : distanceFrom.clone();
  }

  /// Returns whether `trial` has the task, the plant and the budget that this query selects. A null
  /// component matches every trial.
  public boolean matchesConditions(TrialSpec trial) {
    PlantSpec plant = trial.getScoredPlant();
    return (task == null || task.equals(trial.task()))
        && (actual == null || actual.equals(plant.actual()))
        && (scenario == null || scenario.equals(plant.scenario()))
        && (budget == null || budget.equals(trial.budget()));
  }

  /// Replaces each null component by that of `defaults`.
  ResultQuery withDefaults(ResultQuery defaults) {
    return new ResultQuery(
        getOrDefault(label, defaults.label),
        getOrDefault(task, defaults.task),
        getOrDefault(actual, defaults.actual),
        getOrDefault(scenario, defaults.scenario),
        getOrDefault(budget, defaults.budget),
        getOrDefault(value, defaults.value),
        getOrDefault(distanceFrom, defaults.distanceFrom),
        getOrDefault(statistic, defaults.statistic),
        getOrDefault(matches, defaults.matches),
        getOrDefault(divisorLabel, defaults.divisorLabel),
        getOrDefault(divisorPath, defaults.divisorPath),
        getOrDefault(digits, defaults.digits));
  }

  private static <T> @Nullable T getOrDefault(@Nullable T value, @Nullable T defaultValue) {
    return value != null ? value : defaultValue;
  }
}
