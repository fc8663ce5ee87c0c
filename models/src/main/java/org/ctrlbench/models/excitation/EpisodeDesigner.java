package org.ctrlbench.models.excitation;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import org.ctrlbench.envs.budget.BudgetExhaustedException;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.scenario.ResetRule;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.sim.Environment;
import org.ctrlbench.envs.sim.EnvironmentSpec;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.envs.sim.SimulatedEnvironment;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;

/// Designs and runs episodes that excite a plant within its [OperatingEnvelope].
///
/// An episode is a start and a multisine that is added to a policy's command. Both are made as
/// large as a simulation of the model allows. On the plant, the probe fades near the envelope's
/// boundary, and the episode ends before it would cross it. Not thread-safe.
public final class EpisodeDesigner {
  private static final int MAX_START_ATTEMPT_COUNT = 16;
  private static final double START_REDUCTION = 0.85;
  private static final int MAX_GAIN_ATTEMPT_COUNT = 6;
  private static final double MIN_FADE_UTILIZATION = 0.7;

  /// The transient from a start peaks within this many of the slowest time constants.
  private static final double TRANSIENT_TIME_CONSTANT_COUNT = 3;

  /// The multisine starts at a random time within this many episode durations.
  private static final double MAX_OFFSET_DURATION_COUNT = 1000;

  /// One episode on the plant.
  ///
  /// @param peakUtilization the highest utilization of the envelope that was measured
  /// @param isComplete false if the episode ended at the envelope's boundary or the solver failed
  public record RecordedEpisode(Log log, double peakUtilization, boolean isComplete) {}

  /// The excitation of one episode, apart from the gain of the multisine.
  private record Excitation(
      double[] initialState,
      Multisine multisine,
      double timeOffsetSeconds,
      double fadeUtilization) {}

  private final Problem problem;
  private final Policy policy;
  private final double periodSeconds;
  private final Environment modelEnvironment;
  private final OperatingEnvelope envelope;

  /// The gain of the last episode, from which the next search starts.
  private double previousGain = 1;

  /// Creates a designer for episodes under `policy`.
  ///
  /// @param problem the current model of the plant
  /// @param scenario what is known of the plant's sampling, delays and sensors
  /// @param policy includes the estimator, if the scenario needs one
  /// @param periodSeconds the time for which each command is held
  public EpisodeDesigner(Problem problem, Scenario scenario, Policy policy, double periodSeconds) {
    this.problem = problem;
    this.policy = policy;
    this.periodSeconds = periodSeconds;
    this.envelope = new OperatingEnvelope(problem);
    this.modelEnvironment =
        new SimulatedEnvironment(
            problem.model().getPlant(),
            problem.frame().getTrim().x(),
            scenario.without(ScenarioSpec.RESET));
  }

  /// Designs an episode of `stepCount` periods, and runs it on `plant`, which is in physical units.
  ///
  /// @param targetUtilization the peak that the episode may reach on the model, below 0.9
  /// @param requestedStart the initial state, or empty to choose one
  public RecordedEpisode runEpisode(
      Environment plant,
      int stepCount,
      double targetUtilization,
      Optional<double[]> requestedStart,
      SplittableRandom random) {
    double durationSeconds = stepCount * periodSeconds;
    Multisine multisine =
        MultisineDesigner.designForIdentification(problem, durationSeconds, periodSeconds);
    double timeOffsetSeconds = random.nextDouble(MAX_OFFSET_DURATION_COUNT * durationSeconds);
    double fadeUtilization = Math.max(MIN_FADE_UTILIZATION, targetUtilization);
    List<Excitation> candidates =
        requestedStart
            .map(List::of)
            .orElseGet(() -> listStarts(plant.getSpec(), targetUtilization, random))
            .stream()
            .map(x -> new Excitation(x, multisine, timeOffsetSeconds, fadeUtilization))
            .toList();
    Excitation excitation = selectStart(candidates, stepCount, targetUtilization);
    previousGain = searchGain(excitation, stepCount, targetUtilization);
    return runExcitation(plant, excitation, previousGain, stepCount, 1);
  }

