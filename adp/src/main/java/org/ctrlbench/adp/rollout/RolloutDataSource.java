package org.ctrlbench.adp.rollout;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.ctrlbench.adp.data.Allowance;
import org.ctrlbench.adp.data.DataRequest;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.EpisodeSpec;
import org.ctrlbench.adp.data.Observation;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.SamplingRegion;
import org.ctrlbench.adp.data.TrainingDataSource;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.score.EpisodeResult;

/// Collects data from long episodes, and keeps all of them. A dataset is a sample of the
/// exploration and validation episodes so far, in which recent ones are more likely.
public final class RolloutDataSource implements TrainingDataSource {
  public static final int INTERVALS_PER_SAMPLE =
      ContinuousSegmentRecorder.INTERVALS_PER_OBSERVATION;

  /// The number of observations that one transient contributes to a dataset.
  private static final double OBSERVATIONS_PER_TRANSIENT = 12;

  /// States along one trajectory are correlated, so a dataset has this multiple of the requested
  /// ones.
  private static final double OVERSAMPLING = 1.2;

  /// A dataset has at least this many new transients, and this fraction of all that it needs.
  private static final int MIN_NEW_TRANSIENT_COUNT = 8;

  private static final double MIN_NEW_FRACTION = 0.25;

  /// Under noise, each dataset has at least this many new transients.
  private static final int MIN_NOISY_TRANSIENT_COUNT = 24;

  /// Each dataset multiplies the priority of all earlier data by this factor.
  private static final double PRIORITY_DECAY = 0.5;

  /// Validation episodes repeat their initial states and have no excitation.
  private static final double VALIDATION_PRIORITY = 0.2;

  /// The distance within which the plant is taken to be linear. Noise raises it to a multiple of
  /// the noise distance.
  private static final double LINEAR_DISTANCE = InitialStateSampler.LINEAR_FRACTION;

  private static final double MAX_LINEAR_DISTANCE = 0.3;
  private static final double MIN_SIGNAL_TO_NOISE = 25;

  /// A sampled episode near the trim is this many times longer, because windows overlap.
  private static final int SAMPLED_LENGTH_FACTOR = 4;

  /// An episode near the trim has at most this many segments, and ends at this multiple of its
  /// initial distance.
  private static final int NEAR_TRIM_SEGMENT_COUNT = 5;

  private static final double NEAR_TRIM_GROWTH = 5;

  /// The minimum number of states for an algorithm that evaluates them on its model.
  private static final int MIN_MODEL_STATE_COUNT = 2000;

  private final RolloutRunner runner;
  private final PlantContext plant;
  private final InitialStateSampler sampler;
  private final double budgetShare;
  private final List<Observation> observations = new ArrayList<>();
  private final List<EpisodeResult> trajectories = new ArrayList<>();
  private int transientCount;

  /// Creates a source whose datasets each use at most `budgetShare` of the remaining budget.
  public RolloutDataSource(RolloutRunner runner, SplittableRandom random, double budgetShare) {
    this.runner = runner;
    this.plant = runner.getPlant();
    this.sampler = new InitialStateSampler(plant, random);
    this.budgetShare = budgetShare;
  }

  /// Runs `law` without excitation, and keeps its data if it returns to the trim.
  public EpisodeResult runValidationEpisode(Law law, double[] y, RolloutPlan spec) {
    Rollout rollout = runner.runRollout(law, y, spec, /* recordsData= */ true);
    if (rollout.result().hasCost()) {
      rollout
          .observations()
          .forEach(data -> observations.add(data.scalePriority(VALIDATION_PRIORITY)));
    }
    return rollout.result();
  }

