package org.ctrlbench.models.run;

import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.policy.Policy;

/// A learned policy with its task and its run record: the content of a model file.
public record Model(Task task, Policy policy, RunRecord record) {
  /// Creates the model on which the policy was evaluated, in coordinates about its own trim.
  public DesignModel createEvaluationModel() {
    return record.createEvaluationModel(task);
  }

  /// Returns a short description of that model, for use in a sentence.
  public String describeEvaluationModel() {
    if (record.log() != null) {
      return "the model identified from %s, not the real plant"
          .formatted(record.log().formatFileNames());
    }
    return record.getPlant().equals(PlantSpec.NOMINAL)
        ? "the nominal model"
        : record.getPlant().formatName("the model");
  }
}
