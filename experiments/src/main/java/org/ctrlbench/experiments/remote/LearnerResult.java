package org.ctrlbench.experiments.remote;

import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.sim.PlantUsage;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.run.Counts;

/// The outcome of one run of an [ExternalLearner].
///
/// @param submissions in order; the last one is the result, unless there is a `failure`
/// @param trainSeconds from the learner's connection to the end of its trial, without scoring
/// @param knowledge `MODEL` if the learner asked for the nominal model, and otherwise `NOTHING`
/// @param sampleTime the period of its environment, in seconds
/// @param failure present if the run has no usable result
public record LearnerResult<T>(
    List<Submission<T>> submissions,
    Counts counts,
    double trainSeconds,
    Knowledge knowledge,
    double sampleTime,
    Optional<LearningFailure> failure) {
  /// The scorer's `value` for one submitted policy, and the plant data that were used before it.
  public record Submission<T>(T value, PlantUsage usage) {}
}
