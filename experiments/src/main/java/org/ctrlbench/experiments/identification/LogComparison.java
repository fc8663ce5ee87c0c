package org.ctrlbench.experiments.identification;

import static org.ctrlbench.envs.NumberFormats.formatNumber;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.experiments.study.LogSource;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.study.StudyTask;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.models.identification.IdentificationSummary;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.run.AnalyzedLogs;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;

/// A comparison whose methods learn from logs. The identified plant is the `plant` file of its
/// scenario, so scoring and reports need neither the logs nor another identification.
///
/// @param logs must have passed validation
public record LogComparison(Task task, List<Path> files, AnalyzedLogs logs) {
  private static final String PLANT_NAME = "identified";
  private static final String BASELINE_METHOD = "lqr";

  /// Returns the identified plant with its delay and sensors.
  public PlantSpec createPlant() {
    ScenarioSpec scenario = logs.createScoringScenario();
    String text = IdentifiedTaskWriter.formatTask(task, getSummary(), scenario);
    return new PlantSpec(
        Map.of(), scenario.with(ScenarioSpec.PLANT, Map.of("name", PLANT_NAME, "text", text)));
  }

  /// Returns nominal LQR and every method that learns from logs with its default settings.
  public static List<String> listDefaultMethods(Trainer trainer, PlantSpec plant) {
    return Methods.loadAll().stream()
        .map(Method::name)
        .filter(name ->
            name.equals(BASELINE_METHOD)
                || trainer
                    .trial(Request.of(name).withPlant(plant))
                    .getLogUnsupportedReason()
                    .isEmpty())
        .toList();
  }

  /// Returns `trial` with the identified equations in its test, whose scenario replaces that of the
  /// training as a whole.
  public static TrialSpec keepPlantInTest(TrialSpec trial) {
    PlantSpec test = trial.test();
    if (test == null || test.scenario().findPlantFile().isPresent()) {
      return trial;
    }
    String[] otherKeys =
        ScenarioSpec.KEYS.stream()
            .filter(key -> !key.equals(ScenarioSpec.PLANT))
            .toArray(String[]::new);
    return trial.withTest(
        new PlantSpec(
            test.actual(), test.scenario().withOverrides(trial.scenario().without(otherKeys))));
  }

  /// Returns the study of `trials`, which have the plant of [#createPlant].
  public Study createStudy(StudyTask studyTask, List<TrialSpec> trials) {
    var source =
        new LogSource(
            files.stream().distinct().map(file -> file.toAbsolutePath().toString()).toList(),
            logs.getDigests(),
            logs.getReport().settings(),
            logs.knownScenario());
    return new Study(
        "Comparison on %s, from %s".formatted(task.name(), logs.getReport().formatFileNames()),
        List.of(describePlant()),
        List.of(studyTask.withLogs(source)),
        trials,
        List.of(),
        List.of(),
        List.of());
  }

  private String describePlant() {
    IdentificationSummary summary = getSummary();
    return ("Every controller is scored on the plant identified from %s, not on the real plant."
            + " Its held-out error is %s. ctrl identify prints its estimates.")
        .formatted(
            logs.getReport().formatFileNames(),
            summary.validation().unexplained().entrySet().stream()
                .map(e -> "%s %% in %s".formatted(formatNumber(100 * e.getValue(), 2), e.getKey()))
                .collect(Collectors.joining(", ")));
  }

  private IdentificationSummary getSummary() {
    return logs.findPlant().orElseThrow().summary();
  }
}
