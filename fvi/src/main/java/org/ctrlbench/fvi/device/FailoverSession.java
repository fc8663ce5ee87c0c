package org.ctrlbench.fvi.device;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.fvi.backend.FviBackend;
import org.ctrlbench.fvi.backend.FviSession;
import org.ctrlbench.fvi.backend.OptimizerSpec;
import org.ctrlbench.fvi.backend.RolloutSpec;
import org.ctrlbench.fvi.backend.TargetBatch;
import org.ctrlbench.fvi.backend.TargetSpec;
import org.ctrlbench.fvi.backend.TrainingResult;
import org.ctrlbench.fvi.backend.ValidationSpec;
import org.ctrlbench.fvi.backend.opencl.driver.DeviceException;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.problem.SymbolicClosedLoop;
import org.ctrlbench.models.score.EpisodeResult;
import org.jspecify.annotations.Nullable;

/// Keeps a host copy of the weights after each fit. If the device fails, the fallback back end
/// starts from that copy and repeats the failed call, so at most the work of one iteration is lost.
final class FailoverSession implements FviSession {
  private final FailoverBackend backend;
  private final SymbolicClosedLoop loop;
  private final int threadCount;
  private EnsembleWeights weights;
  private int fitCount;
  private Optional<String> failureWarning = Optional.empty();

  /// Opened on first use.
  private @Nullable FviSession session;

  /// The last call of [#computeTargets]. The fallback repeats it if the device fails during the
  /// fit.
  private @Nullable Function<FviSession, TargetBatch> targetComputation;

  /// The result of that call; null if it belongs to a failed session.
  private @Nullable TargetBatch currentTargets;

  FailoverSession(
      FailoverBackend backend,
      SymbolicClosedLoop loop,
      EnsembleWeights initialWeights,
      int threadCount) {
    this.backend = backend;
    this.loop = loop;
    this.threadCount = threadCount;
    weights = initialWeights;
  }

  @Override
  public TargetBatch computeTargets(
      List<double[]> states, RolloutSpec rollout, TargetSpec target, long seed) {
    targetComputation = delegate -> delegate.computeTargets(states, rollout, target, seed);
    currentTargets = callSession(targetComputation);
    return currentTargets;
  }

  @Override
  public TrainingResult fitNetwork(TargetBatch targets, OptimizerSpec optimizer, long seed) {
    return callSession(delegate -> {
      if (currentTargets == null) {
        currentTargets = Objects.requireNonNull(targetComputation).apply(delegate);
      }
      TrainingResult result = delegate.fitNetwork(currentTargets, optimizer, seed);
      weights = delegate.getWeights();
      fitCount++;
      return result;
    });
  }

  @Override
  public List<EpisodeResult> validatePolicy(
      List<double[]> initialStates, RolloutSpec rollout, ValidationSpec validation) {
    return callSession(delegate -> delegate.validatePolicy(initialStates, rollout, validation));
  }

  @Override
  public List<double[]> collectStates(
      List<double[]> initialStates,
      RolloutSpec rollout,
      int statesPerRollout,
      int stepInterval,
      long seed) {
    return callSession(delegate ->
        delegate.collectStates(initialStates, rollout, statesPerRollout, stepInterval, seed));
  }

  @Override
  public EnsembleWeights getWeights() {
    return weights;
  }

  @Override
  public void setWeights(EnsembleWeights newWeights) {
    weights =
        callSession(delegate -> {
          delegate.setWeights(newWeights);
          return newWeights;
        });
  }

  @Override
  public Optional<String> getWarning() {
    return failureWarning;
  }

  @Override
  public void close() {
    if (session != null) {
      session.close();
      session = null;
    }
  }

  private <T> T callSession(Function<FviSession, T> call) {
    if (failureWarning.isEmpty()) {
      try {
        return call.apply(getSession(backend.primary()));
      } catch (DeviceException e) {
        close();
        currentTargets = null;
        failureWarning =
            Optional.of(
                "%s failed after %s (%s), so training continued on %s, and its time covers both."
                    .formatted(
                        backend.getName(), MessageFormats.formatCount(fitCount, "iteration"),
                        e.getMessage(), backend.fallback().getName()));
      }
    }
    return call.apply(getSession(backend.fallback()));
  }

  private FviSession getSession(FviBackend activeBackend) {
    if (session == null) {
      session = activeBackend.openSession(loop, weights, threadCount);
    }
    return session;
  }
}
