package org.ctrlbench.fvi.training;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.ctrlbench.fvi.backend.RolloutSpec;
import org.ctrlbench.fvi.problem.AdversaryModel;

/// The simulated work of one part of training.
///
/// @param episodes the number of rollouts
/// @param samples the number of transitions
/// @param modelEvaluations the evaluations of f and g at one state and one parameter vector
/// @param modelDerivativeEvaluations the joint evaluations of ∂H/∂x and ∂H/∂m
/// @param networkEvaluations the evaluations of the ensemble's value and gradient at one state
/// @param optimizerSteps the number of minibatches
record WorkCounts(
    long episodes,
    long samples,
    long modelEvaluations,
    long modelDerivativeEvaluations,
    long networkEvaluations,
    @JsonProperty("optimiser_steps") long optimizerSteps,
    @JsonProperty("seconds") double elapsedSeconds) {
  static final WorkCounts ZERO = new WorkCounts(0, 0, 0, 0, 0, 0, 0);

  /// Counts a set of rollouts and the subsequent fit, if any.
  ///
  /// @param startNanos the [System#nanoTime] at which the work started
  static WorkCounts of(
      RolloutSpec rollout,
      long episodeCount,
      long transitionCount,
      long optimizerStepCount,
      long startNanos) {
    long stageCount = transitionCount * rollout.scheme().getStageCount();
    // With adversaries, each stage also evaluates the model's derivatives and the perturbed model.
    long adversaryCount = rollout.perturbation() instanceof AdversaryModel ? stageCount : 0;
    double elapsedSeconds = (System.nanoTime() - startNanos) / 1e9;
    return new WorkCounts(
        episodeCount,
        transitionCount,
        stageCount + adversaryCount,
        adversaryCount,
        stageCount + episodeCount,
        optimizerStepCount,
        elapsedSeconds);
  }

  WorkCounts addCounts(WorkCounts other) {
    return new WorkCounts(
        episodes + other.episodes,
        samples + other.samples,
        modelEvaluations + other.modelEvaluations,
        modelDerivativeEvaluations + other.modelDerivativeEvaluations,
        networkEvaluations + other.networkEvaluations,
        optimizerSteps + other.optimizerSteps,
        elapsedSeconds + other.elapsedSeconds);
  }
}
