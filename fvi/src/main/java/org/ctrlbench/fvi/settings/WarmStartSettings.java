package org.ctrlbench.fvi.settings;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.ctrlbench.models.method.Require;

/// Preliminary iterations that are counted separately, as in the published runs on the HSV. They
/// are skipped if the initial network comes from a saved model.
///
/// @param actionStrength the strength of the action adversary, in design units; the other
///   adversaries are disabled

public record WarmStartSettings(
    @JsonProperty("iterations") int iterationCount,
    @JsonProperty("rate") double learningRate,
    @JsonProperty("action") double actionStrength) {
  public WarmStartSettings {
    Require.between("warm_start.iterations", iterationCount, 0, FviSettings.MAX_ITERATION_COUNT);
    Require.positive("warm_start.rate", learningRate);
    Require.between("warm_start.action", actionStrength, 0, 100);
  }
}
