package org.ctrlbench.experiments.measurement;

import java.util.Map;
import java.util.Optional;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.score.Evaluator;

/// The plant on which a controller is evaluated.
///
/// @param identifiedModel replaces the task's equations, for a controller learned from logs
/// @param description empty, unless there is an `identifiedModel`
public record EvaluationTarget(
    Trainer trainer, PlantSpec plant, Optional<DesignModel> identifiedModel, String description) {

  /// Returns the task's equations with the differences in `plant`.
  public static EvaluationTarget of(Trainer trainer, PlantSpec plant) {
    return new EvaluationTarget(trainer, plant, Optional.empty(), "");
  }

  /// Returns `plant` for `model`. A model learned from logs keeps the equations that were
  /// identified from them, unless `plant` has parameter values or a `plant` file.
  ///
  /// @param trainer that of the model's task
  public static EvaluationTarget of(Trainer trainer, PlantSpec plant, Model model) {
    boolean isIdentified =
        model.record().log() != null
            && plant.actual().isEmpty()
            && plant.scenario().findPlantFile().isEmpty();
    return isIdentified
        ? new EvaluationTarget(
            trainer,
            plant,
            Optional.of(model.createEvaluationModel()),
            model.describeEvaluationModel())
        : of(trainer, plant);
  }

  public Task getTask() {
    return trainer.getTask();
  }

  public Scenario resolveScenario() {
    return trainer.resolveScenario(plant);
  }

  /// Returns the same equations with the differences in `newPlant`.
  public EvaluationTarget withPlant(PlantSpec newPlant) {
    return new EvaluationTarget(trainer, newPlant, identifiedModel, description);
  }

  /// Creates the plant in design coordinates about its own trim.
  ///
  /// @throws org.ctrlbench.envs.BadInputException if it has no trim
  public DesignModel createModel() {
    Map<String, Double> actual = plant.actual();
    return identifiedModel
        .map(model ->
            actual.isEmpty()
                ? model
                : model
                    .withParameters(
                        model.getPlant().withParameterOverrides(actual).getParameterValues())
                    .withEquilibriumTrim())
        .orElseGet(() -> getTask().createActualModel(resolveScenario()));
  }

  public Evaluator createEvaluator(int threadCount) {
    return new Evaluator(trainer.getProblem(), createModel(), resolveScenario(), threadCount);
  }

  /// Returns a name such as `hsv with nu = 0.75`.
  public String formatPlantName() {
    return plant.formatName(getTask().name()) + (description.isEmpty() ? "" : ", " + description);
  }
}
