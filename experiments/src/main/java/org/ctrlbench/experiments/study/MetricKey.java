package org.ctrlbench.experiments.study;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.ctrlbench.numerics.Internal;

/// Identifies a metric that the report computes for a group of trials. A study's own tables select
/// it by its path.
@Internal
public sealed interface MetricKey {
  /// Returns the text that selects this metric in a query's `value`.
  String getPath();

  /// The metrics that have one value for each group.
  enum Aggregate implements MetricKey {
    COST("cost"),
    COST_OVER_LQR("cost.over_lqr"),
    COST_OVER_BEST("cost.over_best"),
    ALL_STARTS_COST_OVER_LQR("cost.all_over_lqr"),
    ALL_STARTS_COST_OVER_BEST("cost.all_over_best"),
    MEDIAN_COST("median_cost"),
    SUCCESS_RATE("success_rate"),
    CONSTRAINT_VIOLATION_RATE("constraint_violation_rate"),
    MAP_MEAN_COST("map.mean_cost"),
    MAP_CRITIC_ERROR("map.critic_error"),
    MONTE_CARLO_MEAN_COST("random.mean_cost"),
    ROBUSTNESS_SCORE("robustness.score"),
    CURVE_FIRST_COST("curve.first"),
    CURVE_LAST_COST("curve.last");

    private final String path;

    Aggregate(String path) {
      this.path = path;
    }

    @Override
    public String getPath() {
      return path;
    }
  }

  /// The quantities of a step response: three times in seconds, and a percentage.
  enum StepQuantity {
    RISE90,
    SETTLE10,
    SETTLE1,
    OVERSHOOT
  }

  /// A quantity of the step response of the state `output`.
  record StepResponse(String output, StepQuantity quantity) implements MetricKey {
    @Override
    public String getPath() {
      return "step.%s.%s".formatted(output, quantity.name().toLowerCase(Locale.ROOT));
    }
  }

  /// Lists every metric, with the step response metrics of the state `output`.
  static List<MetricKey> listKeys(String output) {
    return Stream.<MetricKey>concat(
            Stream.of(Aggregate.values()),
            Stream.of(StepQuantity.values()).map(quantity -> new StepResponse(output, quantity)))
        .toList();
  }

  /// Finds the metric that `path` selects; empty for a path into a trial record.
  static Optional<MetricKey> findByPath(String path) {
    String[] segments = path.split("\\.", -1);
    return listKeys(segments.length > 1 ? segments[1] : "").stream()
        .filter(key -> key.getPath().equals(path))
        .findFirst();
  }
}
