package org.ctrlbench.experiments.study;

import static org.ctrlbench.experiments.study.StudyNodes.findInheritedKey;
import static org.ctrlbench.experiments.study.StudyNodes.findKey;
import static org.ctrlbench.experiments.study.StudyReader.MAX_TRIAL_COUNT;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.store.ModelFile;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/// One element of a study file's `methods`, with its settings, sweeps, initial states and seeds.
final class MethodEntry {
  private final TomlNode node;
  private final TomlNode root;
  private final Path baseDirectory;
  private final String method;
  private final String label;
  private final Preset preset;
  private final List<String> taskNames;
  private final List<String> settings;

  /// For each point of the sweep, its assignments `key=value`.
  private final List<List<String>> sweepPoints;

  private final long[] seeds;
  private final @Nullable String model;
  private final @Nullable String learner;

  MethodEntry(
      TomlNode node,
      TomlNode nameNode,
      TomlNode root,
      List<String> studyTaskNames,
      Path baseDirectory,
      List<String> learnerNames) {
    Optional<TomlNode> learnerNode = findKey(node, "learner");
    String name = nameNode.asString();
    this.learner = learnerNode.isPresent() || learnerNames.contains(name) ? name : null;
    if (learner != null && !learnerNames.contains(name)) {
      throw nameNode.createError(StudyError.LEARNER_MISSING, name);
    }
    if (node.isTable() && learner != null) {
      node.requireKnownKeys(
          learnerNode.isPresent() ? "learner" : "method",
          "label",
          "tasks",
          "seeds",
          "actual",
          "scenario",
          "budget",
          "test");
    } else if (node.isTable()) {
      node.requireKnownKeys(
          "method",
          "label",
          "preset",
          "tasks",
          "settings",
          "sweep",
          "seeds",
          "from",
          "model",
          "actual",
          "scenario",
          "budget",
          "test",
          "tune");
    }
    this.node = node;
    this.root = root;
    this.baseDirectory = baseDirectory;
    this.method = learner != null ? name : nameNode.computeAt(() -> Methods.named(name)).name();
    this.label = findKey(node, "label").map(TomlNode::asString).orElse(method);
    this.preset =
        findInheritedKey(node, root, "preset").map(MethodEntry::readPreset).orElse(Preset.DEFAULT);
    this.taskNames =
        findKey(node, "tasks")
            .map(list -> readTaskNames(list, studyTaskNames))
            .orElse(studyTaskNames);
    this.settings =
        findKey(node, "settings").stream()
            .flatMap(table -> flattenTable("", Json.parse(table.toJson())))
            .map(setting -> formatAssignment(setting.getKey(), setting.getValue()))
            .toList();
    this.sweepPoints = findKey(node, "sweep").map(this::readSweep).orElse(List.of(List.of()));
    this.model =
        findKey(node, "model").map(TomlNode::asString).map(this::resolveModel).orElse(null);
    this.seeds =
        findInheritedKey(node, root, "seeds").map(MethodEntry::readSeeds).orElse(new long[] {0});
  }

  /// Returns the names in an element of `methods`. Each is an entry with the element's other keys.
  static List<TomlNode> getNameNodes(TomlNode node) {
    if (!node.isTable()) {
      return List.of(node);
    }
    TomlNode names =
        node.findChild("learner").orElseGet(() -> node.getChild("method", "method = \"ipa\""));
    if (names.getItemsOrSelf().isEmpty()) {
      throw names.createError(StudyError.EMPTY_SECTION, "method", "method = \"ipa\"");
    }
    return names.getItemsOrSelf();
  }

  boolean appliesToTask(String taskName) {
    return taskNames.contains(taskName);
  }

  /// Adds this entry's label to the `labels` of a task, which must not contain it yet.
  void addUniqueLabel(Set<String> labels) {
    if (!labels.add(label)) {
      throw node.createError(StudyError.DUPLICATE_LABEL, label);
    }
  }

  /// Creates at most `maxCount` trials on `task`, and checks their settings.
  List<TrialSpec> createTrials(TaskEntry task, int maxCount) {
    // Scoring a saved model does not depend on a seed.
    long[] trialSeeds = model == null ? seeds : new long[] {0};
    ConditionGrid conditions =
        task.conditions().withKeys(key -> findKey(node, key), task.trainer(), baseDirectory);
    double trialCount =
        conditions.countTrials()
            * sweepPoints.size()
            * trialSeeds.length
            * readInitialStates(task, 0).size();
    if (trialCount > maxCount) {
      throw node.createError(StudyError.TOO_MANY_TRIALS, MAX_TRIAL_COUNT);
    }
    var trials = new ArrayList<TrialSpec>();
    for (List<String> sweptSettings : sweepPoints) {
      Request baseRequest =
          Request.of(method).withPreset(preset).withSettings(settings).withSettings(sweptSettings);
      for (Request condition : conditions.expandRequest(baseRequest)) {
        for (long seed : trialSeeds) {
          for (Optional<double[]> initialState : readInitialStates(task, seed)) {
            Request request = initialState.map(condition::withInitialState).orElse(condition);
            trials.addAll(
                TrialSpec.create(
                        task.getName(),
                        label,
                        sweptSettings,
                        request.withSeed(seed),
                        model,
                        null,
                        learner)
                    .expandTests(conditions.tests()));
          }
        }
      }
      if (learner == null) {
        node.computeAt(() -> task.trainer().trial(trials.getLast().createRequest(1)));
      }
    }
    // The parameter values were checked under the first scenario only.
    trials.stream()
        .map(TrialSpec::getScoredPlant)
        .filter(plant -> !plant.scenario().isEmpty())
        .distinct()
        .forEach(plant -> node.runAt(() -> task.trainer().checkPlant(plant)));
    return trials;
  }

