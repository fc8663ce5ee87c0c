package org.ctrlbench.experiments.study;

import static org.ctrlbench.experiments.study.StudyNodes.findInheritedKey;
import static org.ctrlbench.experiments.study.StudyNodes.findKey;
import static org.ctrlbench.experiments.study.StudyNodes.getElements;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.experiments.study.MeasurementSpec.CostMapSpec;
import org.ctrlbench.experiments.study.MeasurementSpec.MonteCarloSpec;
import org.ctrlbench.experiments.study.MeasurementSpec.ReferenceCurve;
import org.ctrlbench.experiments.study.MeasurementSpec.StepResponseSpec;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.run.SettingsBinder;
import org.ctrlbench.models.run.Trainer;

/// One element of a study file's `tasks`.
///
/// @param conditions the plants, budgets and tests of the methods that set none of their own
/// @param trainingBounds the box from which `from = "random"` draws
record TaskEntry(
    TomlNode node,
    Trainer trainer,
    StudyTask studyTask,
    ConditionGrid conditions,
    Optional<StateBounds> trainingBounds) {

  static TaskEntry readEntry(TomlNode node, TomlNode root, Path baseDirectory) {
    if (node.isTable()) {
      node.requireKnownKeys(
          "task",
          "actual",
          "scenario",
          "budget",
          "test",
          "starts",
          "training_box",
          "optimum",
          "robustness",
          "learning_curve",
          "quoted_curves",
          "map",
          "random_starts",
          "steps");
    }
    TomlNode nameNode = node.isTable() ? node.getChild("task", "task = \"pendulum\"") : node;
    String name = nameNode.asString();
    boolean isPath = name.contains(".") || name.contains("/");
    Trainer trainer =
        nameNode.computeAt(
            () -> new Trainer(Tasks.load(isPath ? baseDirectory.resolve(name).toString() : name)));
    Task task = trainer.getTask();
    Methods.checkMethodTables(task);
    MeasurementSpec measurements = readMeasurements(node, root, trainer);
    List<double[]> initialStates =
        findKey(node, "starts").map(list -> StudyNodes.readStates(list, task)).orElse(List.of());
    return new TaskEntry(
        node,
        trainer,
        StudyTask.of(task, initialStates, measurements),
        ConditionGrid.DEFAULT.withKeys(
            key -> findInheritedKey(node, root, key), trainer, baseDirectory),
        findKey(node, "training_box").map(table -> readBounds(table, task)));
  }

  String getName() {
    return studyTask.name();
  }

  /// Rejects a measurement that names a label other than `labels`.
  void checkMeasurementLabels(List<String> labels) {
    MeasurementSpec measurements = studyTask.measurements();
    var usedLabels = new ArrayList<String>();
    CostMapSpec costMap = measurements.costMap();
    if (costMap != null) {
      Stream.ofNullable(costMap.labels()).forEach(usedLabels::addAll);
      Stream.ofNullable(costMap.baselineLabel()).forEach(usedLabels::add);
    }
    for (StepResponseSpec step : measurements.stepResponses()) {
      Stream.ofNullable(step.labels()).forEach(usedLabels::addAll);
    }
    usedLabels.forEach(label -> StudyNodes.requireKnownName(node, "label", label, labels));
  }

  private static MeasurementSpec readMeasurements(TomlNode node, TomlNode root, Trainer trainer) {
    Task task = trainer.getTask();
    return new MeasurementSpec(
        findInheritedKey(node, root, "optimum").map(TomlNode::asBoolean).orElse(true),
        findKey(node, "learning_curve").map(TomlNode::asBoolean).orElse(false),
        getElements(node, "quoted_curves").stream()
            .map(table -> SettingsBinder.readTable(table, ReferenceCurve.class))
            .toList(),
        findKey(node, "map").map(table -> readCostMap(table, task)).orElse(null),
        findKey(node, "random_starts").map(table -> readMonteCarlo(table, task)).orElse(null),
        getElements(node, "steps").stream().map(table -> readStepResponse(table, task)).toList(),
        findInheritedKey(node, root, "robustness")
            .flatMap(value -> RobustnessSpecReader.readSpec(value, trainer))
            .orElse(null));
  }

  private static StateBounds readBounds(TomlNode table, Task task) {
    var halfWidths = new TreeMap<String, Double>();
    table
        .getEntries("state", task.equations().getStateNames())
        .forEach(entry -> halfWidths.put(entry.name(), entry.node().asDouble()));
    return StateBounds.of(task, halfWidths);
  }

  private static CostMapSpec readCostMap(TomlNode table, Task task) {
    if (task.equations().getStates().size() < 2) {
      throw table.createError(StudyError.COST_MAP_NEEDS_TWO_STATES);
    }
    return SettingsBinder.readTable(table, CostMapSpec.class);
  }

  private static MonteCarloSpec readMonteCarlo(TomlNode table, Task task) {
    // The bounds are read only to check their state names, with positions.
    readBounds(table.getChild("box", "box = { theta = 1.5 }"), task);
    for (TomlNode criterion : getElements(table, "success")) {
      readBounds(criterion.getChild("within", "within = { theta = 0.1 }"), task);
    }
    return SettingsBinder.readTable(table, MonteCarloSpec.class);
  }

  private static StepResponseSpec readStepResponse(TomlNode table, Task task) {
    StepResponseSpec step = SettingsBinder.readTable(table, StepResponseSpec.class);
    List<String> stateNames = task.equations().getStateNames();
    StudyNodes.requireKnownName(table, "state", step.output(), stateNames);
    int stateIndex = stateNames.indexOf(step.output());
    double[] initialState = step.from();
    if (initialState != null) {
      table.runAt(() -> task.requireState(initialState));
    } else if (!hasIntegrator(task.getCoordinates(), stateIndex)) {
      throw table.createError(StudyError.COMMAND_WITHOUT_INTEGRATOR, step.output());
    }
    double stepSize =
        initialState != null
            ? task.frame().getTrim().getState(stateIndex) - initialState[stateIndex]
            : Objects.requireNonNull(step.command());
    if (stepSize == 0) {
      throw table.createError(StudyError.ZERO_STEP, step.output());
    }
    return step;
  }

  /// Returns whether the output of an integrator depends on the physical state `stateIndex`.
  private static boolean hasIntegrator(Coordinates coordinates, int stateIndex) {
    return coordinates.integrators().stream()
        .anyMatch(integrator -> coordinates.Sx()[integrator.outputIndex()][stateIndex] != 0);
  }
}
