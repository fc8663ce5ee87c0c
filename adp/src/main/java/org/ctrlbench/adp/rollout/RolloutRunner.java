package org.ctrlbench.adp.rollout;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import org.ctrlbench.adp.data.Observation;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.WindowWeighting;
import org.ctrlbench.envs.budget.BudgetExhaustedException;
import org.ctrlbench.envs.sim.DesignEnvironment;
import org.ctrlbench.envs.sim.Episode;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.problem.Region;
import org.ctrlbench.models.score.EpisodeResult;
import org.jspecify.annotations.Nullable;

/// Runs long episodes one after another, so that neither their noise nor the point at which a
/// budget ends depends on threads. A rollout consists of segments, whose length grows with time.
public final class RolloutRunner {
  /// The length of a segment of a transient, as a fraction of the time at which it starts.
  private static final double SEGMENT_GROWTH = 0.2;

  /// The longest step of a sustained excitation, in time constants of LQR's value.
  private static final double MAX_STEP_TIME_CONSTANTS = 3;

  /// The largest pulse, as a fraction of the input whose cost rate equals that of the state.
  private static final double PULSE_FRACTION = 0.5;

  /// A rollout has converged once LQR's value falls to this fraction of its initial value. The
  /// second applies if it is pulsed or sampled, and so needs no accurate cost or cannot have one.
  private static final double VALUE_RATIO = 1e-4;

  private static final double COARSE_VALUE_RATIO = 1e-3;

  /// A rollout has also settled if it is within this many half-ranges of the trim at its timeout.
  private static final double SETTLING_DISTANCE = 0.03;

  /// A rollout that ends below this normalized value has a cost, even if a disturbance keeps it
  /// from settling.
  private static final double MAX_FINAL_VALUE = 0.1;

  private static final int MIN_SAMPLES_PER_SEGMENT = 10;

  private final PlantContext plant;
  private final SplittableRandom random;
  private final double intervalSeconds;
  private final double tolerance;
  private double noiseDistance;

  /// The latest episode in physical units and its final state; null if it failed.
  private @Nullable Episode openEpisode;

  private double[] openState = {};

  /// Creates a runner whose excitation is drawn from `random`.
  ///
  /// @param intervalSeconds the duration of a pulse
  /// @param tolerance the ODE solver's relative tolerance during a pulse
  public RolloutRunner(
      PlantContext plant, SplittableRandom random, double intervalSeconds, double tolerance) {
    this.plant = plant;
    this.random = random;
    this.intervalSeconds = intervalSeconds;
    this.tolerance = tolerance;
  }

  public PlantContext getPlant() {
    return plant;
  }

  /// Returns the same runner in the frame of `newPlant`.
  public RolloutRunner withPlant(PlantContext newPlant) {
    var runner = new RolloutRunner(newPlant, random, intervalSeconds, tolerance);
    runner.noiseDistance = noiseDistance;
    runner.openEpisode = openEpisode;
    runner.openState =
        openEpisode == null
            ? openState
            : newPlant.getFrame().toDesignState(plant.getFrame().toPhysicalState(openState));
    return runner;
  }

  /// Returns the latest estimate of [WindowWeighting#getNoiseDistance].
  double getNoiseDistance() {
    return noiseDistance;
  }

  public boolean isNoisy() {
    return noiseDistance > WindowWeighting.NEGLIGIBLE_NOISE_DISTANCE;
  }

  /// Returns the duration of the shortest segment. A window resolves no pulse shorter than itself,
  /// so those of a sampled plant are longer.
  double getMinSegmentSeconds() {
    return plant.isSampled()
        ? Math.max(4 * intervalSeconds, MIN_SAMPLES_PER_SEGMENT * plant.getSampleSeconds())
        : 2 * intervalSeconds;
  }

  /// Runs `law` in a new episode from `y`.
  ///
  /// @throws BudgetExhaustedException if the budget ends before the rollout does
  public Rollout runRollout(Law law, double[] y, RolloutPlan spec, boolean recordsData) {
    return advanceEpisode(startEpisode(y), law, y, spec, recordsData, false);
  }

  /// Records as much of a rollout as the budget allows. If it allows no new episode, the latest one
  /// continues instead.
  Optional<Rollout> tryRollout(Law law, double[] y, RolloutPlan spec) {
    if (plant.getRemainingAllowance().episodeCount() < 1) {
      return Optional.ofNullable(openEpisode)
          .map(episode -> advanceEpisode(episode, law, openState, spec, true, true));
    }
    return Optional.of(advanceEpisode(startEpisode(y), law, y, spec, true, true));
  }

  /// Like [#tryRollout], but starts an episode from `y` only if the latest one failed.
  Optional<Rollout> tryContinuation(Law law, double[] y, RolloutPlan spec) {
    return openEpisode == null
        ? tryRollout(law, y, spec)
        : Optional.of(advanceEpisode(openEpisode, law, openState, spec, true, true));
  }

  private Episode startEpisode(double[] y) {
    return plant.environment().getPhysicalEnvironment().start(plant.getFrame().toPhysicalState(y));
  }

