package org.ctrlbench.fvi.backend.cpu;

import static org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels.BLOCK_SIZE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.fvi.backend.OptimizerSpec;
import org.ctrlbench.fvi.backend.cpu.kernel.AmsGrad;
import org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels;
import org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels.GemmShape;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.numerics.concurrent.StagedExecutor;

/// Fits one ensemble member.
///
/// A minibatch is processed in groups of one block per thread, in two stages per group. The first
/// is parallel over the blocks, and runs their forward and backward passes. The second is parallel
/// over the parameters: it adds the blocks' gradients, and after the last group applies the update.
/// Each parameter's gradient is summed in the order of the states, so the weights do not depend on
/// the thread count.
final class MemberTrainer {
  /// Below this size a block takes less time than the synchronization of its threads.
  private static final int MIN_PARALLEL_PARAMETER_COUNT = 2000;

  /// A multiple of the row count of every tile of the matrix product.
  private static final int ROW_ALIGNMENT = 12;

  /// The rows of one layer that one job updates.
  private record ParameterSlice(int layer, GemmShape rows, AmsGrad optimizer) {}

  private final FloatKernels kernels;
  private final NetworkArchitecture architecture;
  private final TrainingSet trainingSet;
  private final int batchSize;
  private final double learningRate;
  private final float gradientScale;
  private final LayerParameters parameters;
  private final float[][] gradient;
  private final int threadCount;
  private final int groupCount;
  private final StateBlock[] blocks;
  private final List<List<ParameterSlice>> slicesByJob;

  /// Only the first job of each second stage writes these.
  private double batchLoss;

  private double epochLoss;

  MemberTrainer(
      FloatKernels kernels,
      NetworkArchitecture architecture,
      float[] initialParameters,
      int memberCount,
      TrainingSet trainingSet,
      OptimizerSpec optimizer,
      int maxThreadCount) {
    this.kernels = kernels;
    this.architecture = architecture;
    this.trainingSet = trainingSet;
    batchSize = optimizer.batchSize();
    learningRate = optimizer.learningRate();
    gradientScale = 2f / batchSize / memberCount;
    parameters = new LayerParameters(architecture, initialParameters);
    gradient = LayerParameters.allocateLayers(architecture);
    int blockCount = Math.ceilDiv(batchSize, BLOCK_SIZE);
    boolean isParallel = architecture.getParameterCount() >= MIN_PARALLEL_PARAMETER_COUNT;
    groupCount = Math.ceilDiv(blockCount, isParallel ? maxThreadCount : 1);
    threadCount = Math.ceilDiv(blockCount, groupCount);
    blocks = new StateBlock[threadCount];
    Arrays.setAll(blocks, _ -> new StateBlock());
    slicesByJob = IntStream.range(0, threadCount).mapToObj(this::createSlices).toList();
  }

  /// Applies one optimizer step for each complete minibatch of `stateOrder`.
  ///
  /// @return the mean over the minibatches of the loss before the step
  double fitEpoch(int[] stateOrder) {
    int batchCount = stateOrder.length / batchSize;
    epochLoss = 0;
    StagedExecutor.runStages(
        threadCount,
        2 * batchCount * groupCount,
        (stageIndex, jobIndex) -> {
          int groupIndex = stageIndex / 2 % groupCount;
          if (stageIndex % 2 == 0) {
            int offset = (groupIndex * threadCount + jobIndex) * BLOCK_SIZE;
            blocks[jobIndex].computeDeltas(
                stateOrder,
                stageIndex / 2 / groupCount * batchSize + offset,
                Math.clamp(batchSize - offset, 0, BLOCK_SIZE));
          } else {
            updateSlices(groupIndex, jobIndex);
          }
        });
    return epochLoss / batchCount;
  }

  /// Returns a copy of the current parameters.
  float[] getParameters() {
    return parameters.toFlatArray();
  }

