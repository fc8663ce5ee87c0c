package org.ctrlbench.adp.data;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.models.policy.Law;

/// Training data from any source.
///
/// @param episodes the initial state and weight of each episode, or the state of each observation
/// @param intervals the recorded intervals
/// @param behaviorPolicy a law near which the recorded inputs lie
/// @param regularized whether regressions set undetermined weights to 0 instead of failing, and
///   down-weight outliers. That is safe only where each resulting policy is validated.
/// @param independent whether a later request gives other data
public record Dataset(
    List<EpisodeSpec> episodes,
    List<WeightedInterval> intervals,
    Law behaviorPolicy,
    boolean regularized,
    boolean independent) {
  /// Returns the number of equations that the dataset gives.
  public int countRows() {
    return Math.max(episodes.size(), intervals.size());
  }

  /// Returns the dataset of `observations`.
  public static Dataset of(
      PlantContext plant,
      List<Observation> observations,
      Law behaviorPolicy,
      boolean regularized,
      boolean independent) {
    var episodes = new ArrayList<EpisodeSpec>();
    var intervals = new ArrayList<WeightedInterval>();
    for (Observation observation : observations) {
      double[] y = observation.state();
      episodes.add(
          new EpisodeSpec(y, plant.valueMetric().computeRowWeight(y), ExcitationSignal.NONE));
      intervals.addAll(observation.intervals());
    }
    return new Dataset(episodes, intervals, behaviorPolicy, regularized, independent);
  }
}
