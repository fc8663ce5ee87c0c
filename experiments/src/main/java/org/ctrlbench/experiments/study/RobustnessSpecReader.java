package org.ctrlbench.experiments.study;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoublePredicate;
import java.util.stream.IntStream;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.experiments.study.MeasurementSpec.SuccessCriterion;
import org.ctrlbench.experiments.study.RobustnessSpec.PushSpec;
import org.ctrlbench.experiments.study.RobustnessSpec.SweepSpec;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.SettingsBinder;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.numerics.Internal;

/// Reads the value of a study's key `robustness`.
@Internal
public final class RobustnessSpecReader {
  /// The prefix of the sweep of a parameter that has the name of another perturbation.
  public static final String PARAMETER_PREFIX = "parameter.";

  private static final int MAX_COUNT = 1000;
  private static final int MAX_PULSE_COUNT = 10;

  private RobustnessSpecReader() {}

  /// Reads `true`, `false` or a table. The result is empty for `false`.
  public static Optional<RobustnessSpec> readSpec(TomlNode node, Trainer trainer) {
    Task task = trainer.getTask();
    RobustnessSpec defaults = RobustnessSpec.DEFAULT;
    if (!node.isTable()) {
      return node.asBoolean() ? Optional.of(defaults) : Optional.empty();
    }
    node.requireKnownKeys(
        "count", "sample_time", "draws", "starts", "success", "min_success_rate", "levels");
    int levelCount = readInteger(node, "count", 2, MAX_COUNT, defaults.levelCount());
    return Optional.of(
        new RobustnessSpec(
            levelCount,
            node.findChild("sample_time").map(time -> readSampleTime(time, trainer)).orElse(null),
            readInteger(node, "draws", 1, MAX_COUNT, defaults.drawCount()),
            node.findChild("starts").map(list -> readStates(list, task)).orElse(List.of()),
            node.findChild("success").map(table -> readCriterion(table, task)).orElse(null),
            node.findChild("min_success_rate")
                .map(rate ->
                    readNumber(rate, "a number above 0 and at most 1", x -> x > 0 && x <= 1))
                .orElse(defaults.minSuccessRate()),
            node.findChild("levels")
                .map(table -> readSweeps(table, task, levelCount))
                .orElse(List.of())));
  }

  /// Returns the name of the sweep of the parameter `parameterName`.
  public static String formatSweepName(String parameterName) {
    return findPerturbation(parameterName) == Perturbation.PARAMETER
        ? parameterName
        : PARAMETER_PREFIX + parameterName;
  }

  private static double readSampleTime(TomlNode node, Trainer trainer) {
    double seconds = readPositive(node);
    ScenarioSpec scenario = ScenarioSpec.IDEAL.with(ScenarioSpec.SAMPLE_TIME, seconds);
    node.runAt(() -> trainer.checkPlant(new PlantSpec(Map.of(), scenario)));
    return seconds;
  }

  private static List<List<Double>> readStates(TomlNode list, Task task) {
    return requireLength(list, StudyNodes.readStates(list, task), MAX_COUNT).stream()
        .map(x -> Arrays.stream(x).boxed().toList())
        .toList();
  }

  private static SuccessCriterion readCriterion(TomlNode table, Task task) {
    table
        .getChild("within", "within = { theta = 0.1 }")
        .getEntries("state", task.equations().getStateNames())
        .forEach(entry -> readPositive(entry.node()));
    return SettingsBinder.readTable(table, SuccessCriterion.class);
  }

  private static List<SweepSpec> readSweeps(TomlNode table, Task task, int levelCount) {
    var names = new ArrayList<String>();
    task.equations().getParameterNames().forEach(name -> names.add(formatSweepName(name)));
    Arrays.stream(Perturbation.values())
        .filter(perturbation -> perturbation != Perturbation.PARAMETER)
        .forEach(perturbation -> names.add(perturbation.getKey()));
    return requireLength(table, table.getEntries("perturbation", names), MAX_COUNT).stream()
        .map(entry -> readSweep(entry.name(), entry.node(), task, levelCount))
        .toList();
  }

  private static Perturbation findPerturbation(String name) {
    return Arrays.stream(Perturbation.values())
        .filter(perturbation -> perturbation.getKey().equals(name))
        .findFirst()
        .orElse(Perturbation.PARAMETER);
  }

