package org.ctrlbench.fvi.backend.cpu;

import static org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels.BLOCK_SIZE;

import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.fvi.problem.FeatureMap;

/// Encodes one block of states and evaluates the network on it. Not thread-safe.
final class ValueBatch {
  private final CompiledFunction encoder;
  private final EnsembleEvaluator evaluator;
  private final double scale;
  private final int d;
  // Holds (z, e), or the gradient with respect to (z, e), of one state.
  private final double[] buffer;

  /// @param encoder the compiled [FeatureMap#createEncoder]
  /// @param prototype supplies the weights; this batch uses its own copy of the working memory
  ValueBatch(FeatureMap featureMap, CompiledFunction encoder, EnsembleEvaluator prototype) {
    this.encoder = encoder;
    evaluator = prototype.createCopy();
    scale = featureMap.scale();
    d = featureMap.getFeatureCount();
    buffer = new double[2 * d];
  }

  /// Evaluates `stateCount` states, at most one block, beginning at `states[fromIndex]`.
  void evaluateStates(double[][] states, int fromIndex, int stateCount) {
    float[] inputs = evaluator.inputs;
    float[] errors = evaluator.errors;
    for (int i = 0; i < stateCount; i++) {
      encoder.evaluate(
          states[fromIndex + i], CompiledFunction.UNUSED, CompiledFunction.UNUSED, buffer);
      for (int j = 0; j < d; j++) {
        inputs[j * BLOCK_SIZE + i] = (float) buffer[j];
        errors[j * BLOCK_SIZE + i] = (float) buffer[d + j];
      }
    }
    evaluator.evaluateBlock(stateCount);
  }

  /// Returns the cost-to-go of state i.
  double getValue(int i) {
    return scale * evaluator.values[i];
  }

  /// Returns the gradient with respect to (z, e) at state i, in an array that is reused.
  double[] getFeatureGradient(int i) {
    float[] inputGradients = evaluator.inputGradients;
    float[] errorGradients = evaluator.errorGradients;
    for (int j = 0; j < d; j++) {
      buffer[j] = inputGradients[j * BLOCK_SIZE + i];
      buffer[d + j] = errorGradients[j * BLOCK_SIZE + i];
    }
    return buffer;
  }

  /// Returns scale |e|² at state i.
  double computeQuadraticValue(int i) {
    double squaredNorm = 0;
    for (int j = 0; j < d; j++) {
      double error = evaluator.errors[j * BLOCK_SIZE + i];
      squaredNorm += error * error;
    }
    return scale * squaredNorm;
  }

  /// Copies z and e of state i to entry `targetIndex` of a training set.
  void copyFeatures(int i, TrainingSet trainingSet, int targetIndex) {
    for (int j = 0; j < d; j++) {
      trainingSet.inputs()[targetIndex * d + j] = evaluator.inputs[j * BLOCK_SIZE + i];
      trainingSet.errors()[targetIndex * d + j] = evaluator.errors[j * BLOCK_SIZE + i];
    }
  }
}
