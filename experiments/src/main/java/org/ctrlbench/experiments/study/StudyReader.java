package org.ctrlbench.experiments.study;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import org.ctrlbench.envs.toml.TomlNode;

/// Expands a study file into the product tasks × methods × sweeps × actual plants × scenarios ×
/// budgets × seeds × initial states × test plants.
final class StudyReader {
  static final int MAX_TRIAL_COUNT = Study.MAX_TRIAL_COUNT;
  static final int FORMAT_VERSION = 2;

  private StudyReader() {}

  /// Parses the root table of a study file.
  ///
  /// @param baseDirectory the directory against which paths in the file are resolved
  /// @param learnerNames the external learners that the study may name
  static Study parseStudy(
      TomlNode root, Path baseDirectory, String defaultTitle, List<String> learnerNames) {
    root.requireFormatVersion(FORMAT_VERSION);
    root.requireKnownKeys(
        "format_version",
        "title",
        "notes",
        "tasks",
        "methods",
        "seeds",
        "preset",
        "actual",
        "scenario",
        "budget",
        "test",
        "tune",
        "optimum",
        "robustness",
        "tables",
        "figures");
    root.findChild("tune").ifPresent(table -> table.requireKnownKeys("trials", "seeds", "starts"));
    List<TaskEntry> tasks = readTasks(root, baseDirectory);
    List<String> taskNames = tasks.stream().map(TaskEntry::getName).toList();
    List<MethodEntry> methods =
        getRequiredElements(root, "methods", "methods = [\"lqr\", \"ipa\"]").stream()
            .flatMap(node ->
                MethodEntry.getNameNodes(node).stream()
                    .map(name ->
                        new MethodEntry(node, name, root, taskNames, baseDirectory, learnerNames)))
            .toList();
    var trials = new ArrayList<TrialSpec>();
    var tunings = new ArrayList<TuningSpec>();
    for (TaskEntry task : tasks) {
      trials.addAll(createTrials(task, methods, MAX_TRIAL_COUNT - trials.size(), tunings));
    }
    var layoutReader = new ReportLayoutReader(trials);
    return new Study(
        root.findChild("title").map(TomlNode::asString).orElse(defaultTitle),
        StudyNodes.getStrings(root, "notes"),
        tasks.stream().map(TaskEntry::studyTask).toList(),
        List.copyOf(trials),
        StudyNodes.getElements(root, "tables").stream().map(layoutReader::readTable).toList(),
        StudyNodes.getElements(root, "figures").stream().map(layoutReader::readFigure).toList(),
        tunings);
  }

  private static List<TaskEntry> readTasks(TomlNode root, Path baseDirectory) {
    var tasksByName = new LinkedHashMap<String, TaskEntry>();
    String example = "tasks = [\"pendulum\", \"my-plant.toml\"]";
    for (TomlNode node : getRequiredElements(root, "tasks", example)) {
      TaskEntry task = TaskEntry.readEntry(node, root, baseDirectory);
      if (tasksByName.putIfAbsent(task.getName(), task) != null) {
        throw node.createError(StudyError.DUPLICATE_TASK, task.getName());
      }
    }
    return List.copyOf(tasksByName.values());
  }

  /// Also adds the searches of `methods` on `task` to `tunings`.
  private static List<TrialSpec> createTrials(
      TaskEntry task, List<MethodEntry> methods, int maxCount, List<TuningSpec> tunings) {
    var trials = new ArrayList<TrialSpec>();
    var labels = new HashSet<String>();
    for (MethodEntry method : methods) {
      if (method.appliesToTask(task.getName())) {
        method.addUniqueLabel(labels);
        List<TrialSpec> methodTrials = method.createTrials(task, maxCount - trials.size());
        trials.addAll(methodTrials);
        method.readTuning(task, methodTrials).ifPresent(tunings::add);
      }
    }
    task.checkMeasurementLabels(trials.stream().map(TrialSpec::getLabel).distinct().toList());
    return trials;
  }

  private static List<TomlNode> getRequiredElements(TomlNode root, String key, String example) {
    List<TomlNode> elements = StudyNodes.getElements(root, key);
    if (elements.isEmpty()) {
      throw root.createError(StudyError.EMPTY_SECTION, key, example);
    }
    return elements;
  }
}
