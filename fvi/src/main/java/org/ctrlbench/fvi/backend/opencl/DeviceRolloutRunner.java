package org.ctrlbench.fvi.backend.opencl;

import java.lang.foreign.MemorySegment;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.ctrlbench.fvi.backend.RolloutSpec;
import org.ctrlbench.fvi.backend.TargetSpec;
import org.ctrlbench.fvi.backend.opencl.driver.DeviceBuffer;
import org.ctrlbench.fvi.backend.opencl.driver.DeviceQueue;
import org.ctrlbench.fvi.backend.opencl.driver.Kernel;
import org.ctrlbench.fvi.backend.opencl.source.KernelSources;
import org.ctrlbench.fvi.backend.opencl.source.NetworkTiling;
import org.ctrlbench.fvi.backend.opencl.source.ParameterLayout;
import org.ctrlbench.fvi.backend.opencl.source.TilingSelector;
import org.ctrlbench.fvi.problem.RolloutPerturbation;
import org.ctrlbench.fvi.problem.SymbolicClosedLoop;

/// Simulates rollouts on the device, in chunks of bounded memory. Each stage is two launches: the
/// network at every state, and then `advance_rollouts`. Not thread-safe.
final class DeviceRolloutRunner {
  private static final int MAX_CHUNK_SIZE = 65_536;
  private static final int MAX_BUFFER_BYTES = 64 << 20;

  /// The host waits after this many steps, to read their records and to notice an interruption.
  private static final int STEPS_PER_WAIT = 128;

  /// The rows of `rollouts` that precede its three state vectors.
  private static final int SCALAR_ROW_COUNT = 6;

  private static final int START_STAGE = -1;
  private static final int NO_RECORD = -1;
  private static final TargetSpec NO_TARGET = new TargetSpec(0, 0, 0, 0, false);

  /// A record after every `stepInterval` steps, up to `recordCount` of them.
  ///
  /// @param hasNoise false to replace every Gaussian sample by 0
  record Schedule(int stepInterval, int recordCount, boolean hasNoise, long seed) {}

  /// The state after a step, the cost and duration of that step, and scale |e|² at that state.
  record Step(double[] state, double cost, double seconds, double quadraticValue) {}

  interface StepObserver {
    /// Receives the initial state of a rollout, and then each recorded step.
    ///
    /// @return false to receive no further step of this rollout
    boolean observeStep(int rolloutIndex, Step step);
  }

  /// @param rowCount the number of rows of `rollouts`
  private record PlantKernel(Kernel kernel, int rowCount) {}

  private final DeviceQueue queue;
  private final SymbolicClosedLoop loop;
  private final ParameterLayout layout;
  private final TilingSelector tilings;
  private final int n;
  private final int outputRowCount;
  private final Map<RolloutPerturbation, PlantKernel> plantKernels = new HashMap<>();
  private final Map<NetworkTiling, Kernel> networkKernels = new HashMap<>();
  private final DeviceBuffer parameters;
  private final DeviceBuffer specs;
  private final DeviceBuffer initialStates;
  private final DeviceBuffer features;
  private final DeviceBuffer outputs;
  private final DeviceBuffer rollouts;
  private final DeviceBuffer samples;
  private final DeviceBuffer targets;
  private final DeviceBuffer records;

  DeviceRolloutRunner(
      DeviceQueue queue,
      SymbolicClosedLoop loop,
      ParameterLayout layout,
      TilingSelector tilings,
      DeviceBuffer parameters) {
    this.queue = queue;
    this.loop = loop;
    this.layout = layout;
    this.tilings = tilings;
    this.parameters = parameters;
    n = loop.getStateCount();
    outputRowCount = layout.memberCount() * (1 + 2 * layout.architecture().featureCount());
    specs = queue.createBuffer();
    initialStates = queue.createBuffer();
    features = queue.createBuffer();
    outputs = queue.createBuffer();
    rollouts = queue.createBuffer();
    samples = queue.createBuffer();
    targets = queue.createBuffer();
    records = queue.createBuffer();
  }

  /// Returns the training samples of the last [#computeTargets].
  DeviceBuffer getSamples() {
    return samples;
  }

  float[] computeTargets(List<double[]> states, RolloutSpec rollout, TargetSpec target, long seed) {
    writeSpecs(rollout, target, true);
    samples.ensureCapacity((long) Float.BYTES * states.size() * layout.getSampleSize());
    targets.ensureCapacity((long) Float.BYTES * states.size());
    int chunkSize = computeChunkSize(rollout, 1);
    for (int first = 0; first < states.size(); first += chunkSize) {
      var chunk = new Chunk(states, first, chunkSize, rollout, target.stepCount(), seed);
      for (int stepIndex = 0; stepIndex < target.stepCount(); stepIndex++) {
        chunk.advanceStep(NO_RECORD);
      }
      chunk.launchStage(0, NO_RECORD);
    }
    float[] result = new float[states.size()];
    queue.readBuffer(targets, MemorySegment.ofArray(result));
    return result;
  }

  /// Simulates until the schedule ends or `observer` has declined every rollout.
  void observeRollouts(
      List<double[]> states, RolloutSpec rollout, Schedule schedule, StepObserver observer) {
    writeSpecs(rollout, NO_TARGET, schedule.hasNoise());
    int capacity = Math.clamp(STEPS_PER_WAIT / schedule.stepInterval(), 1, STEPS_PER_WAIT);
    int chunkSize = computeChunkSize(rollout, capacity);
    records.ensureCapacity(
        (long) Double.BYTES * capacity * Math.min(chunkSize, states.size()) * (n + 3));
    for (int first = 0; first < states.size(); first += chunkSize) {
      var chunk = new Chunk(states, first, chunkSize, rollout, 0, schedule.seed());
      var active = new BitSet();
      active.set(0, chunk.size);
      chunk.readRecords(1, active, observer);
      for (int remaining = schedule.recordCount();
          remaining > 0 && !active.isEmpty();
          remaining -= capacity) {
        int recordCount = Math.min(capacity, remaining);
        for (int recordIndex = 0; recordIndex < recordCount; recordIndex++) {
          for (int k = 1; k <= schedule.stepInterval(); k++) {
            chunk.advanceStep(k == schedule.stepInterval() ? recordIndex : NO_RECORD);
          }
        }
        chunk.readRecords(recordCount, active, observer);
      }
    }
  }

