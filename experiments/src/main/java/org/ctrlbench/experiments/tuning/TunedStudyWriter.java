package org.ctrlbench.experiments.tuning;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.scenario.TomlValueWriter;
import org.ctrlbench.envs.toml.TomlSource;
import org.ctrlbench.experiments.storage.OutputDirectory;
import org.ctrlbench.experiments.study.SettingsTomlWriter;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.study.StudyTask;
import org.ctrlbench.experiments.study.TestSpec;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.SettingsBinder;
import org.ctrlbench.models.store.AtomicFile;
import org.ctrlbench.models.store.ModelFile;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/// Writes a study whose trials have their tuned settings as a study file, with the task files that
/// it needs. Running it gives the same trials without the search.
public final class TunedStudyWriter {
  private static final String HEADER =
      """
      # The study with the settings that its random search selected. Run it with: ctrl run %s
      # It is written again with each report, so edit a copy.
      format_version = 2
      """
          .formatted(OutputDirectory.TUNED_STUDY_FILE);

  private final StringBuilder text = new StringBuilder(HEADER);

  private TunedStudyWriter() {}

  /// Writes nothing, and notifies `noticeConsumer`, if the file exists and was not written here.
  public static void writeStudy(
      Study study, Path outputDirectory, Consumer<String> noticeConsumer) {
    Path file = outputDirectory.resolve(OutputDirectory.TUNED_STUDY_FILE);
    if (Files.exists(file) && !hasHeader(file)) {
      noticeConsumer.accept(
          "%s is not from a search, so it is not replaced. Move it, and write the report again."
              .formatted(file));
      return;
    }
    var writer = new TunedStudyWriter();
    writer.appendEntry("title", study.title());
    for (StudyTask task : study.tasks()) {
      String path = OutputDirectory.TUNED_TASK_DIRECTORY + "/" + task.name() + ".toml";
      AtomicFile.writeFile(outputDirectory.resolve(path), task.text());
      writer.appendTask(task, path);
    }
    study.trials().stream()
        .collect(
            Collectors.groupingBy(TrialSpec::getGroupKey, LinkedHashMap::new, Collectors.toList()))
        .values()
        .forEach(writer::appendMethod);
    AtomicFile.writeFile(file, writer.text.toString());
  }

  private static boolean hasHeader(Path file) {
    try {
      return TomlSource.readFile(file).text().startsWith(HEADER);
    } catch (BadInputException _) {
      return false;
    }
  }

  private void appendTask(StudyTask task, String path) {
    text.append("\n[[tasks]]\n");
    appendEntry("task", path);
    appendList("starts", task.initialStates().stream().map(TunedStudyWriter::toList));
    if (!task.measurements().optimum()) {
      appendEntry("optimum", false);
    }
  }

  /// Appends the entry of one label on one task, whose `trials` are a Cartesian product.
  private void appendMethod(List<TrialSpec> trials) {
    TrialSpec first = trials.getFirst();
    text.append("\n[[methods]]\n");
    appendEntry(first.learner() == null ? "method" : "learner", first.method());
    appendEntry("label", first.getLabel());
    appendEntry("tasks", first.task());
    if (first.learner() == null) {
      appendEntry("preset", first.preset());
    }
    String model = first.model();
    if (model != null) {
      appendEntry("model", resolveModel(model));
    }
    if (!first.settings().isEmpty()) {
      JsonNode settings = SettingsBinder.parseAssignments(first.settings());
      text.append("settings = ")
          .append(SettingsTomlWriter.formatValue(resolveModels(settings)))
          .append('\n');
    }
    List<String> seeds =
        trials.stream().map(trial -> Long.toString(trial.seed())).distinct().toList();
    text.append("seeds = ").append(seeds).append('\n');
    appendInitialStates(trials);
    appendTables("actual", trials.stream().map(TrialSpec::actual));
    appendTables("scenario", trials.stream().map(trial -> trial.scenario().toMap()));
    appendTables("budget", trials.stream().map(trial -> trial.budget().toMap()));
    appendList("test", listTests(trials));
  }

