package org.ctrlbench.ipa;

import java.util.Arrays;
import java.util.Optional;
import java.util.SplittableRandom;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.budget.BudgetExhaustedException;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.sim.Environment;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.ipa.ExcitationStage.Termination;
import org.ctrlbench.models.estimation.OutputFeedback;
import org.ctrlbench.models.excitation.SampledEpisode;
import org.ctrlbench.models.excitation.StepBudget;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.Matrices;

/// Runs IPA's episode on measurements alone, with the command held over each period, and logs it.
///
/// The stages and intervals are those of [ExcitationRunner]. Noise averages out over a longer
/// episode, so each stage is repeated if the budget allows. If it does not cover one pass, all
/// intervals are shortened by the same factor.
final class SampledExcitationRunner {
  /// The passes through each stage, unless the budget states a time or a number of measurements.
  private static final int DEFAULT_PASS_COUNT = 4;

  /// Without such a budget, a longer episode is shortened to this many steps.
  private static final int DEFAULT_MAX_STEP_COUNT = 40_000;

  /// The episode's log, and why it ended early, if it did.
  record LoggedEpisode(Log log, Optional<Termination> termination) {}

  private final Problem problem;
  private final IpaSettings settings;
  private final EpisodeSignals signals;

  /// The boundaries of the intervals of all loops, in seconds from the start of a stage.
  private final double[] boundaryTimes;

  SampledExcitationRunner(
      Problem problem, IpaSettings settings, EpisodeSignals signals, double[] boundaryTimes) {
    this.problem = problem;
    this.settings = settings;
    this.signals = signals;
    this.boundaryTimes = boundaryTimes;
  }

  /// Runs the episode on `plant`, which is in physical units like `initialState`.
  LoggedEpisode runEpisode(
      Environment plant, double[] initialState, Budget budget, SplittableRandom random) {
    var stepBudget = new StepBudget(plant.getSpec(), problem.scales());
    double periodSeconds = stepBudget.getPeriodSeconds();
    double affordableSteps = stepBudget.countAffordableSteps(budget, 1);
    boolean limitsTime = Double.isFinite(affordableSteps);
    int stageCount = settings.stageAmplitudes().length;
    double passSteps = Math.max(1, boundaryTimes[boundaryTimes.length - 1] / periodSeconds);
    double maxPassCount =
        !settings.modelSource().isFitted()
            ? 1
            : limitsTime ? Double.POSITIVE_INFINITY : DEFAULT_PASS_COUNT;
    double maxSteps =
        limitsTime ? Math.min(affordableSteps, StepBudget.MAX_STEP_COUNT) : DEFAULT_MAX_STEP_COUNT;
    int stepCount = (int) Math.min(maxSteps, Math.ceil(maxPassCount * stageCount * passSteps));
    double passCount = Math.max(1, Math.floor(stepCount / (stageCount * passSteps) + 1e-9));

    var firstGain = new Policy(problem.frame(), new LinearLaw(settings.initialGain()));
    var episode =
        new SampledEpisode(
            plant,
            initialState,
            OutputFeedback.design(problem, firstGain, problem.scenario()),
            periodSeconds);
    var probe = new ReferenceProbe(periodSeconds);
    double initialDistance = computeDistance(initialState);
    long previousInterval = -1;
    for (int k = 0; k < stepCount; k++) {
      double passes = (k + 0.5) / stepCount * stageCount * passCount;
      long passIndex = (long) passes;
      long interval = passIndex * boundaryTimes.length + findInterval(passes % 1);
      if (interval != previousInterval) {
        double amplitude = settings.stageAmplitudes()[(int) (passes / passCount)];
        probe.heldOffsets = signals.drawHeldOffsets(amplitude, random);
        previousInterval = interval;
      }
      Outcome outcome;
      try {
        outcome = episode.advancePeriod(probe);
      } catch (BudgetExhaustedException _) {
        // Rounding left the budget short of the last period.
        break;
      }
      Optional<Termination> termination =
          Termination.find(
              outcome,
              episode.getElapsedSeconds(),
              computeDistance(episode.getState()),
              initialDistance);
      if (termination.isPresent()) {
        return new LoggedEpisode(episode.finishLog(), termination);
      }
    }
    return new LoggedEpisode(episode.finishLog(), Optional.empty());
  }

  /// Returns the index of the interval that contains `fraction` of a stage's duration.
  private int findInterval(double fraction) {
    int index =
        Arrays.binarySearch(boundaryTimes, fraction * boundaryTimes[boundaryTimes.length - 1]);
    return index >= 0 ? index : -index - 2;
  }

  private double computeDistance(double[] x) {
    return problem.scales().region().computeNormalizedDistance(problem.frame().toDesignState(x));
  }

  /// Adds K₀ reference + probe + held offsets to the command −K₀ ξ. The reference of an integrator
  /// includes the integral of its output's reference.
  private final class ReferenceProbe implements SampledEpisode.Probe {
    private final Coordinates coordinates = problem.coordinates();
    private final double[][] SuInverse = coordinates.SuInverse();
    private final double[] referenceIntegrals = new double[coordinates.feedbackStateCount()];
    private final double periodSeconds;
    private double[] heldOffsets = new double[coordinates.getInputCount()];

    ReferenceProbe(double periodSeconds) {
      this.periodSeconds = periodSeconds;
    }

    @Override
    public void addExcitation(double timeSeconds, double[] state, double[] command) {
      int n = referenceIntegrals.length;
      double[] values = new double[n + command.length];
      signals.evaluateSignals(timeSeconds, values);
      double[] v = new double[command.length];
      for (int j = 0; j < v.length; j++) {
        double[] gains = settings.initialGain()[j];
        v[j] =
            Matrices.dot(gains, values)
                + Matrices.dot(gains, referenceIntegrals)
                + values[n + j]
                + heldOffsets[j];
      }
      for (IntegralState integrator : coordinates.integrators()) {
        referenceIntegrals[integrator.index()] += periodSeconds * values[integrator.outputIndex()];
      }
      for (int j = 0; j < command.length; j++) {
        command[j] += Matrices.dot(SuInverse[j], v);
      }
    }
  }
}
