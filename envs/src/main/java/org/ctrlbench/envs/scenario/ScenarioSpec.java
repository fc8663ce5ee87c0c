package org.ctrlbench.envs.scenario;

import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.jspecify.annotations.Nullable;

/// A scenario as the user wrote it: the keys that are given, with states and inputs by name. It is
/// immutable, and equal to any other with the same keys and values. [Scenario] is the same resolved
/// against a task.
///
/// ```java
/// ScenarioSpec.EMPTY.with("input_delay", 0.03).with("measurement_noise", Map.of("theta", 0.01))
/// ScenarioSpec.parse("input_delay=0.03", "measurement_noise.theta=0.01")
/// ```
public final class ScenarioSpec {
  public static final String SAMPLE_TIME = "sample_time";
  public static final String INPUT_DELAY = "input_delay";
  public static final String MEASUREMENT_DELAY = "measurement_delay";
  public static final String ACTUATOR_TIME_CONSTANT = "actuator_time_constant";
  public static final String INPUT_GAIN = "input_gain";
  public static final String MEASUREMENT_NOISE = "measurement_noise";
  public static final String INPUT_NOISE = "input_noise";
  public static final String QUANTIZATION = "quantization";
  public static final String DISTURBANCES = "disturbances";
  public static final String MEASURED = "measured";
  public static final String RESET = "reset";
  public static final String PLANT = "plant";

  /// The key that [#IDEAL] sets to true.
  static final String IDEAL_KEY = "ideal";

  /// Every key, in the order of [#toMap].
  public static final List<String> KEYS =
      List.of(
          IDEAL_KEY,
          SAMPLE_TIME,
          INPUT_DELAY,
          MEASUREMENT_DELAY,
          ACTUATOR_TIME_CONSTANT,
          INPUT_GAIN,
          MEASUREMENT_NOISE,
          INPUT_NOISE,
          QUANTIZATION,
          DISTURBANCES,
          MEASURED,
          RESET,
          PLANT);

  /// No key: the task's declared scenario holds.
  public static final ScenarioSpec EMPTY = new ScenarioSpec(Map.of(), Map.of());

  /// No imperfection at all: it cancels the task's declared scenario, for design too.
  public static final ScenarioSpec IDEAL = new ScenarioSpec(Map.of(IDEAL_KEY, true), Map.of());

  private final Map<String, Object> values;

  /// Where each value was read, by key, or by `key.name` for an entry of a table or a list.
  private final Map<String, List<ErrorLocation>> locations;

  ScenarioSpec(Map<String, Object> values, Map<String, List<ErrorLocation>> locations) {
    var orderedValues = new LinkedHashMap<String, Object>();
    KEYS.stream().filter(values::containsKey).forEach(k -> orderedValues.put(k, values.get(k)));
    this.values = Collections.unmodifiableMap(orderedValues);
    this.locations = Map.copyOf(locations);
  }

  /// Reads arguments that are each `KEY=VALUE`, the path of a TOML file, or `ideal`. A later
  /// argument overrides an earlier one.
  ///
  /// @throws BadInputException if a key is unknown or a value is out of range
  public static ScenarioSpec parse(String... arguments) {
    return ScenarioReader.readArguments(List.of(arguments));
  }

  /// Reads a TOML file that holds the keys, at the top level or in a `[scenario]` table.
  public static ScenarioSpec readFile(Path file) {
    return ScenarioReader.readFile(file);
  }

  /// Reads the result of [#toMap], or its JSON. It reads no file.
  public static ScenarioSpec fromMap(Map<String, ?> values) {
    return ScenarioReader.readMap(values, null);
  }

  /// Returns the keys in a fixed order, with values of the types `Boolean`, `Double`, `String`,
  /// `List` and `Map`. Equal specifications give the same JSON. `plant` has a `name` and a `text`.
  public Map<String, Object> toMap() {
    return values;
  }

  /// Returns the keys as an inline TOML table, which includes the text of a `plant` file.
  public String toToml() {
    return TomlValueWriter.formatValue(values);
  }

  /// Returns a copy with `key` set to a number, string, path, list or map, as in a TOML file.
  public ScenarioSpec with(String key, Object value) {
    return withOverrides(ScenarioReader.readMap(Map.of(key, value), Path.of("")));
  }

  /// Sets `key` to a `value` that has been validated.
  ScenarioSpec withValue(String key, Object value) {
    return withOverrides(new ScenarioSpec(Map.of(key, value), Map.of()));
  }

  /// Returns a copy that lacks `keys`.
  public ScenarioSpec without(String... keys) {
    var remaining = new HashMap<>(values);
    remaining.keySet().removeAll(Set.copyOf(List.of(keys)));
    return new ScenarioSpec(remaining, locations);
  }

  /// Returns a copy in which each key of `overrides` replaces the same key. If `overrides` is
  /// ideal, no other key remains.
  public ScenarioSpec withOverrides(ScenarioSpec overrides) {
    if (overrides.isIdeal()) {
      return overrides;
    }
    var mergedValues = new HashMap<>(values);
    mergedValues.putAll(overrides.values);
    var mergedLocations = new HashMap<>(locations);
    mergedLocations.putAll(overrides.locations);
    return new ScenarioSpec(mergedValues, mergedLocations);
  }

  /// Returns whether no key is given. [#IDEAL] is not empty.
  public boolean isEmpty() {
    return values.isEmpty();
  }

  /// Returns whether this cancels the scenario that it overrides. It may have keys of its own.
  public boolean isIdeal() {
    return values.containsKey(IDEAL_KEY);
  }

  /// Returns the value of `key`, if it is given as one number.
  public OptionalDouble findNumber(String key) {
    return values.get(key) instanceof Double number
        ? OptionalDouble.of(number)
        : OptionalDouble.empty();
  }

  public Optional<PlantFile> findPlantFile() {
    return values.get(PLANT) instanceof Map<?, ?> file
        ? Optional.of(
            new PlantFile(String.valueOf(file.get("name")), String.valueOf(file.get("text"))))
        : Optional.empty();
  }

  /// Returns where `key` was read, for an error about its value.
  public List<ErrorLocation> getLocations(String key) {
    return locations.getOrDefault(key, List.of(ErrorLocation.ofKey(key)));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ScenarioSpec spec && values.equals(spec.values);
  }

  @Override
  public int hashCode() {
    return values.hashCode();
  }

  /// Returns a one-line description, such as `input_delay = 0.03, plant = "flexible"`.
  @Override
  public String toString() {
    return values.entrySet().stream()
        .map(entry ->
            switch (entry.getKey()) {
              case IDEAL_KEY -> IDEAL_KEY;
              case PLANT ->
                  TomlValueWriter.formatEntry(PLANT, findPlantFile().orElseThrow().name());
              default -> TomlValueWriter.formatEntry(entry.getKey(), entry.getValue());
            })
        .collect(Collectors.joining(", "));
  }
}
