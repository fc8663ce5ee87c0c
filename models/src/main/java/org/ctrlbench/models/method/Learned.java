package org.ctrlbench.models.method;

import java.util.Optional;
import org.ctrlbench.models.policy.Policy;
import org.jspecify.annotations.Nullable;

/// The result of learning.
///
/// @param policy a state-feedback policy. The trainer adds any state estimator that it needs
/// @param diagnostics any record of metrics, which is stored in the run record as JSON
/// @param warning a message for the user about this run; usually empty
/// @param plantEstimate the plant for which `policy` was designed, if the method identified one
public record Learned(
    Policy policy,
    int iterationCount,
    @Nullable Record diagnostics,
    String warning,
    Optional<PlantEstimate> plantEstimate) {
  /// Creates a result without an identified plant.
  public Learned(Policy policy, int iterationCount, @Nullable Record diagnostics, String warning) {
    this(policy, iterationCount, diagnostics, warning, Optional.empty());
  }

  public Learned withPlantEstimate(PlantEstimate estimate) {
    return new Learned(policy, iterationCount, diagnostics, warning, Optional.of(estimate));
  }

  public Learned withPolicy(Policy newPolicy) {
    return new Learned(newPolicy, iterationCount, diagnostics, warning, plantEstimate);
  }

  /// Returns this result with `sentence` after any warning that it has.
  public Learned withAddedWarning(String sentence) {
    String newWarning = (warning + " " + sentence).strip();
    return new Learned(policy, iterationCount, diagnostics, newWarning, plantEstimate);
  }
}
