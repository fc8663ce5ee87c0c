package org.ctrlbench.envs.scenario;

import static org.ctrlbench.envs.scenario.ScenarioSpec.ACTUATOR_TIME_CONSTANT;
import static org.ctrlbench.envs.scenario.ScenarioSpec.DISTURBANCES;
import static org.ctrlbench.envs.scenario.ScenarioSpec.IDEAL_KEY;
import static org.ctrlbench.envs.scenario.ScenarioSpec.INPUT_DELAY;
import static org.ctrlbench.envs.scenario.ScenarioSpec.INPUT_GAIN;
import static org.ctrlbench.envs.scenario.ScenarioSpec.INPUT_NOISE;
import static org.ctrlbench.envs.scenario.ScenarioSpec.MEASURED;
import static org.ctrlbench.envs.scenario.ScenarioSpec.MEASUREMENT_DELAY;
import static org.ctrlbench.envs.scenario.ScenarioSpec.MEASUREMENT_NOISE;
import static org.ctrlbench.envs.scenario.ScenarioSpec.PLANT;
import static org.ctrlbench.envs.scenario.ScenarioSpec.QUANTIZATION;
import static org.ctrlbench.envs.scenario.ScenarioSpec.RESET;
import static org.ctrlbench.envs.scenario.ScenarioSpec.SAMPLE_TIME;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.envs.toml.TomlNode.TomlEntry;
import org.ctrlbench.envs.toml.TomlSource;
import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.Nullable;

/// The one reader of scenarios: task and study tables, files, `KEY=VALUE` arguments and stored
/// maps. It checks keys and ranges; [ScenarioResolver] checks what depends on the task.
@Internal
public final class ScenarioReader {
  private static final int MAX_DISTURBANCE_COUNT = 100;

  /// Keeps squares and products of scenario values finite.
  private static final double MAX_MAGNITUDE = 1e30;

  private final ToDoubleFunction<TomlNode> numberReader;
  private final Function<String, PlantFile> plantLoader;
  private final Map<String, Object> values = new HashMap<>();
  private final Map<String, List<ErrorLocation>> locations = new HashMap<>();

  /// False for generated TOML text, whose lines and columns mean nothing to the user.
  private boolean keepsPositions = true;

  private ScenarioReader(
      ToDoubleFunction<TomlNode> numberReader, Function<String, PlantFile> plantLoader) {
    this.numberReader = numberReader;
    this.plantLoader = plantLoader;
  }

  /// Reads a table of keys, or a string that is `ideal` or the path of a scenario file.
  ///
  /// @param directory the base of relative paths; null if no file may be read
  public static ScenarioSpec readNode(TomlNode node, @Nullable Path directory) {
    if (!node.isString()) {
      return readTable(node, TomlNode::asDouble, path -> loadPlantFile(directory, path));
    }
    return node.asString().equalsIgnoreCase(IDEAL_KEY)
        ? ScenarioSpec.IDEAL
        : node.computeAt(() -> readFile(resolvePath(directory, node.asString())));
  }

  /// Reads a table whose numbers `numberReader` evaluates.
  ///
  /// @param plantLoader loads the value of `plant`, if that is a path
  public static ScenarioSpec readTable(
      TomlNode table,
      ToDoubleFunction<TomlNode> numberReader,
      Function<String, PlantFile> plantLoader) {
    return new ScenarioReader(numberReader, plantLoader).readKeys(table);
  }

  /// Reads the task file `path`, relative to `directory`, which is null if no file may be read.
  public static PlantFile loadPlantFile(@Nullable Path directory, String path) {
    Path file = resolvePath(directory, path);
    return new PlantFile(TomlSource.getBaseName(file), TomlSource.readFile(file).text());
  }

  /// Returns the directory of `file`, as a base of relative paths.
  public static Path getDirectory(Path file) {
    return file.resolveSibling("");
  }

  static ScenarioSpec readFile(Path file) {
    TomlNode root = TomlSource.readFile(file).parseDocument();
    Optional<TomlNode> section = root.findChild("scenario");
    section.ifPresent(_ -> root.requireKnownKeys("scenario"));
    Path directory = getDirectory(file);
    return readTable(
        section.orElse(root), TomlNode::asDouble, path -> loadPlantFile(directory, path));
  }

  static ScenarioSpec readMap(Map<String, ?> map, @Nullable Path directory) {
    String text =
        map.entrySet().stream()
            .map(entry -> TomlValueWriter.formatEntry(entry.getKey(), entry.getValue()))
            .collect(Collectors.joining("\n"));
    return readGeneratedTable(new TomlSource("scenario", text).parseDocument(), directory);
  }

  static ScenarioSpec readArguments(List<String> arguments) {
    ScenarioSpec spec = ScenarioSpec.EMPTY;
    for (String argument : arguments) {
      spec = spec.withOverrides(readArgument(argument.strip(), spec));
    }
    return spec;
  }

