package org.ctrlbench.fvi.backend.opencl;

import java.lang.foreign.MemorySegment;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.ctrlbench.fvi.backend.MinibatchOrder;
import org.ctrlbench.fvi.backend.OptimizerSpec;
import org.ctrlbench.fvi.backend.opencl.driver.DeviceBuffer;
import org.ctrlbench.fvi.backend.opencl.driver.DeviceQueue;
import org.ctrlbench.fvi.backend.opencl.driver.Kernel;
import org.ctrlbench.fvi.backend.opencl.source.KernelSources;
import org.ctrlbench.fvi.backend.opencl.source.NetworkTiling;
import org.ctrlbench.fvi.backend.opencl.source.ParameterLayout;
import org.ctrlbench.fvi.backend.opencl.source.TilingSelector;
import org.ctrlbench.fvi.backend.opencl.source.UpdateTiling;

/// Fits several ensembles of one shape together. An optimizer step of all of them is two launches:
/// both passes through every layer, and then every gradient with its update. Not thread-safe.
final class BatchTrainer implements AutoCloseable {
  /// The bound on each buffer of a batch of two or more jobs.
  private static final long MAX_BUFFER_BYTES = 256 << 20;

  /// The host waits after this many steps, to notice an interruption.
  private static final int STEPS_PER_WAIT = 512;

  private static final int MOMENT_COUNT = 3;

  private final DeviceQueue queue;
  private final ParameterLayout layout;
  private final TilingSelector tilings;
  private final long ensembleBytes;
  private final Map<NetworkTiling, Kernel> networkKernels = new HashMap<>();
  private final Map<UpdateTiling, Kernel> updateKernels = new HashMap<>();
  private final DeviceBuffer parameters;
  private final DeviceBuffer moments;
  private final DeviceBuffer samples;
  private final DeviceBuffer orders;
  private final DeviceBuffer traces;
  private final DeviceBuffer losses;
  private final DeviceBuffer learningRates;

  BatchTrainer(DeviceQueue queue, ParameterLayout layout, TilingSelector tilings) {
    this.queue = queue;
    this.layout = layout;
    this.tilings = tilings;
    ensembleBytes = (long) Float.BYTES * layout.getEnsembleSize();
    parameters = queue.createBuffer();
    moments = queue.createBuffer();
    samples = queue.createBuffer();
    orders = queue.createBuffer();
    traces = queue.createBuffer();
    losses = queue.createBuffer();
    learningRates = queue.createBuffer();
  }

  /// Returns the number of jobs like `job` that one batch can hold.
  int computeCapacity(FitJob job) {
    long jobBytes =
        Math.max(
            MOMENT_COUNT * ensembleBytes,
            Math.max(computeSampleBytes(job), computeTraceBytes(job)));
    long maxBytes = Math.min(MAX_BUFFER_BYTES, queue.getDeviceInfo().maxBufferBytes());
    return Math.clamp(maxBytes / jobBytes, 1, Short.MAX_VALUE);
  }

  /// Runs jobs that have the same schedule. If it is cancelled, their weights are unchanged.
  ///
  /// @return the mean loss of each job
  double[] runJobs(List<FitJob> jobs) {
    try {
      loadJobs(jobs);
      runEpochs(jobs);
      double[] meanLosses = readLosses(jobs);
      for (int i = 0; i < jobs.size(); i++) {
        queue.copyBuffer(parameters, i * ensembleBytes, jobs.get(i).parameters(), 0, ensembleBytes);
      }
      queue.finishCommands();
      return meanLosses;
    } finally {
      // No command may use a session's buffers after its job has ended.
      queue.drainCommands();
    }
  }

  @Override
  public void close() {
    queue.close();
  }

  private long computeSampleBytes(FitJob job) {
    return (long) Float.BYTES * job.sampleCount() * layout.getSampleSize();
  }

  private long computeTraceBytes(FitJob job) {
    return (long) Float.BYTES
        * layout.memberCount()
        * job.optimizer().batchSize()
        * layout.getTraceSize();
  }

