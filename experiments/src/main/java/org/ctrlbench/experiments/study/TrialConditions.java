package org.ctrlbench.experiments.study;

import java.util.ArrayList;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.models.run.PlantSpec;
import org.jspecify.annotations.Nullable;

/// The conditions under which the controllers of different labels are comparable.
///
/// @param plant the plant on which they are scored
/// @param trainedOn the plant on which they were trained, or null if that is `plant`
public record TrialConditions(
    String task, PlantSpec plant, @Nullable PlantSpec trainedOn, Budget budget) {
  public TrialConditions withoutBudget() {
    return withBudget(Budget.UNLIMITED);
  }

  public TrialConditions withBudget(Budget newBudget) {
    return new TrialConditions(task, plant, trainedOn, newBudget);
  }

  /// Returns a name such as `hsv with nu = 0.9, trained with nu = 0.75, budget 10 episodes`.
  public String formatName() {
    return plant.formatName(task)
        + (trainedOn == null ? "" : ", trained " + formatTraining(trainedOn))
        + (budget.isUnlimited() ? "" : ", budget " + Budgets.formatBudget(budget));
  }

  /// Names only the components in which `trainingPlant` differs from the scored plant.
  private String formatTraining(PlantSpec trainingPlant) {
    var phrases = new ArrayList<String>();
    if (!trainingPlant.actual().equals(plant.actual())) {
      phrases.add(
          trainingPlant.actual().isEmpty()
              ? "with nominal parameters"
              : "with " + MessageFormats.formatAssignments(trainingPlant.actual()));
    }
    if (!trainingPlant.scenario().equals(plant.scenario())) {
      phrases.add(
          trainingPlant.scenario().isEmpty()
              ? "in the task's scenario"
              : (trainingPlant.scenario().equals(ScenarioSpec.IDEAL) ? "in the " : "with ")
                  + trainingPlant.formatScenario());
    }
    return phrases.isEmpty() ? "on that plant" : String.join(" and ", phrases);
  }
}
