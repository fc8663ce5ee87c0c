package org.ctrlbench.models.method;

import java.util.Optional;
import java.util.SplittableRandom;
import org.ctrlbench.envs.budget.UsageMeter;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.math.RandomStreams;
import org.ctrlbench.envs.sim.DesignEnvironment;
import org.ctrlbench.envs.sim.EnvironmentSpec;

/// The inputs of one call of a [Learner].
///
/// @param environment the metered actual plant, in design coordinates about the nominal trim
/// @param meter the budget of `environment`, and how much of it is left
/// @param actualPlant its equations about its own trim; present only for [Knowledge#ACTUAL_PLANT]
/// @param initialState the design state at which the first episode should start, if the request
///   sets one
/// @param loggedDataset recorded data to learn from. If it is present, `environment` simulates the
///   model that was identified from it
/// @param checkpoint storage for the state of a long run
public record LearningContext(
    DesignEnvironment environment,
    UsageMeter meter,
    Optional<DesignModel> actualPlant,
    Optional<double[]> initialState,
    long seed,
    int threadCount,
    ProgressListener progress,
    Optional<LoggedDataset> loggedDataset,
    Checkpoint checkpoint) {

  /// Returns a random stream that depends only on `seed` and `purpose`.
  public SplittableRandom random(String purpose) {
    return RandomStreams.createStream(seed, purpose);
  }

  /// Returns the sample time, the sensors and the reset rule of `environment`.
  public EnvironmentSpec environmentSpec() {
    return environment.getSpec();
  }

  public LearningContext withProgress(ProgressListener listener) {
    return new LearningContext(
        environment,
        meter,
        actualPlant,
        initialState,
        seed,
        threadCount,
        listener,
        loggedDataset,
        checkpoint);
  }

  public LearningContext withCheckpoint(Checkpoint newCheckpoint) {
    return new LearningContext(
        environment,
        meter,
        actualPlant,
        initialState,
        seed,
        threadCount,
        progress,
        loggedDataset,
        newCheckpoint);
  }

  public LearningContext withoutLoggedDataset() {
    return new LearningContext(
        environment,
        meter,
        actualPlant,
        initialState,
        seed,
        threadCount,
        progress,
        Optional.empty(),
        checkpoint);
  }
}