  private static SweepSpec readSweep(String name, TomlNode node, Task task, int levelCount) {
    Perturbation perturbation = findPerturbation(name);
    if (!node.isTable()) {
      return new SweepSpec(
          name, perturbation, readValues(node, perturbation), List.of(), name, PushSpec.DEFAULT);
    }
    var keys = new ArrayList<>(List.of("values", "from", "to", "count", "group"));
    if (perturbation.isNoise() || perturbation == Perturbation.PUSHES) {
      keys.add("of");
    }
    if (perturbation == Perturbation.PUSHES) {
      keys.addAll(List.of("pulses", "duration", "random"));
    }
    node.requireKnownKeys(keys.toArray(String[]::new));
    List<Double> levels = readLevels(node, perturbation, levelCount);
    List<String> targets =
        node.findChild("of").map(list -> readTargets(list, perturbation, task)).orElse(List.of());
    if (levels.isEmpty() && !targets.isEmpty()) {
      throw node.createError(RobustnessSpecError.TARGETS_WITHOUT_LEVELS);
    }
    return new SweepSpec(
        name,
        perturbation,
        levels,
        targets,
        node.findChild("group").map(TomlNode::asString).orElse(name),
        new PushSpec(
            readInteger(node, "pulses", 1, MAX_PULSE_COUNT, PushSpec.DEFAULT.pulseCount()),
            node.findChild("duration").map(RobustnessSpecReader::readDurations).orElse(List.of()),
            node.findChild("random").map(TomlNode::asBoolean).orElse(false)));
  }

  /// Returns no levels for a table that gives none.
  private static List<Double> readLevels(
      TomlNode table, Perturbation perturbation, int levelCount) {
    Optional<TomlNode> values = table.findChild("values");
    if (List.of("from", "to", "count").stream().allMatch(key -> table.findChild(key).isEmpty())) {
      return values.map(list -> readValues(list, perturbation)).orElse(List.of());
    }
    if (values.isPresent()) {
      throw table.createError(RobustnessSpecError.AMBIGUOUS_LEVELS);
    }
    double from = readLevel(table.getChild("from", "from = 0"), perturbation);
    double to = readLevel(table.getChild("to", "to = 0.04"), perturbation);
    int count = readInteger(table, "count", 2, MAX_COUNT, levelCount);
    return IntStream.range(0, count)
        .mapToObj(k -> from * ((count - 1 - k) / (count - 1.0)) + to * (k / (count - 1.0)))
        .sorted()
        .toList();
  }

  private static List<Double> readValues(TomlNode list, Perturbation perturbation) {
    return requireLength(list, list.getItemsOrSelf(), MAX_COUNT).stream()
        .map(item -> readLevel(item, perturbation))
        .sorted()
        .toList();
  }

  private static double readLevel(TomlNode node, Perturbation perturbation) {
    return switch (perturbation) {
      case PARAMETER -> readNumber(node, "a finite number", _ -> true);
      case INPUT_GAIN -> readPositive(node);
      default -> readNumber(node, "a finite number of at least 0", value -> value >= 0);
    };
  }

  private static List<String> readTargets(TomlNode list, Perturbation perturbation, Task task) {
    boolean isState = perturbation == Perturbation.MEASUREMENT_NOISE;
    List<String> names =
        isState ? task.equations().getStateNames() : task.equations().getInputNames();
    List<TomlNode> items = requireLength(list, list.getItemsOrSelf(), names.size());
    items.forEach(item ->
        StudyNodes.requireKnownName(item, isState ? "state" : "input", item.asString(), names));
    return items.stream().map(TomlNode::asString).distinct().toList();
  }

  private static List<Double> readDurations(TomlNode list) {
    return requireLength(list, list.getItemsOrSelf(), 2).stream()
        .map(RobustnessSpecReader::readPositive)
        .sorted()
        .toList();
  }

  private static <T> List<T> requireLength(TomlNode node, List<T> items, int maxCount) {
    if (items.isEmpty() || items.size() > maxCount) {
      throw node.createError(RobustnessSpecError.INVALID_LIST_LENGTH, maxCount, items.size());
    }
    return items;
  }

  private static int readInteger(TomlNode table, String key, int min, int max, int defaultValue) {
    return table
        .findChild(key)
        .map(node -> {
          double value = node.asDouble();
          if (!(min <= value && value <= max && value == Math.rint(value))) {
            throw node.createError(RobustnessSpecError.INTEGER_OUT_OF_RANGE, min, max, value);
          }
          return (int) value;
        })
        .orElse(defaultValue);
  }

  private static double readPositive(TomlNode node) {
    return readNumber(node, "a positive, finite number", value -> value > 0);
  }

  private static double readNumber(TomlNode node, String expected, DoublePredicate isValid) {
    double value = node.asDouble();
    if (!Double.isFinite(value) || !isValid.test(value)) {
      throw node.createError(RobustnessSpecError.NUMBER_OUT_OF_RANGE, expected, value);
    }
    return value;
  }
}
