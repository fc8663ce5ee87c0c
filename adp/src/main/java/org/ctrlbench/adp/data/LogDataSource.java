package org.ctrlbench.adp.data;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.sim.Interval;

/// Takes datasets from the windows of logs, and never runs the plant.
public final class LogDataSource implements TrainingDataSource {
  private static final int WINDOWS_PER_WEIGHT = 2;

  /// The fraction of the windows that counts as near the trim.
  private static final double NEAR_TRIM_FRACTION = 0.25;

  private final PlantContext plant;
  private final boolean regularized;
  private final boolean noisy;

  /// In order of increasing distance from the trim.
  private final List<Observation> observations;

  /// The size of the smallest sample of the whole log that was supplied.
  private int minSampleCount;

  /// Creates a source.
  ///
  /// @param noise the standard deviation of each physical state's measurements
  /// @param regularized see [Dataset#regularized]
  public LogDataSource(
      PlantContext plant, List<Interval> windows, double[] noise, boolean regularized) {
    this.plant = plant;
    this.regularized = regularized;
    var weighting = new WindowWeighting(plant, noise);
    this.noisy = weighting.getNoiseDistance() > WindowWeighting.NEGLIGIBLE_NOISE_DISTANCE;
    this.observations =
        windows.stream()
            .map(weighting::createObservation)
            .sorted(Comparator.comparingDouble(Observation::priority))
            .toList();
    this.minSampleCount = windows.size();
  }

  @Override
  public Dataset collectData(DataRequest request) {
    boolean nearTrim = request.region() == SamplingRegion.NEAR_TRIM;
    int nearCount =
        Math.max(request.sampleCount() / 2, (int) (NEAR_TRIM_FRACTION * observations.size()));
    List<Observation> population =
        nearTrim ? observations.stream().limit(nearCount).toList() : observations;
    List<Observation> sample =
        Observation.sampleByPriority(population, request.countAffordableWindows(population));
    if (!nearTrim) {
      minSampleCount = Math.min(minSampleCount, sample.size());
    }
    return Dataset.of(
        plant, sample, request.behaviorPolicy(), regularized, /* independent= */ false);
  }

  @Override
  public boolean isNoisy() {
    return noisy;
  }

  @Override
  public boolean supportsWeightCount(int weightCount) {
    return WINDOWS_PER_WEIGHT * weightCount <= observations.size();
  }

  @Override
  public Optional<ErrorDetail> findWarning() {
    return minSampleCount == observations.size()
        ? Optional.empty()
        : Optional.of(
            ErrorDetail.of(AdpLearningError.LOG_SUBSAMPLED, minSampleCount, observations.size()));
  }
}