  /// Runs `law` in `physicalEpisode`, whose current design state is `y`.
  private Rollout advanceEpisode(
      Episode physicalEpisode,
      Law law,
      double[] y,
      RolloutPlan spec,
      boolean recordsData,
      boolean endsWithBudget) {
    Episode episode = new DesignEnvironment(_ -> physicalEpisode, plant.getFrame()).start(y);
    SegmentRecorder recorder =
        plant.isSampled()
            ? new SampledSegmentRecorder(plant, episode, law, recordsData)
            : new ContinuousSegmentRecorder(
                plant, episode, law, recordsData ? intervalSeconds : 0, tolerance);
    Region region = plant.scales().region();
    var states = new ArrayList<>(List.of(y));
    var times = new ArrayList<>(List.of(0.0));
    double initialValue = plant.valueMetric().computeNormalizedValue(y);
    double convergedValue =
        (spec.pulsed() || plant.isSampled() ? COARSE_VALUE_RATIO : VALUE_RATIO) * initialValue;
    double value = initialValue;
    double cost = 0;
    Outcome outcome = Outcome.COMPLETED;
    boolean failed = false;
    int inRangeSegmentCount = 0;
    while (!failed
        && spec.maxSeconds() - times.getLast() > 0.5 * getMinSegmentSeconds()
        && (spec.isSustained() || value > convergedValue)) {
      double distance = region.computeNormalizedDistance(states.getLast());
      double seconds =
          Math.min(
              sampleSegmentSeconds(spec, times.getLast()), spec.maxSeconds() - times.getLast());
      // The steps fade out toward the boundary of the ranges.
      double stepLevel = spec.sustainedLevel() * Math.clamp(2 * (1 - distance), 0.0, 1.0);
      double pulseLevel =
          spec.pulsed() ? PULSE_FRACTION * Math.max(Math.sqrt(value), stepLevel) : 0;
      SegmentRecorder.SegmentEnd end;
      try {
        end = recorder.advanceSegment(seconds, sampleInput(stepLevel), sampleInput(pulseLevel));
      } catch (BudgetExhaustedException e) {
        if (endsWithBudget) {
          break;
        }
        throw e;
      }
      outcome = end.outcome();
      cost += end.cost();
      value = Math.max(0, end.normalizedValue());
      double endDistance = region.computeNormalizedDistance(end.state());
      failed =
          outcome != Outcome.COMPLETED || cost > spec.maxCost() || endDistance > spec.maxDistance();
      if (outcome == Outcome.COMPLETED) {
        states.add(end.state());
        times.add(times.getLast() + end.seconds());
        inRangeSegmentCount = endDistance <= 1 ? states.size() - 1 : inRangeSegmentCount;
      }
    }
    // A rollout that a limit on time cuts short can only show that the state decays.
    boolean truncated = spec.maxSeconds() < plant.getTimeoutSeconds();
    boolean settled =
        !failed
            && (value <= convergedValue
                || region.computeNormalizedDistance(states.getLast()) <= SETTLING_DISTANCE
                || (truncated && value < initialValue));
    boolean hasCost = settled || (!failed && value <= MAX_FINAL_VALUE);
    double totalCost = hasCost ? cost + value * plant.valueMetric().getMeanValue() : Double.NaN;
    List<Observation> observations =
        recorder.createObservations(hasCost ? states.size() : Math.max(1, inRangeSegmentCount));
    noiseDistance = observations.isEmpty() ? noiseDistance : recorder.getNoiseDistance();
    openEpisode = failed ? null : physicalEpisode;
    openState = states.getLast();
    return new Rollout(
        new EpisodeResult(states, times, totalCost, outcome, settled, states.size() - 1L),
        observations);
  }

  /// The steps of a sustained excitation have log-uniform lengths, to excite every mode. A
  /// transient bounds them, because its fast modes decay first.
  private double sampleSegmentSeconds(RolloutPlan spec, double time) {
    double minSeconds = getMinSegmentSeconds();
    if (!spec.isSustained()) {
      return Math.max(minSeconds, SEGMENT_GROWTH * time);
    }
    double maxSeconds =
        Math.min(time, MAX_STEP_TIME_CONSTANTS * plant.valueMetric().getTimeConstantSeconds());
    return minSeconds * Math.pow(Math.max(1, maxSeconds / minSeconds), random.nextDouble());
  }

  /// Returns an input with random signs, whose cost rate is about that of a state at the distance
  /// `level`. It may saturate: the recorded input is the delivered one.
  private double[] sampleInput(double level) {
    double[] v = plant.scales().inputScales();
    for (int j = 0; j < v.length; j++) {
      double limitHalfWidth = plant.getFrame().getDesignInputLimit(j).getHalfWidth();
      double amplitude =
          level == 0 ? 0 : Math.min(level * v[j], Math.min(1, 2 * level) * limitHalfWidth);
      v[j] = (random.nextBoolean() ? amplitude : -amplitude) * random.nextDouble(0.5, 1);
    }
    return v;
  }
}
