package org.ctrlbench.fvi.backend;

import java.util.List;
import java.util.Optional;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.models.score.EpisodeResult;

/// The state of one training run on a device. The session owns the current weights, and every
/// rollout follows their greedy policy. Weights, states and targets can stay on the device from
/// [#computeTargets] to the end of [#fitNetwork].
///
/// One thread uses a session. If that thread is interrupted, the rollout and fit methods throw
/// `CancellationException`. Every result is a function of the weights and the arguments alone.
public interface FviSession extends AutoCloseable {
  /// Simulates one rollout from each design state and computes its regression target.
  ///
  /// @param seed the seed of the perturbation's noise
  /// @return a batch that is valid until the next call of this method
  TargetBatch computeTargets(
      List<double[]> states, RolloutSpec rollout, TargetSpec target, long seed);

  /// Fits the current weights to a batch of this session, starting with zero optimizer moments.
  ///
  /// @param seed the seed of the minibatch order
  TrainingResult fitNetwork(TargetBatch targets, OptimizerSpec optimizer, long seed);

  /// Simulates one episode from each initial state, with all noise samples equal to zero.
  List<EpisodeResult> validatePolicy(
      List<double[]> initialStates, RolloutSpec rollout, ValidationSpec validation);

  /// Simulates one rollout from each initial state, and returns the states after 0, `stepInterval`,
  /// 2 `stepInterval`, … steps, grouped by rollout.
  List<double[]> collectStates(
      List<double[]> initialStates,
      RolloutSpec rollout,
      int statesPerRollout,
      int stepInterval,
      long seed);

  /// Copies the current weights to the host.
  EnsembleWeights getWeights();

  /// Replaces the current weights by others with the same architecture and member count.
  void setWeights(EnsembleWeights weights);

  /// Returns a message for the user about an event in this session, such as a device failure.
  default Optional<String> getWarning() {
    return Optional.empty();
  }

  /// Releases the device resources.
  @Override
  void close();
}