  @Override
  public Dataset collectData(DataRequest request) {
    Law law = request.behaviorPolicy();
    boolean excited = request.content() == DataRequest.Content.EXCITED_INTERVALS;
    boolean nearTrim = request.region() == SamplingRegion.NEAR_TRIM;
    if (request.content() == DataRequest.Content.INITIAL_STATES) {
      if (!nearTrim) {
        exploreRanges(law, MIN_NEW_TRANSIENT_COUNT, /* excited= */ false);
      }
      int stateCount = Math.max(2 * request.sampleCount(), MIN_MODEL_STATE_COUNT);
      List<EpisodeSpec> states = sampler.sampleStates(request.region(), trajectories, stateCount);
      return new Dataset(states, List.of(), law, /* regularized= */ true, /* independent= */ true);
    }
    List<Observation> population;
    if (nearTrim) {
      population = exploreNearTrim(law, request.sampleCount(), excited);
    } else {
      observations.replaceAll(observation -> observation.scalePriority(PRIORITY_DECAY));
      List<Observation> newest = exploreRanges(law, countNewTransients(request), excited);
      // If the policy returns from almost nowhere, its failures are the only data.
      population = observations.size() < request.weightCount() ? newest : observations;
    }
    int count =
        plant.isSampled()
            ? request.countAffordableWindows(population)
            : (int) (OVERSAMPLING * request.sampleCount());
    return Dataset.of(
        plant,
        Observation.sampleByPriority(population, count),
        law,
        /* regularized= */ true,
        /* independent= */ true);
  }

  @Override
  public boolean isNoisy() {
    return runner.isNoisy();
  }

  private int countNewTransients(DataRequest request) {
    double requiredCount = request.sampleCount() / OBSERVATIONS_PER_TRANSIENT;
    double count = Math.max(MIN_NEW_FRACTION * requiredCount, requiredCount - transientCount);
    int minCount = runner.isNoisy() ? MIN_NOISY_TRANSIENT_COUNT : MIN_NEW_TRANSIENT_COUNT;
    return Math.max(minCount, (int) Math.ceil(count));
  }

  /// Runs the equivalent of `count` transients of `law`, and returns their data. It keeps those of
  /// the episodes that stay in the policy's region of attraction, where its value is finite.
  public List<Observation> exploreRanges(Law law, int count, boolean excited) {
    var plan = ExplorationPlan.of(runner, getAllowance(), count, excited);
    var newest = new ArrayList<Observation>();
    for (double[] y : sampler.sampleInitialStates(plan.episodeCount())) {
      runner
          .tryRollout(law, y, plan.spec())
          .ifPresent(rollout -> {
            newest.addAll(rollout.observations());
            trajectories.add(rollout.result());
            if (rollout.result().hasCost() || !plan.spec().isWholeTransient(plant)) {
              observations.addAll(rollout.observations());
            }
          });
    }
    transientCount += count;
    return newest;
  }

  /// The policy may be unstable, so the episodes are short and end when they leave the trim.
  private List<Observation> exploreNearTrim(Law law, int sampleCount, boolean excited) {
    double distance =
        Math.clamp(
            MIN_SIGNAL_TO_NOISE * runner.getNoiseDistance(), LINEAR_DISTANCE, MAX_LINEAR_DISTANCE);
    Allowance allowance = getAllowance();
    int requiredCount = Math.ceilDiv(sampleCount, NEAR_TRIM_SEGMENT_COUNT);
    double seconds =
        NEAR_TRIM_SEGMENT_COUNT
            * runner.getMinSegmentSeconds()
            * (plant.isSampled() ? SAMPLED_LENGTH_FACTOR : 1);
    int count = (int) Math.clamp(allowance.countEpisodes(seconds), 1, requiredCount);
    double maxSeconds = Math.min(allowance.seconds(), seconds * requiredCount) / count;
    RolloutPlan spec =
        RolloutPlan.createExploration(excited, excited ? distance : 0, maxSeconds)
            .withMaxDistance(NEAR_TRIM_GROWTH * distance);
    var nearTrim = new ArrayList<Observation>();
    for (double[] y : sampler.sampleInitialStatesNearTrim(count, distance)) {
      runner.tryRollout(law, y, spec).ifPresent(rollout -> nearTrim.addAll(rollout.observations()));
    }
    return nearTrim;
  }

  private Allowance getAllowance() {
    return plant.getRemainingAllowance().scale(budgetShare);
  }
}
