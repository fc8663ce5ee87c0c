package org.ctrlbench.envs.step;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.budget.BudgetExhaustedException;
import org.ctrlbench.envs.sim.EnvironmentArgumentException;
import org.ctrlbench.envs.sim.EnvironmentError;
import org.jspecify.annotations.Nullable;

/// Independent [StepEnvironment]s that step together, for a vector environment. Not thread-safe.
public final class StepBatch {
  private final StepPlant plant;
  private final List<SimulatedStepEnvironment> environments = new ArrayList<>();

  StepBatch(StepPlant plant, int environmentCount) {
    this.plant = plant;
    for (int index = 0; index < environmentCount; index++) {
      environments.add(new SimulatedStepEnvironment(plant));
    }
  }

  public int size() {
    return environments.size();
  }

  /// Resets the environment `index` alone; see [StepEnvironment#resetEpisode].
  public double[] resetEpisode(int index, long seed, double @Nullable [] initialState) {
    return environments.get(index).resetEpisode(seed, initialState);
  }

  /// Steps each environment with its row of `inputs`, and returns the results in the same order. An
  /// environment whose row is null does not step, and has no result. If this throws an exception,
  /// no environment has stepped and nothing is charged.
  ///
  /// @throws EnvironmentArgumentException in the cases of [StepEnvironment#applyInput]
  /// @throws BudgetExhaustedException unless the budget covers all the steps
  public List<StepResult> applyInputs(double[] @Nullable [] inputs) {
    if (inputs.length != size()) {
      throw EnvironmentArgumentException.of(
          EnvironmentError.WRONG_BATCH_SIZE, inputs.length, size());
    }
    int stepCount = 0;
    for (int index = 0; index < inputs.length; index++) {
      double[] input = inputs[index];
      if (input != null) {
        environments.get(index).checkInput(input);
        stepCount++;
      }
    }
    plant.chargeSteps(stepCount);
    var results = new ArrayList<StepResult>(stepCount);
    for (int index = 0; index < inputs.length; index++) {
      double[] input = inputs[index];
      if (input != null) {
        results.add(environments.get(index).runChargedStep(input));
      }
    }
    return results;
  }
}
