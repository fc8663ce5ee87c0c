package org.ctrlbench.experiments.measurement;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.toml.TomlSource;
import org.ctrlbench.experiments.measurement.LearningCurveAnalysis.TrialCurve;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.study.MeasurementSpec;
import org.ctrlbench.experiments.study.Studies;
import org.ctrlbench.experiments.study.StudyTask;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.store.PretrainedModels;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/// Reads the learning curves that were recorded with a pretrained model: those of its own seed and
/// of further seeds, whose networks do not ship.
final class PretrainedLearningCurve {
  private static final String FILE_NAME = "learning-curves.json";

  /// @param costs the mean cost after each iteration, from 0; null where a trajectory diverged
  /// @param hasNetwork false if training ended without a result
  private record SeedCurve(
      long seed,
      String status,
      @Nullable Double meanCost,
      boolean hasNetwork,
      List<@Nullable Double> costs) {}

  private record ModelCurves(String task, List<SeedCurve> seeds) {}

  private PretrainedLearningCurve() {}

  /// Returns no curves unless they were recorded on the same plant and initial states.
  static List<TrialCurve> readCurves(PlantResults plant, String modelName) {
    MeasurementSpec.MonteCarloSpec requestedSpec = plant.measurements().monteCarlo();
    if (requestedSpec == null
        || !plant.measurements().learningCurve()
        || !PretrainedModels.listNames().contains(modelName)) {
      return List.of();
    }
    String json = TomlSource.readFile(PretrainedModels.getFile(FILE_NAME)).text();
    JsonNode node = Json.parse(json).get(modelName);
    if (node == null) {
      return List.of();
    }
    ModelCurves curves = Json.MAPPER.convertValue(node, ModelCurves.class);
    StudyTask recordedTask =
        Studies.read(PretrainedModels.getFile("study.toml")).getTask(curves.task());
    MeasurementSpec.MonteCarloSpec recordedSpec = recordedTask.measurements().monteCarlo();
    Task task = plant.trainer().getTask();
    boolean isComparable =
        recordedSpec != null
            && recordedSpec.count() == requestedSpec.count()
            && recordedSpec.halfWidths().equals(requestedSpec.halfWidths())
            && recordedTask.text().equals(task.source().text())
            && Arrays.equals(
                task.createPlant(plant.actual()).getParameterValues(),
                task.equations().createNominalPlant().getParameterValues());
    return isComparable
        ? curves.seeds().stream().map(PretrainedLearningCurve::convertCurve).toList()
        : List.of();
  }

  private static TrialCurve convertCurve(SeedCurve curve) {
    var costs = new TreeMap<Integer, Double>();
    for (Double cost : curve.costs()) {
      costs.put(costs.size(), Objects.requireNonNullElse(cost, Double.NaN));
    }
    return new TrialCurve(costs, curve.hasNetwork());
  }
}
