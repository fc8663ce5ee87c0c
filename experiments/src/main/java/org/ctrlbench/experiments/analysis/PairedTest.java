package org.ctrlbench.experiments.analysis;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.models.run.PlantSpec;
import org.jspecify.annotations.Nullable;

/// A two-sided Wilcoxon signed-rank test of the costs of two labels on one plant, over the initial
/// states from which both succeed.
///
/// @param actual the parameters in which the actual plant differs from the nominal model
/// @param scenario the actual-only scenario of that plant
/// @param trainedOn the training plant, if it differs from that plant
/// @param budget the budget, if the labels have several
/// @param label the label that ranks higher
/// @param costRatio the mean cost of `label` divided by that of `otherLabel`; null if there is no
///   initial state from which both succeed
/// @param ratioStarts the number of episodes of each label in `costRatio`
/// @param pairs the number of independent pairs in the test, without ties
/// @param pValue null if `pairs` is 0
/// @param adjustedPValue `pValue` after Holm's correction over the pairs of labels on this plant
/// @param lowerCostLabel the label with the lower cost if `adjustedPValue` is below 0.05, or null
public record PairedTest(
    String task,
    Map<String, Double> actual,
    @Nullable ScenarioSpec scenario,
    @Nullable PlantSpec trainedOn,
    @Nullable Budget budget,
    String label,
    String otherLabel,
    PairingUnit pairedBy,
    @Nullable Double costRatio,
    int ratioStarts,
    int pairs,
    @Nullable Double pValue,
    @JsonProperty("adjusted_p_value") @Nullable Double adjustedPValue,
    @Nullable String lowerCostLabel) {

  /// What one pair of costs belongs to.
  public enum PairingUnit {
    /// An initial state. Each label is one fixed controller.
    START,
    /// A run, with its mean over the initial states. The runs of at least one label differ.
    RUN
  }
}