  /// A state that was drawn for each seed cannot be written as a list that all seeds share.
  private void appendInitialStates(List<TrialSpec> trials) {
    Map<Long, List<List<Double>>> statesBySeed =
        trials.stream()
            .collect(
                Collectors.groupingBy(
                    TrialSpec::seed,
                    Collectors.flatMapping(
                        trial ->
                            Stream.ofNullable(trial.initialState()).map(TunedStudyWriter::toList),
                        Collectors.toList())));
    if (statesBySeed.values().stream().distinct().count() == 1) {
      appendList("from", statesBySeed.values().iterator().next().stream());
    } else {
      text.append("# Add from = \"random\" here, and the training_box to the task.\n");
    }
  }

  /// A component is omitted from a test if that reproduces the tests of every training plant.
  private static Stream<Map<String, Object>> listTests(List<TrialSpec> trials) {
    Set<PlantSpec> trainingPlants =
        trials.stream().map(TrialSpec::getTrainingPlant).collect(Collectors.toSet());
    Set<List<PlantSpec>> pairs =
        trials.stream()
            .map(trial -> List.of(trial.getTrainingPlant(), trial.getScoredPlant()))
            .collect(Collectors.toSet());
    return trials.stream()
        .flatMap(trial -> Stream.ofNullable(trial.test()))
        .distinct()
        .flatMap(plant ->
            Stream.of(
                    new TestSpec(Optional.of(plant.actual()), Optional.empty()),
                    new TestSpec(
                        Optional.empty(),
                        Optional.of(plant.scenario().without(ScenarioSpec.SAMPLE_TIME))),
                    new TestSpec(Optional.empty(), Optional.of(plant.scenario())),
                    new TestSpec(
                        Optional.of(plant.actual()),
                        Optional.of(plant.scenario().without(ScenarioSpec.SAMPLE_TIME))),
                    new TestSpec(Optional.of(plant.actual()), Optional.of(plant.scenario())))
                .filter(test ->
                    trainingPlants.stream()
                        .allMatch(
                            training -> pairs.contains(List.of(training, test.applyTo(training)))))
                .filter(test -> trainingPlants.stream().map(test::applyTo).anyMatch(plant::equals))
                .limit(1))
        .map(test -> {
          var table = new LinkedHashMap<String, Object>();
          test.actual().ifPresent(actual -> table.put("actual", actual));
          test.scenario().ifPresent(scenario -> table.put("scenario", scenario.toMap()));
          return table;
        });
  }

  /// The paths of a study are relative to the working directory, and those in a file to that file.
  private static String resolveModel(String name) {
    return name.endsWith(ModelFile.EXTENSION) ? Path.of(name).toAbsolutePath().toString() : name;
  }

  private static JsonNode resolveModels(JsonNode settings) {
    settings.properties().forEach(entry -> entry.setValue(resolveModels(entry.getValue())));
    return settings.isString() ? StringNode.valueOf(resolveModel(settings.asString())) : settings;
  }

  /// Appends nothing if the only table is the empty one, which is the default.
  private void appendTables(String key, Stream<? extends Map<String, ?>> tables) {
    List<? extends Map<String, ?>> distinctTables = tables.distinct().toList();
    if (distinctTables.size() > 1 || !distinctTables.getFirst().isEmpty()) {
      appendEntry(key, distinctTables);
    }
  }

  private void appendList(String key, Stream<?> items) {
    List<?> distinctItems = items.distinct().toList();
    if (!distinctItems.isEmpty()) {
      appendEntry(key, distinctItems);
    }
  }

  private void appendEntry(String key, Object value) {
    text.append(TomlValueWriter.formatEntry(key, value)).append('\n');
  }

  private static List<Double> toList(double[] state) {
    return Arrays.stream(state).boxed().toList();
  }
}
