package org.ctrlbench.adp.data;

import java.util.List;
import java.util.Optional;
import org.ctrlbench.adp.settings.DataSettings;
import org.ctrlbench.envs.sim.DesignEnvironment;
import org.ctrlbench.envs.sim.Episode;
import org.jspecify.annotations.Nullable;

/// Continues one episode and never resets the plant. On-policy iterations divide its duration.
public final class SingleRunDataSource extends FixedDesignDataSource {
  private @Nullable Episode episode;

  /// Creates a source whose episode starts at `initialState`, or else at `settings.initialState()`.
  public SingleRunDataSource(
      PlantContext plant,
      DataSettings settings,
      Optional<double[]> initialState,
      ExcitationSignal excitation) {
    super(plant, settings, List.of(initialState.orElseGet(settings::initialState)), excitation);
  }

  @Override
  Episode openEpisode(DesignEnvironment environment, EpisodeSpec spec) {
    if (episode == null) {
      episode = environment.start(spec.initialState());
    }
    return episode;
  }

  @Override
  double computeIterationSeconds(double durationSeconds, int iterationCount) {
    return durationSeconds / iterationCount;
  }
}