  private void updateSlices(int groupIndex, int jobIndex) {
    boolean isLastGroup = groupIndex == groupCount - 1;
    for (ParameterSlice slice : slicesByJob.get(jobIndex)) {
      int k = slice.layer();
      for (int i = 0; i < blocks.length && blocks[i].stateCount > 0; i++) {
        StateBlock block = blocks[i];
        block.evaluator.computeLayerGradient(
            k,
            slice.rows(),
            block.stateCount,
            block.transposedDeltas[k],
            gradient[k],
            groupIndex > 0 || i > 0);
      }
      if (isLastGroup) {
        slice
            .optimizer()
            .updateParameters(kernels, parameters.getLayer(k), gradient[k], learningRate);
      }
    }
    if (jobIndex == 0) {
      for (StateBlock block : blocks) {
        batchLoss += block.loss;
      }
      if (isLastGroup) {
        epochLoss += batchLoss / batchSize;
        batchLoss = 0;
      }
    }
  }

  /// Returns an equal, contiguous share of the parameters, so that a job reads few layers' blocks.
  private List<ParameterSlice> createSlices(int jobIndex) {
    long totalLength = Arrays.stream(gradient).mapToLong(layer -> layer.length).sum();
    long fromIndex = totalLength * jobIndex / threadCount;
    long toIndex = totalLength * (jobIndex + 1) / threadCount;
    var slices = new ArrayList<ParameterSlice>();
    long layerOffset = 0;
    for (int k = 0; k < gradient.length; k++) {
      int firstRow = findRow(k, fromIndex - layerOffset);
      int endRow = findRow(k, toIndex - layerOffset);
      int stride = LayerParameters.computeRowStride(architecture, k);
      if (firstRow < endRow) {
        slices.add(
            new ParameterSlice(
                k,
                new GemmShape(firstRow, endRow, BLOCK_SIZE, 1, stride),
                new AmsGrad(firstRow * stride, endRow * stride)));
      }
      layerOffset += gradient[k].length;
    }
    return slices;
  }

  /// Returns the aligned row of `layer` nearest to `index`, which may lie outside that layer.
  private int findRow(int layer, long index) {
    int rowCount = architecture.getInputCount(layer) + 1;
    if (index >= gradient[layer].length) {
      return rowCount;
    }
    double row = (double) index / LayerParameters.computeRowStride(architecture, layer);
    return Math.clamp(Math.round(row / ROW_ALIGNMENT) * ROW_ALIGNMENT, 0, rowCount);
  }

  /// The activations, deltas and loss of up to one block of a minibatch.
  private final class StateBlock {
    private final MemberEvaluator evaluator = new MemberEvaluator(kernels, architecture);
    private final float[][] transposedDeltas =
        MemberEvaluator.allocateTransposedDeltas(architecture);
    private final float[] targets = new float[BLOCK_SIZE];
    private final float[] weights = new float[BLOCK_SIZE];
    private int stateCount;
    private float loss;

    void computeDeltas(int[] stateOrder, int fromIndex, int newStateCount) {
      stateCount = newStateCount;
      loss = 0;
      if (stateCount > 0) {
        gatherStates(stateOrder, fromIndex);
        evaluator.computeValues(parameters, stateCount);
        loss = differentiateLoss();
        evaluator.computeDeltas(parameters, stateCount, weights, transposedDeltas);
      }
    }

    private void gatherStates(int[] stateOrder, int fromIndex) {
      int d = architecture.featureCount();
      for (int i = 0; i < stateCount; i++) {
        int stateIndex = stateOrder[fromIndex + i];
        targets[i] = trainingSet.targets()[stateIndex];
        weights[i] = trainingSet.lossWeights()[stateIndex];
        for (int j = 0; j < d; j++) {
          evaluator.inputs[j * BLOCK_SIZE + i] = trainingSet.inputs()[stateIndex * d + j];
          evaluator.errors[j * BLOCK_SIZE + i] = trainingSet.errors()[stateIndex * d + j];
        }
      }
    }

    /// Replaces each loss weight by 2 ∂loss/∂value, and returns the summed loss of the block.
    private float differentiateLoss() {
      float sum = 0;
      for (int i = 0; i < stateCount; i++) {
        float residual = evaluator.values[i] - targets[i];
        sum += Math.abs(residual) * weights[i];
        weights[i] = residual == 0 ? 0 : Math.copySign(gradientScale * weights[i], residual);
      }
      return sum;
    }
  }
}
