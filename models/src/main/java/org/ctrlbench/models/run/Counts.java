package org.ctrlbench.models.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.ctrlbench.envs.design.ModelAccessGuard;
import org.ctrlbench.envs.design.ModelUsage;
import org.ctrlbench.envs.sim.PlantUsage;

/// The data that a run used. Plant data and simulated data are never added together.
///
/// @param sampleCount the number of samples from `source`
/// @param episodeCount the number of episodes from `source`
/// @param source `LOG` if the run had logs, `PLANT` if it started an episode on the plant, and
///   otherwise `MODEL`
public record Counts(
    @JsonProperty("samples") long sampleCount,
    @JsonProperty("episodes") long episodeCount,
    @JsonProperty("iterations") int iterationCount,
    DataSource source,
    PlantUsage plant,
    ModelUsage model) {

  /// The origin of the training data.
  public enum DataSource {
    PLANT,
    MODEL,
    LOG,
    /// The controller is external or the trial was terminated, so nothing was counted.
    UNKNOWN
  }

  /// Returns counts of 0.
  public static Counts createEmpty(DataSource source) {
    return new Counts(0, 0, 0, source, new PlantUsage(0, 0, 0), new ModelAccessGuard().getUsage());
  }

  /// Returns whether training was observed, so that the counts and the training time are valid.
  public boolean isKnown() {
    return source != DataSource.UNKNOWN;
  }

  /// Returns the counts of a run, whose source is the plant if it started an episode there.
  public static Counts of(int iterationCount, PlantUsage plant, ModelUsage model) {
    return plant.episodes() > 0
        ? new Counts(
            plant.samples(), plant.episodes(), iterationCount, DataSource.PLANT, plant, model)
        : new Counts(
            model.samples(), model.episodes(), iterationCount, DataSource.MODEL, plant, model);
  }
}
