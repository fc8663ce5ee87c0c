package org.ctrlbench.models.run;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.scenario.ScenarioSpec;

/// An actual plant, by its differences from a task's nominal model and declared scenario.
///
/// @param actual the parameters that differ from their nominal values
/// @param scenario the actual-only scenario keys
public record PlantSpec(Map<String, Double> actual, ScenarioSpec scenario) {
  public static final PlantSpec NOMINAL = new PlantSpec(Map.of(), ScenarioSpec.EMPTY);

  /// Copies `actual`, sorted by name.
  public PlantSpec {
    actual = Collections.unmodifiableMap(new TreeMap<>(actual));
  }

  /// Returns a name such as `hsv with nu = 0.75, input_delay = 0.03`.
  public String formatName(String taskName) {
    String name = MessageFormats.formatPlantName(taskName, actual);
    if (scenario.isEmpty()) {
      return name;
    }
    return name + (actual.isEmpty() && !scenario.isIdeal() ? " with " : ", ") + formatScenario();
  }

  /// Returns the scenario's keys, as in `ideal scenario` or `input_delay = 0.03`.
  public String formatScenario() {
    return scenario.equals(ScenarioSpec.IDEAL) ? "ideal scenario" : scenario.toString();
  }
}
