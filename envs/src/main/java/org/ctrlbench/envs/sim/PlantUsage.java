package org.ctrlbench.envs.sim;

/// The use of a plant. The component names are keys of the run record.
///
/// @param samples recorded intervals; for a continuous [Recording], solver steps
/// @param seconds the total duration of the episodes
/// @param measurements the state vectors that the plant returned; under sampling, one for each
///   sample instant
public record PlantUsage(long episodes, long samples, double seconds, long measurements) {
  /// Creates a usage whose measurements were not counted, which is recorded as 0.
  public PlantUsage(long episodes, long samples, double seconds) {
    this(episodes, samples, seconds, 0);
  }
}
