package org.ctrlbench.models.excitation;

import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.sim.EnvironmentSpec;
import org.ctrlbench.models.problem.Scales;
import org.ctrlbench.models.problem.Scenarios;

/// Converts a budget to steps of a [SampledEpisode], each of which holds the command for one
/// period.
public final class StepBudget {
  /// The steps of one run, whatever its budget. This bounds the identification's time and memory.
  public static final int MAX_STEP_COUNT = 200_000;

  private final boolean isSampled;
  private final double periodSeconds;

  /// Creates the conversion for an environment of the task that has `scales`.
  public StepBudget(EnvironmentSpec spec, Scales scales) {
    this.isSampled = spec.isSampled();
    this.periodSeconds = isSampled ? spec.sampleTime() : Scenarios.getDefaultSampleTime(scales);
  }

  /// Returns the environment's sample time, or in continuous time the default one, at which any
  /// state estimator runs.
  public double getPeriodSeconds() {
    return periodSeconds;
  }

  /// Returns the number of steps that `budget` covers in `episodeCount` episodes together; infinity
  /// if it limits neither seconds nor measurements.
  ///
  /// A sampled episode takes one measurement in each step and one at its start. In continuous time,
  /// each step returns both of its endpoints.
  public double countAffordableSteps(Budget budget, int episodeCount) {
    long measurementCount = budget.maxMeasurementCount();
    double byMeasurements =
        measurementCount == Long.MAX_VALUE
            ? Double.POSITIVE_INFINITY
            : isSampled ? (double) (measurementCount - episodeCount) : measurementCount / 2.0;
    double bySeconds = budget.maxPlantSeconds() / periodSeconds + 1e-9;
    return Math.max(0, Math.floor(Math.min(byMeasurements, bySeconds)));
  }
}
