package org.ctrlbench.envs.step;

import org.ctrlbench.envs.budget.BudgetExhaustedException;
import org.ctrlbench.envs.sim.EnvironmentArgumentException;
import org.ctrlbench.envs.sim.EnvironmentSpec;
import org.jspecify.annotations.Nullable;

/// A metered plant that advances by one sample period for each input. The costs of an episode's
/// steps sum to the evaluator's cost over the same time. [StepPlant] creates one. Not thread-safe.
public interface StepEnvironment {
  /// Returns the sample time, the sensors and the reset rule, in physical units.
  EnvironmentSpec getSpec();

  /// Starts an episode, and returns its first observation. It is charged one episode and one
  /// measurement.
  ///
  /// @param seed with the scenario's seed, selects the episode's noise
  /// @param initialState in physical units; null for the plant's trim
  /// @throws EnvironmentArgumentException if the reset rule does not allow `initialState`
  /// @throws BudgetExhaustedException if no episode is left
  double[] resetEpisode(long seed, double @Nullable [] initialState);

  /// Commands the physical `input`, limited to its bounds, for one sample period. It is charged
  /// that period and one measurement.
  ///
  /// @throws EnvironmentArgumentException if `input` is not finite, or no episode is running
  /// @throws BudgetExhaustedException if the step does not fit; the plant then does not move
  StepResult applyInput(double[] input);
}