  /// Returns candidate starts in order of preference. The last is the trim.
  private List<double[]> listStarts(
      EnvironmentSpec spec, double targetUtilization, SplittableRandom random) {
    var starts = new ArrayList<double[]>();
    if (spec.resetRule() == ResetRule.STARTS) {
      List<double[]> allowedStarts = spec.allowedStarts();
      starts.addAll(allowedStarts.subList(1, allowedStarts.size()));
      Collections.shuffle(starts, random);
      starts.removeIf(x -> envelope.computeStateUtilization(x) > targetUtilization);
      starts.subList(Math.min(starts.size(), MAX_START_ATTEMPT_COUNT), starts.size()).clear();
      starts.add(allowedStarts.getFirst());
      return starts;
    }
    double[] trim = problem.frame().getTrim().x();
    for (int k = 0; k < MAX_START_ATTEMPT_COUNT; k++) {
      double[] point = random.doubles(trim.length, -1, 1).toArray();
      double[] x = problem.scales().region().mapToPhysicalState(point);
      double maxEntry = Arrays.stream(point).map(Math::abs).max().orElseThrow();
      // The first candidate is on the boundary of the ranges, scaled by the target.
      double factor = 0.95 * targetUtilization * Math.pow(START_REDUCTION, k) / maxEntry;
      Arrays.setAll(x, i -> trim[i] + factor * (x[i] - trim[i]));
      starts.add(x);
    }
    starts.add(trim);
    return starts;
  }

  /// Returns the first candidate whose transient stays within the target, or else the last.
  private Excitation selectStart(
      List<Excitation> candidates, int stepCount, double targetUtilization) {
    double transientSteps =
        TRANSIENT_TIME_CONSTANT_COUNT / (problem.scales().minDecayRate() * periodSeconds);
    int transientStepCount = (int) Math.min(stepCount, Math.ceil(transientSteps));
    for (Excitation candidate : candidates.subList(0, candidates.size() - 1)) {
      if (simulateExcitation(candidate, 0, transientStepCount, targetUtilization).isComplete()) {
        return candidate;
      }
    }
    return candidates.getLast();
  }

  /// Returns a gain of at most 1 with which the whole episode stays within the target.
  private double searchGain(Excitation excitation, int stepCount, double targetUtilization) {
    // A start that the user chose may be beyond the target.
    double limit =
        Math.max(
            targetUtilization, 1.05 * envelope.computeStateUtilization(excitation.initialState()));
    double gain = Math.min(1, 1.5 * previousGain);
    for (int attempt = 0; attempt < MAX_GAIN_ATTEMPT_COUNT; attempt++) {
      if (simulateExcitation(excitation, gain, stepCount, limit).isComplete()) {
        break;
      }
      gain *= attempt < 2 ? 0.7 : 0.5;
    }
    return gain;
  }

  private RecordedEpisode simulateExcitation(
      Excitation excitation, double gain, int stepCount, double maxUtilization) {
    RecordedEpisode episode =
        runExcitation(modelEnvironment, excitation, gain, stepCount, maxUtilization);
    problem.model().countRollouts(1, episode.log().getRowCount() - 1);
    return episode;
  }

  private RecordedEpisode runExcitation(
      Environment environment,
      Excitation excitation,
      double gain,
      int stepCount,
      double maxUtilization) {
    double rampSeconds =
        Math.min(1 / problem.scales().minDecayRate(), 0.2 * stepCount * periodSeconds);
    var probe =
        new GuardedProbe(
            excitation.multisine(),
            excitation.timeOffsetSeconds(),
            rampSeconds,
            gain,
            excitation.fadeUtilization(),
            envelope,
            problem.frame());
    var episode = new SampledEpisode(environment, excitation.initialState(), policy, periodSeconds);
    double previous = envelope.computeStateUtilization(excitation.initialState());
    double limit = Math.max(maxUtilization, previous > 1 ? 1.5 * previous : 0);
    double peak = 0;
    boolean isComplete = true;
    try {
      for (int k = 0; k < stepCount && isComplete; k++) {
        isComplete = episode.advancePeriod(probe) == Outcome.COMPLETED;
        double utilization = envelope.computeUtilization(episode.getState(), episode.getCommand());
        peak = Math.max(peak, utilization);
        // The extrapolation ends the episode one period before it crosses the limit.
        isComplete &= utilization + (k > 0 ? Math.max(0, utilization - previous) : 0) <= limit;
        previous = utilization;
      }
    } catch (BudgetExhaustedException _) {
      // Rounding left the budget short of the last period.
    }
    return new RecordedEpisode(episode.finishLog(), peak, isComplete);
  }
}
