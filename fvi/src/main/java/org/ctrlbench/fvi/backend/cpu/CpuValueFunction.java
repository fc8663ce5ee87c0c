package org.ctrlbench.fvi.backend.cpu;

import static org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels.BLOCK_SIZE;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.fvi.backend.cpu.kernel.KernelLoader;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.problem.FeatureMap;
import org.jspecify.annotations.Nullable;

/// Evaluates a trained network and its state gradient, for control and scoring. Thread-safe. A
/// batch of 32 states takes as long as a single state.
public final class CpuValueFunction {
  private final FeatureMap featureMap;
  private final CompiledFunction encoder;
  private final CompiledFunction decoder;
  private final EnsembleEvaluator prototype;

  /// Computes the gradients if the feature map has fast features, and is otherwise null.
  private final @Nullable DoublePrecisionEvaluator preciseEvaluator;

  private final Queue<ValueBatch> batchPool = new ConcurrentLinkedQueue<>();

  public CpuValueFunction(FeatureMap featureMap, EnsembleWeights weights) {
    this.featureMap = featureMap;
    encoder = featureMap.createEncoder().compileFunction();
    decoder = featureMap.createGradientDecoder().compileFunction();
    prototype = new EnsembleEvaluator(KernelLoader.getKernels(), weights);
    preciseEvaluator = featureMap.hasFastFeatures() ? new DoublePrecisionEvaluator(weights) : null;
  }

  public double computeValue(double[] state) {
    double[] values = new double[1];
    computeValues(new double[][] {state}, values, 1);
    return values[0];
  }

  /// Writes V at the first `stateCount` states to `values`.
  public void computeValues(double[][] states, double[] values, int stateCount) {
    ValueBatch batch = acquireBatch();
    for (int fromIndex = 0; fromIndex < stateCount; fromIndex += BLOCK_SIZE) {
      int blockLength = Math.min(BLOCK_SIZE, stateCount - fromIndex);
      batch.evaluateStates(states, fromIndex, blockLength);
      for (int i = 0; i < blockLength; i++) {
        values[fromIndex + i] = batch.getValue(i);
      }
    }
    batchPool.add(batch);
  }

  /// Writes ∇V at the first `stateCount` states to `gradients`.
  public void computeGradients(double[][] states, double[][] gradients, int stateCount) {
    if (preciseEvaluator != null) {
      for (int i = 0; i < stateCount; i++) {
        double[] features = new double[2 * featureMap.getFeatureCount()];
        double[] featureGradient = new double[features.length];
        encoder.evaluate(states[i], CompiledFunction.UNUSED, CompiledFunction.UNUSED, features);
        preciseEvaluator.evaluateFeatures(features, featureGradient);
        decoder.evaluate(states[i], featureGradient, CompiledFunction.UNUSED, gradients[i]);
      }
      return;
    }
    ValueBatch batch = acquireBatch();
    for (int fromIndex = 0; fromIndex < stateCount; fromIndex += BLOCK_SIZE) {
      int blockLength = Math.min(BLOCK_SIZE, stateCount - fromIndex);
      batch.evaluateStates(states, fromIndex, blockLength);
      for (int i = 0; i < blockLength; i++) {
        decoder.evaluate(
            states[fromIndex + i],
            batch.getFeatureGradient(i),
            CompiledFunction.UNUSED,
            gradients[fromIndex + i]);
      }
    }
    batchPool.add(batch);
  }

  private ValueBatch acquireBatch() {
    ValueBatch batch = batchPool.poll();
    return batch != null ? batch : new ValueBatch(featureMap, encoder, prototype);
  }
}
