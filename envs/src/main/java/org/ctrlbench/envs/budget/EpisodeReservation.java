package org.ctrlbench.envs.budget;

import org.ctrlbench.envs.sim.Environment;

/// The plant, in physical units, for one episode of [UsageMeter#reserveEpisodes]. For design
/// coordinates, use `new DesignEnvironment(reservation, frame)`.
public interface EpisodeReservation extends Environment {
  /// Returns the index that selects this episode's random draws.
  long getEpisodeIndex();
}
