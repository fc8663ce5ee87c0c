package org.ctrlbench.adp.data;

/// An amount of plant data that a learner may use.
///
/// @param seconds the plant time, which also accounts for a limit on measurements
public record Allowance(double episodeCount, double seconds) {
  /// Returns `fraction` of this allowance, with at least one episode if it has any.
  public Allowance scale(double fraction) {
    return new Allowance(
        Math.min(episodeCount, Math.max(1, Math.floor(fraction * episodeCount))),
        fraction * seconds);
  }

  /// Returns how many episodes of `episodeSeconds` fit.
  public double countEpisodes(double episodeSeconds) {
    return Math.min(episodeCount, Math.floor(seconds / episodeSeconds));
  }
}
