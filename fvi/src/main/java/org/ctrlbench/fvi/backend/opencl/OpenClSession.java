package org.ctrlbench.fvi.backend.opencl;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.ctrlbench.fvi.backend.EpisodeRecorder;
import org.ctrlbench.fvi.backend.FviSession;
import org.ctrlbench.fvi.backend.OptimizerSpec;
import org.ctrlbench.fvi.backend.RolloutSpec;
import org.ctrlbench.fvi.backend.TargetBatch;
import org.ctrlbench.fvi.backend.TargetSpec;
import org.ctrlbench.fvi.backend.TrainingResult;
import org.ctrlbench.fvi.backend.ValidationSpec;
import org.ctrlbench.fvi.backend.opencl.driver.DeviceBuffer;
import org.ctrlbench.fvi.backend.opencl.driver.DeviceQueue;
import org.ctrlbench.fvi.backend.opencl.source.ParameterLayout;
import org.ctrlbench.fvi.backend.opencl.source.TilingSelector;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.problem.SymbolicClosedLoop;
import org.ctrlbench.models.score.EpisodeResult;

/// Keeps the weights and the training samples of one run on the device. Rollouts use the session's
/// own queue, and fits go through the [FitScheduler].
final class OpenClSession implements FviSession {
  private final DeviceQueue queue;
  private final ParameterLayout layout;
  private final FitScheduler scheduler;
  private final DeviceBuffer parameters;
  private final DeviceRolloutRunner runner;
  private boolean closed;

  /// The samples are on the device; the host has a copy of their targets.
  private static final class DeviceTargets implements TargetBatch {
    private final float[] targets;

    DeviceTargets(float[] targets) {
      this.targets = targets;
    }

    @Override
    public int getStateCount() {
      return targets.length;
    }

    @Override
    public OptionalInt findNonFiniteTarget() {
      return IntStream.range(0, targets.length)
          .filter(i -> !Float.isFinite(targets[i]))
          .findFirst();
    }

    @Override
    public float[] getTargets() {
      return targets.clone();
    }
  }

  /// @param template supplies the shape; the caller must then call [#setWeights]
  OpenClSession(
      DeviceQueue queue,
      SymbolicClosedLoop loop,
      EnsembleWeights template,
      TilingSelector tilings,
      FitScheduler scheduler) {
    this.queue = queue;
    this.scheduler = scheduler;
    layout = ParameterLayout.of(template);
    parameters = queue.createBuffer();
    runner = new DeviceRolloutRunner(queue, loop, layout, tilings, parameters);
    scheduler.addSession();
  }

  @Override
  public TargetBatch computeTargets(
      List<double[]> states, RolloutSpec rollout, TargetSpec target, long seed) {
    scheduler.expectFit(this);
    return new DeviceTargets(runner.computeTargets(states, rollout, target, seed));
  }

  @Override
  public TrainingResult fitNetwork(TargetBatch targets, OptimizerSpec optimizer, long seed) {
    var job = new FitJob(parameters, runner.getSamples(), targets.getStateCount(), optimizer, seed);
    double meanLoss = scheduler.runJob(this, job);
    return new TrainingResult(meanLoss, (long) optimizer.epochCount() * job.getBatchCount());
  }

  @Override
  public List<EpisodeResult> validatePolicy(
      List<double[]> initialStates, RolloutSpec rollout, ValidationSpec validation) {
    var recorders = new EpisodeRecorder[initialStates.size()];
    runner.observeRollouts(
        initialStates,
        rollout,
        new DeviceRolloutRunner.Schedule(1, validation.maxStepCount(), false, 0),
        (index, step) -> {
          if (recorders[index] == null) {
            recorders[index] =
                new EpisodeRecorder(
                    validation, rollout.halfRanges(), step.state(), step.quadraticValue());
          } else {
            recorders[index].recordStep(
                step.state(), step.cost(), step.seconds(), step.quadraticValue());
          }
          return !recorders[index].isFinished();
        });
    return List.of(recorders).stream().map(EpisodeRecorder::getResult).toList();
  }

  @Override
  public List<double[]> collectStates(
      List<double[]> initialStates,
      RolloutSpec rollout,
      int statesPerRollout,
      int stepInterval,
      long seed) {
    double[][] states = new double[initialStates.size() * statesPerRollout][];
    int[] counts = new int[initialStates.size()];
    runner.observeRollouts(
        initialStates,
        rollout,
        new DeviceRolloutRunner.Schedule(stepInterval, statesPerRollout - 1, true, seed),
        (index, step) -> {
          states[index * statesPerRollout + counts[index]++] = step.state();
          return true;
        });
    return List.of(states);
  }

  @Override
  public EnsembleWeights getWeights() {
    float[] packed = new float[layout.getEnsembleSize()];
    queue.readBuffer(parameters, MemorySegment.ofArray(packed));
    return layout.unpackWeights(packed);
  }

  @Override
  public void setWeights(EnsembleWeights weights) {
    queue.writeBuffer(parameters, MemorySegment.ofArray(layout.packWeights(weights)));
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      scheduler.removeSession(this);
      queue.close();
    }
  }
}