  /// Reads `tune`, given this entry's `trials` on `task`.
  Optional<TuningSpec> readTuning(TaskEntry task, List<TrialSpec> trials) {
    return findKey(node, "tune")
        .map(table -> {
          TuningSpec tuning =
              new TuningReader(table, root, task.trainer(), trials.getFirst()).readSpec();
          double trialCount =
              (double) tuning.selectTrainings(trials).size()
                  * tuning.candidateCount()
                  * tuning.seedCount();
          if (trialCount > MAX_TRIAL_COUNT) {
            throw table.createError(StudyError.TOO_MANY_TRIALS, MAX_TRIAL_COUNT);
          }
          return tuning;
        });
  }

  /// Reads `from`. An empty element stands for the method's default initial state.
  private List<Optional<double[]>> readInitialStates(TaskEntry task, long seed) {
    TomlNode from = findKey(node, "from").orElse(null);
    if (from == null) {
      return List.of(Optional.empty());
    }
    List<double[]> states =
        !from.isString()
            ? StudyNodes.readStates(from, task.trainer().getTask())
            : switch (from.asString().toLowerCase(Locale.ROOT)) {
              case "starts" -> task.trainer().getProblem().scales().initialStates();
              case "random" ->
                  task.trainingBounds()
                      .orElseThrow(
                          () -> from.createError(StudyError.TRAINING_BOX_MISSING, task.getName()))
                      .sampleStates(1, seed, "training");
              default -> List.of();
            };
    if (states.isEmpty()) {
      throw from.createError(StudyError.INVALID_INITIAL_STATES);
    }
    return states.stream().map(Optional::of).toList();
  }

  /// Reads the Cartesian product of the swept settings' values.
  private List<List<String>> readSweep(TomlNode table) {
    List<List<String>> product = List.of(List.of());
    for (var setting : flattenTable("", Json.parse(table.toJson())).toList()) {
      JsonNode values = setting.getValue();
      if (!values.isArray() || values.isEmpty()) {
        throw table.createError(StudyError.SWEEP_NOT_A_LIST, setting.getKey());
      }
      if ((long) product.size() * values.size() > MAX_TRIAL_COUNT) {
        throw table.createError(StudyError.TOO_MANY_TRIALS, MAX_TRIAL_COUNT);
      }
      var extendedProduct = new ArrayList<List<String>>();
      for (List<String> partialPoint : product) {
        for (JsonNode value : values) {
          String assignment = formatAssignment(setting.getKey(), value);
          extendedProduct.add(Stream.concat(partialPoint.stream(), Stream.of(assignment)).toList());
        }
      }
      product = extendedProduct;
    }
    return product.stream().distinct().toList();
  }

  /// Formats `key=value`. The path of a model file is resolved against the study's directory.
  private String formatAssignment(String key, JsonNode value) {
    boolean isModelFile = value.isString() && value.asString().endsWith(ModelFile.EXTENSION);
    JsonNode resolvedValue =
        isModelFile ? StringNode.valueOf(resolveModel(value.asString())) : value;
    return key + "=" + SettingsTomlWriter.formatValue(resolvedValue);
  }

  /// Resolves `name` against the study's directory, unless it can only be a pretrained model.
  private String resolveModel(String name) {
    Path file = baseDirectory.resolve(name);
    return Files.isRegularFile(file) || name.contains(".") ? file.toString() : name;
  }

  private static Preset readPreset(TomlNode node) {
    String name = node.asString();
    return node.computeAt(() -> Preset.parse(name));
  }

  private static List<String> readTaskNames(TomlNode list, List<String> studyTaskNames) {
    for (TomlNode element : list.getItemsOrSelf()) {
      StudyNodes.requireKnownName(element, "task", element.asString(), studyTaskNames);
    }
    return list.getItemsOrSelf().stream().map(TomlNode::asString).toList();
  }

  /// Reads a list of seeds, or a count n for the seeds 0 to n − 1.
  private static long[] readSeeds(TomlNode node) {
    for (TomlNode element : node.getItemsOrSelf()) {
      if (element.asDouble() != Math.rint(element.asDouble())) {
        throw element.createError(StudyError.NOT_AN_INTEGER, element.asDouble());
      }
    }
    double count = node.isList() ? node.getItems().size() : node.asDouble();
    if (count < 1 || count > MAX_TRIAL_COUNT) {
      throw node.createError(StudyError.INVALID_SEED_COUNT, MAX_TRIAL_COUNT, count);
    }
    return node.isList()
        ? node.getItems().stream().mapToLong(seed -> (long) seed.asDouble()).distinct().toArray()
        : LongStream.range(0, (long) count).toArray();
  }

  /// Returns the values of nested tables by dotted key.
  private static Stream<Map.Entry<String, JsonNode>> flattenTable(String prefix, JsonNode table) {
    return table
        .propertyStream()
        .flatMap(entry ->
            entry.getValue().isObject()
                ? flattenTable(prefix + entry.getKey() + ".", entry.getValue())
                : Stream.of(Map.entry(prefix + entry.getKey(), entry.getValue())));
  }
}