  private static ScenarioSpec readArgument(String argument, ScenarioSpec earlier) {
    if (argument.equalsIgnoreCase(IDEAL_KEY)) {
      return ScenarioSpec.IDEAL;
    }
    if (!argument.matches("(?s)[\\w.-]+\\s*=.*")) {
      if (!argument.toLowerCase(Locale.ROOT).endsWith(".toml")) {
        throw new BadInputException(ScenarioError.INVALID_SCENARIO_ARGUMENT, argument);
      }
      return readFile(resolvePath(Path.of(""), argument));
    }
    String[] parts = argument.split("\\s*=\\s*", 2);
    String key = parts[0].split("\\.", 2)[0].toLowerCase(Locale.ROOT);
    TomlNode table =
        new TomlSource("scenario", parts[0] + " = " + quoteBareValue(key, parts[1]))
            .tryParseDocument()
            .orElseThrow(
                () -> new BadInputException(ScenarioError.INVALID_SCENARIO_ARGUMENT, argument));
    ScenarioSpec spec = readGeneratedTable(table, Path.of(""));
    // `key.name=value` sets one entry of a table, and keeps those of the earlier arguments.
    if (parts[0].contains(".")
        && earlier.toMap().get(key) instanceof Map<?, ?> earlierEntries
        && spec.toMap().get(key) instanceof Map<?, ?> newEntries) {
      var entries = new HashMap<Object, Object>(earlierEntries);
      entries.putAll(newEntries);
      return readMap(Map.of(key, entries), null);
    }
    return spec;
  }

  /// A shell removes quotes, so `reset=starts`, `measured=x,v`, `.5` and `{shape=step}` are read.
  private static String quoteBareValue(String key, String value) {
    if (value.contains("\"") || value.contains("'") || key.equals(IDEAL_KEY)) {
      return value;
    }
    if (key.equals(MEASURED)) {
      return TomlValueWriter.formatValue(
          Arrays.stream(value.split("[\\[\\],\\s]+", -1)).filter(s -> !s.isEmpty()).toList());
    }
    if (value.startsWith("{") || value.startsWith("[")) {
      return value.replaceAll("=\\s*([A-Za-z_]\\w*)\\s*(?=[,}])", "= \"$1\"");
    }
    return TomlValueWriter.formatValue(value);
  }

  private static ScenarioSpec readGeneratedTable(TomlNode table, @Nullable Path directory) {
    var reader = new ScenarioReader(TomlNode::asDouble, path -> loadPlantFile(directory, path));
    reader.keepsPositions = false;
    try {
      return reader.readKeys(table);
    } catch (BadInputException e) {
      // The first location is the position in the generated text.
      throw new BadInputException(e.getDetail())
          .withLocations(e.getLocations().stream().skip(1).toList())
          .withCause(e);
    }
  }

  private static Path resolvePath(@Nullable Path directory, String path) {
    if (directory == null) {
      throw new BadInputException(ScenarioError.PLANT_FILE_NOT_EMBEDDED, path);
    }
    try {
      return directory.resolve(path);
    } catch (InvalidPathException e) {
      throw new BadInputException(CommonError.INVALID_PATH, path, e.getReason()).withCause(e);
    }
  }

  private ScenarioSpec readKeys(TomlNode table) {
    table.requireKnownKeys(ScenarioSpec.KEYS.toArray(String[]::new));
    for (String key : ScenarioSpec.KEYS) {
      table
          .findChild(key)
          .ifPresent(node -> {
            recordLocation(key, node);
            values.put(key, readValue(key, node));
          });
    }
    values.remove(IDEAL_KEY, false);
    return new ScenarioSpec(values, locations);
  }

  private Object readValue(String key, TomlNode node) {
    return switch (key) {
      case IDEAL_KEY -> node.asBoolean();
      case SAMPLE_TIME -> {
        double seconds = numberReader.applyAsDouble(node);
        yield node.computeAt(() -> new SamplingSpec(seconds).periodSeconds());
      }
      case INPUT_DELAY, MEASUREMENT_DELAY, ACTUATOR_TIME_CONSTANT -> readNonNegative(node);
      case INPUT_GAIN -> readBoundedNumber(node);
      case MEASUREMENT_NOISE, INPUT_NOISE ->
          node.isTable() ? readNumberTable(key, node) : (Object) readNonNegative(node);
      case QUANTIZATION -> readNumberTable(key, node);
      case DISTURBANCES -> readDisturbances(node);
      case MEASURED -> readMeasuredNames(node);
      case RESET -> readKeyword(node, "reset rule", List.of("any", "starts"));
      case PLANT -> readPlant(node);
      default -> throw new IllegalArgumentException("No reader for the scenario key " + key);
    };
  }

