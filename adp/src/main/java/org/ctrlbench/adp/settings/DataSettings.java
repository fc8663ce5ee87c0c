package org.ctrlbench.adp.settings;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.ctrlbench.models.method.Require;

/// The settings of data collection. [SamplingMode#SAMPLED_STATES] uses only `tolerance` of these,
/// and takes the rest from [SearchSettings].
///
/// @param probe an expression in the time t for each input, or none; `ms(a)` is a fixed multisine
/// @param durationSeconds the duration of each episode
/// @param intervalCount the number of equal intervals in each episode; for IRL on a single episode,
///   in each iteration
/// @param initialState the design state at which a single episode starts, unless the request has
///   one
/// @param restartCount the number of episodes that start at Halton points
/// @param restartHalfWidths the half-widths of the box of those points, for each design state
/// @param tolerance the ODE solver's relative tolerance
public record DataSettings(
    @JsonProperty("source") SamplingMode mode,
    List<String> probe,
    @JsonProperty("seconds") double durationSeconds,
    @JsonProperty("intervals") int intervalCount,
    @JsonProperty("start") double[] initialState,
    @JsonProperty("restarts") int restartCount,
    @JsonProperty("box") double[] restartHalfWidths,
    double tolerance) {
  private static final int MAX_INTERVAL_COUNT = 100_000;
  private static final int MAX_RESTART_COUNT = 100_000;

  /// How the initial states of the training episodes are chosen.
  public enum SamplingMode {
    /// Episodes from sampled states under the current policy. Each policy is validated.
    @JsonProperty("cloud")
    SAMPLED_STATES,
    /// One continuous episode, for a plant that cannot be reset.
    @JsonProperty("run")
    SINGLE_RUN,
    /// Episodes from fixed initial states.
    RESTARTS
  }

  public DataSettings {
    probe = List.copyOf(probe);
    initialState = initialState.clone();
    restartHalfWidths = restartHalfWidths.clone();
    Require.positive("data.seconds", durationSeconds);
    Require.between("data.intervals", intervalCount, 1, MAX_INTERVAL_COUNT);
    Require.between("data.restarts", restartCount, 1, MAX_RESTART_COUNT);
    if (mode == SamplingMode.RESTARTS) {
      double totalIntervalCount = (double) restartCount * intervalCount;
      Require.between(
          "data.restarts times data.intervals", totalIntervalCount, 1, MAX_INTERVAL_COUNT);
    }
    Require.between("data.tolerance", tolerance, 1e-13, 1e-2);
    Require.vector("data.start", initialState, initialState.length);
    for (double halfWidth : restartHalfWidths) {
      Require.between("data.box", halfWidth, 0, Double.MAX_VALUE);
    }
  }

  /// Returns these settings with at most `episodeCount` restarts, and a total duration of at most
  /// `seconds`.
  public DataSettings limitEpisodes(double episodeCount, double seconds) {
    int count = (int) Math.clamp(episodeCount, 1, restartCount);
    double duration =
        Math.min(durationSeconds, seconds / (mode == SamplingMode.RESTARTS ? count : 1));
    return new DataSettings(
        mode,
        probe,
        duration > 0 ? duration : durationSeconds,
        intervalCount,
        initialState,
        count,
        restartHalfWidths,
        tolerance);
  }

  @Override
  public double[] initialState() {
    return initialState.clone();
  }

  @Override
  public double[] restartHalfWidths() {
    return restartHalfWidths.clone();
  }
}
