package org.ctrlbench.fvi.settings;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.ctrlbench.models.method.Require;

/// The validation episodes: the policy on the unperturbed model, from fixed states in the box.
///
/// @param iterationInterval the number of iterations between validations; 0 disables them
/// @param maxSeconds the maximum duration of an episode
/// @param keepBest whether the result is the best validated network instead of the last network

public record ValidationSettings(
    @JsonProperty("every") int iterationInterval,
    @JsonProperty("starts") int episodeCount,
    @JsonProperty("seconds") double maxSeconds,
    boolean keepBest) {
  public ValidationSettings {
    Require.between("survey.every", iterationInterval, 0, FviSettings.MAX_ITERATION_COUNT);
    Require.between("survey.starts", episodeCount, 2, 10_000);
    Require.positive("survey.seconds", maxSeconds);
  }
}
