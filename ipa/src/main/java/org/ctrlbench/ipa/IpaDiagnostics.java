package org.ctrlbench.ipa;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.ipa.IpaSettings.PolicyForm;
import org.jspecify.annotations.Nullable;

/// The diagnostics of the candidate that an IPA run selected.
///
/// @param stageAmplitude the amplitude of the stage that gave the candidate; 0 if it comes from the
///   corrected model's linearization
/// @param stepSize a in the critic P = P_LQR + a (P_learned − P_LQR)
/// @param trim the trim that the policy uses
/// @param modelResidual the corrected model's residual on the episode, relative to the states'
///   increments; null if no model was fitted
/// @param loops for each loop, its iterations in order
public record IpaDiagnostics(
    @JsonProperty("stage") double stageAmplitude,
    @JsonProperty("policy") PolicyForm policyForm,
    @JsonProperty("step") double stepSize,
    Trim trim,
    @JsonProperty("misfit") @Nullable Double modelResidual,
    List<List<Iteration>> loops) {

  /// One policy evaluation and improvement.
  ///
  /// @param P the critic of the previous gain
  /// @param K the improved gain
  /// @param conditionNumber of the regression matrix, without column scaling
  /// @param rank of the regression matrix
  /// @param residual of the regression, relative to its right-hand side
  public record Iteration(
      @JsonProperty("P") double[][] P,
      @JsonProperty("K") double[][] K,
      boolean positiveDefinite,
      @JsonProperty("condition") double conditionNumber,
      int rank,
      double residual) {}

  IpaDiagnostics withStepSize(double newStepSize) {
    return new IpaDiagnostics(stageAmplitude, policyForm, newStepSize, trim, modelResidual, loops);
  }
}
