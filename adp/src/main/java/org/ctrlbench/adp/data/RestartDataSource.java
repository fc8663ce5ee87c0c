package org.ctrlbench.adp.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.adp.settings.DataSettings;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.sim.DesignEnvironment;
import org.ctrlbench.envs.sim.Episode;

/// Resets the plant to the same Halton points for each dataset.
public final class RestartDataSource extends FixedDesignDataSource {
  /// Creates a source with `settings.restartCount()` episodes.
  ///
  /// @param firstState the initial state of the first episode, in the nominal frame
  public RestartDataSource(
      PlantContext plant,
      DataSettings settings,
      Optional<double[]> firstState,
      ExcitationSignal excitation) {
    super(
        plant,
        settings,
        createInitialStates(settings, firstState.map(plant::convertNominalState)),
        excitation);
  }

  private static List<double[]> createInitialStates(
      DataSettings settings, Optional<double[]> firstState) {
    var states = new ArrayList<double[]>();
    firstState.ifPresent(states::add);
    double[] halfWidths = settings.restartHalfWidths();
    int haltonCount = settings.restartCount() - states.size();
    for (double[] point : Points.createHalton(halfWidths.length, haltonCount)) {
      Arrays.setAll(point, i -> point[i] * halfWidths[i]);
      states.add(point);
    }
    return states;
  }

  @Override
  Episode openEpisode(DesignEnvironment environment, EpisodeSpec spec) {
    return environment.start(spec.initialState());
  }

  @Override
  double computeIterationSeconds(double durationSeconds, int iterationCount) {
    return durationSeconds;
  }
}