  /// Writes the structure `Specs` of `rollout.cl`.
  private void writeSpecs(RolloutSpec rollout, TargetSpec target, boolean hasNoise) {
    var values = DoubleBuffer.allocate(6 + 3 * n);
    values.put(rollout.dt()).put(target.lambda()).put(target.discountRate());
    values.put(target.maxExcessValue()).put(target.relativeLoss() ? 1 : 0).put(hasNoise ? 1 : 0);
    rollout.halfRanges().forEach(halfRange -> values.put(1 / halfRange));
    values.position(6 + n);
    rollout.clipBounds().forEach(range -> values.put(range.low()));
    rollout.clipBounds().forEach(range -> values.put(range.high()));
    queue.writeBuffer(specs, MemorySegment.ofArray(values.array()));
  }

  private int computeChunkSize(RolloutSpec rollout, int recordCapacity) {
    int doubleCount = Math.max(getPlantKernel(rollout).rowCount(), recordCapacity * (n + 3));
    int bytesPerRollout = Math.max(Float.BYTES * outputRowCount, Double.BYTES * doubleCount);
    return Math.clamp(MAX_BUFFER_BYTES / bytesPerRollout, 1, MAX_CHUNK_SIZE);
  }

  private PlantKernel getPlantKernel(RolloutSpec rollout) {
    return plantKernels.computeIfAbsent(
        rollout.perturbation(),
        perturbation ->
            new PlantKernel(
                queue.createKernel(KernelSources.createRolloutKernel(loop, perturbation)),
                SCALAR_ROW_COUNT + 3 * n + perturbation.createNoiseUpdate(loop).outputs().size()));
  }

  /// Consecutive rollouts that are on the device together. The constructor starts them.
  private final class Chunk {
    private final int firstIndex;
    private final int size;
    private final int stageCount;
    private final int blockCount;
    private final Kernel network;
    private final Kernel plant;
    private int stepIndex;
    private int stepsSinceWait;

    Chunk(
        List<double[]> states,
        int firstIndex,
        int maxSize,
        RolloutSpec rollout,
        int returnSteps,
        long seed) {
      this.firstIndex = firstIndex;
      size = Math.min(maxSize, states.size() - firstIndex);
      stageCount = rollout.scheme().getStageCount();
      var values = DoubleBuffer.allocate(size * n);
      states.subList(firstIndex, firstIndex + size).forEach(state -> values.put(state, 0, n));
      queue.writeBuffer(initialStates, MemorySegment.ofArray(values.array()));
      features.ensureCapacity((long) Float.BYTES * size * 2 * layout.architecture().featureCount());
      outputs.ensureCapacity((long) Float.BYTES * size * outputRowCount);
      rollouts.ensureCapacity((long) Double.BYTES * size * getPlantKernel(rollout).rowCount());

      NetworkTiling tiling =
          tilings.selectNetworkTiling(layout, (long) size * layout.memberCount(), false);
      blockCount = Math.ceilDiv(size, tiling.blockStates());
      network =
          networkKernels.computeIfAbsent(
              tiling,
              _ -> queue.createKernel(KernelSources.createNetworkKernel(layout, tiling, false)));
      network.setArguments(size, parameters, features, outputs);
      plant = getPlantKernel(rollout).kernel();
      plant.setArguments(
          START_STAGE,
          0,
          returnSteps > 0 ? NO_RECORD : 0,
          stageCount,
          returnSteps,
          size,
          firstIndex,
          layout.memberCount(),
          seed,
          specs,
          initialStates,
          outputs,
          features,
          rollouts,
          samples,
          targets,
          records);
      launchPlant();
    }

    void advanceStep(int recordIndex) {
      if (stepsSinceWait++ == STEPS_PER_WAIT) {
        queue.awaitCompletion();
        stepsSinceWait = 1;
      }
      for (int stage = 0; stage < stageCount; stage++) {
        launchStage(stage, recordIndex);
      }
      stepIndex++;
    }

    void launchStage(int stage, int recordIndex) {
      network.launchGroups(blockCount, layout.memberCount(), 1);
      plant.setArguments(stage, stepIndex, recordIndex);
      launchPlant();
    }

    /// Passes the records of the `active` rollouts to `observer`, and clears those that it
    /// declines.
    void readRecords(int recordCount, BitSet active, StepObserver observer) {
      double[] values = new double[recordCount * size * (n + 3)];
      queue.readBuffer(records, MemorySegment.ofArray(values));
      stepsSinceWait = 0;
      for (int recordIndex = 0; recordIndex < recordCount; recordIndex++) {
        for (int i = active.nextSetBit(0); i >= 0; i = active.nextSetBit(i + 1)) {
          int end = (recordIndex * size + i) * (n + 3) + n;
          var step =
              new Step(
                  Arrays.copyOfRange(values, end - n, end),
                  values[end],
                  values[end + 1],
                  values[end + 2]);
          active.set(i, observer.observeStep(firstIndex + i, step));
        }
      }
    }

    private void launchPlant() {
      plant.launchGroups(Math.ceilDiv(size, KernelSources.ROLLOUT_GROUP_SIZE), 1, 1);
    }
  }
}