  private Map<String, Object> readNumberTable(String key, TomlNode node) {
    var numbers = new TreeMap<String, Object>();
    for (TomlEntry entry : node.getEntries()) {
      recordLocation(key + "." + entry.name(), entry.node());
      numbers.put(entry.name(), readNonNegative(entry.node()));
    }
    return Collections.unmodifiableMap(numbers);
  }

  private List<String> readMeasuredNames(TomlNode node) {
    var names = new TreeSet<String>();
    for (TomlNode item : node.getItemsOrSelf()) {
      recordLocation(MEASURED + "." + item.asString(), item);
      if (!names.add(item.asString())) {
        throw item.createError(ScenarioError.DUPLICATE_MEASURED_STATE, item.asString());
      }
    }
    if (names.isEmpty()) {
      throw node.createError(ScenarioError.NO_MEASURED_STATE);
    }
    return List.copyOf(names);
  }

  private List<Map<String, Object>> readDisturbances(TomlNode node) {
    List<TomlNode> items = node.getItemsOrSelf();
    if (items.size() > MAX_DISTURBANCE_COUNT) {
      throw node.createError(
          ScenarioError.TOO_MANY_DISTURBANCES, MAX_DISTURBANCE_COUNT, items.size());
    }
    var disturbances = new ArrayList<Map<String, Object>>();
    for (TomlNode item : items) {
      recordLocation(DISTURBANCES + "." + disturbances.size(), item);
      disturbances.add(readDisturbance(item));
    }
    return List.copyOf(disturbances);
  }

  private Map<String, Object> readDisturbance(TomlNode node) {
    node.requireKnownKeys("input", "shape", "amplitude", "start", "duration", "period");
    String example = "{ input = \"u\", shape = \"pulse\", amplitude = 1, start = 2, duration = 1 }";
    String shape =
        readKeyword(node.getChild("shape", example), "shape", List.of("step", "pulse", "sine"));
    var fields = new TreeMap<String, Object>();
    fields.put("input", node.getChild("input", example).asString());
    fields.put("shape", shape);
    fields.put("amplitude", readBoundedNumber(node.getChild("amplitude", example)));
    fields.put("start", node.findChild("start").map(this::readNonNegative).orElse(0.0));
    node.findChild("period")
        .ifPresent(period -> {
          if (!shape.equals("sine")) {
            throw period.createError(ScenarioError.PERIOD_WITHOUT_SINE);
          }
          fields.put("period", readPositive(period));
        });
    boolean mayPersist = shape.equals("step") || fields.containsKey("period");
    if (!mayPersist || node.findChild("duration").isPresent()) {
      fields.put("duration", readPositive(node.getChild("duration", example)));
    }
    return Collections.unmodifiableMap(fields);
  }

  private Map<String, Object> readPlant(TomlNode node) {
    PlantFile file;
    if (node.isTable()) {
      String example = "plant = \"actual.toml\"";
      node.requireKnownKeys("name", "text");
      file =
          new PlantFile(
              node.getChild("name", example).asString(), node.getChild("text", example).asString());
    } else {
      String path = node.asString();
      file = node.computeAt(() -> plantLoader.apply(path));
    }
    return Collections.unmodifiableMap(
        new TreeMap<>(Map.of("name", file.name(), "text", file.text())));
  }

  private static String readKeyword(TomlNode node, String kind, List<String> keywords) {
    String keyword = node.asString().toLowerCase(Locale.ROOT);
    if (!keywords.contains(keyword)) {
      throw node.locateError(NameSuggester.createUnknownNameError(kind, keyword, keywords));
    }
    return keyword;
  }

  private double readPositive(TomlNode node) {
    double value = readBoundedNumber(node);
    if (value <= 0) {
      throw node.createError(ScenarioError.NON_POSITIVE_SCENARIO_VALUE, value);
    }
    return value;
  }

  private double readNonNegative(TomlNode node) {
    double value = readBoundedNumber(node);
    if (value < 0) {
      throw node.createError(ScenarioError.NEGATIVE_SCENARIO_VALUE, value);
    }
    return value;
  }

  private double readBoundedNumber(TomlNode node) {
    // Adding 0 turns −0 into 0, so that equal scenarios have equal JSON.
    double value = numberReader.applyAsDouble(node) + 0.0;
    if (!(Math.abs(value) <= MAX_MAGNITUDE)) {
      throw node.createError(ScenarioError.SCENARIO_VALUE_TOO_LARGE, MAX_MAGNITUDE, value);
    }
    return value;
  }

  private void recordLocation(String key, TomlNode node) {
    List<ErrorLocation> nodeLocations = node.getLocations();
    locations.put(key, keepsPositions ? nodeLocations : List.of(nodeLocations.getLast()));
  }
}