  private void loadJobs(List<FitJob> jobs) {
    FitJob first = jobs.getFirst();
    long count = jobs.size();
    long sampleBytes = computeSampleBytes(first);
    parameters.ensureCapacity(count * ensembleBytes);
    moments.ensureCapacity(count * MOMENT_COUNT * ensembleBytes);
    samples.ensureCapacity(count * sampleBytes);
    orders.ensureCapacity(count * Integer.BYTES * first.sampleCount());
    traces.ensureCapacity(count * computeTraceBytes(first));
    losses.ensureCapacity(
        count * Double.BYTES * layout.memberCount() * first.optimizer().batchSize());
    float[] rates = new float[jobs.size()];
    for (int i = 0; i < rates.length; i++) {
      FitJob job = jobs.get(i);
      rates[i] = (float) job.optimizer().learningRate();
      queue.copyBuffer(job.parameters(), 0, parameters, i * ensembleBytes, ensembleBytes);
      queue.copyBuffer(job.samples(), 0, samples, i * sampleBytes, sampleBytes);
    }
    queue.writeBuffer(learningRates, MemorySegment.ofArray(rates));
  }

  private void runEpochs(List<FitJob> jobs) {
    FitJob first = jobs.getFirst();
    int batchSize = first.optimizer().batchSize();
    int memberCount = layout.memberCount();
    NetworkTiling networkTiling =
        tilings.selectNetworkTiling(layout, (long) jobs.size() * memberCount * batchSize, true);
    Kernel network =
        networkKernels.computeIfAbsent(
            networkTiling,
            tiling -> queue.createKernel(KernelSources.createNetworkKernel(layout, tiling, true)));
    network.setArguments(
        0,
        batchSize,
        first.sampleCount(),
        2f / batchSize / memberCount,
        parameters,
        samples,
        orders,
        traces,
        losses);
    UpdateTiling updateTiling = tilings.selectUpdateTiling(layout, jobs.size() * memberCount);
    Kernel update =
        updateKernels.computeIfAbsent(
            updateTiling,
            tiling -> queue.createKernel(KernelSources.createUpdateKernel(layout, tiling)));
    update.setArguments(0f, 0f, 1, batchSize, learningRates, traces, parameters, moments);
    int blockCount = Math.ceilDiv(batchSize, networkTiling.blockStates());
    int tileCount = updateTiling.countTiles(layout);

    List<MinibatchOrder> stateOrders =
        jobs.stream().map(job -> new MinibatchOrder(job.sampleCount(), job.seed())).toList();
    var indices = IntBuffer.allocate(jobs.size() * first.sampleCount());
    long stepCount = 0;
    for (int epoch = 0; epoch < first.optimizer().epochCount(); epoch++) {
      // The host shuffles while the device runs the previous epoch.
      indices.clear();
      stateOrders.forEach(order -> indices.put(order.shuffleIndices()));
      queue.writeBuffer(orders, MemorySegment.ofArray(indices.array()));
      for (int batchIndex = 0; batchIndex < first.getBatchCount(); batchIndex++) {
        if (batchIndex % STEPS_PER_WAIT == STEPS_PER_WAIT - 1) {
          queue.awaitCompletion();
        }
        network.setArguments(batchIndex * batchSize);
        network.launchGroups(blockCount, memberCount, jobs.size());
        setStepArguments(update, ++stepCount);
        update.launchGroups(tileCount, memberCount, jobs.size());
      }
    }
  }

  /// Both bias corrections of step t reduce to two scalars: c −= rate × factor × m / (√v̂ + ε′).
  private static void setStepArguments(Kernel update, long t) {
    double correction = Math.sqrt(1 - Math.pow(OptimizerSpec.SECOND_MOMENT_DECAY, (double) t));
    double factor = correction / (1 - Math.pow(OptimizerSpec.FIRST_MOMENT_DECAY, (double) t));
    float epsilon = (float) (OptimizerSpec.EPSILON * correction);
    if (t <= 2) {
      update.setArguments((float) factor, epsilon, t == 1 ? 1 : 0);
    } else {
      update.setArguments((float) factor, epsilon);
    }
  }

  private double[] readLosses(List<FitJob> jobs) {
    FitJob first = jobs.getFirst();
    int length = layout.memberCount() * first.optimizer().batchSize();
    double[] sums = new double[jobs.size() * length];
    queue.readBuffer(losses, MemorySegment.ofArray(sums));
    double[] means = new double[jobs.size()];
    Arrays.setAll(
        means,
        i ->
            Arrays.stream(sums, i * length, (i + 1) * length).sum()
                / length
                / first.getBatchCount());
    return means;
  }
}
