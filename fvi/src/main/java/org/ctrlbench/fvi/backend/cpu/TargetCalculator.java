package org.ctrlbench.fvi.backend.cpu;

import java.util.Arrays;
import java.util.function.DoubleSupplier;
import org.ctrlbench.fvi.backend.TargetSpec;
import org.ctrlbench.fvi.problem.FeatureMap;

/// Fills a training set with the targets that [TargetSpec] defines, one block at a time.
final class TargetCalculator {
  private final TargetSpec spec;
  private final double scale;
  private final int featureCount;
  private final int slowFeatureCount;
  private final TrainingSet trainingSet;

  TargetCalculator(TargetSpec spec, FeatureMap featureMap, int stateCount) {
    this.spec = spec;
    scale = featureMap.scale();
    featureCount = featureMap.getFeatureCount();
    slowFeatureCount = featureMap.getSlowFeatureCount();
    int entryCount = stateCount * featureCount;
    trainingSet =
        new TrainingSet(
            new float[entryCount],
            new float[entryCount],
            new float[stateCount],
            new float[stateCount]);
  }

  TrainingSet getTrainingSet() {
    return trainingSet;
  }

  /// Simulates a batch from its initial states. Threads may call this for different blocks.
  void computeTargets(RolloutBatch batch, DoubleSupplier gaussian) {
    int rolloutCount = batch.getRolloutCount();
    int firstIndex = batch.getFirstIndex();
    ValueBatch values = batch.values;
    double[] maxReturns = new double[rolloutCount];
    for (int i = 0; i < rolloutCount; i++) {
      maxReturns[i] = spec.maxExcessValue() + values.computeQuadraticValue(i);
      values.copyFeatures(i, trainingSet, firstIndex + i);
      trainingSet.lossWeights()[firstIndex + i] =
          spec.relativeLoss()
              ? (float) (1 / (values.getValue(i) / scale + TargetSpec.VALUE_OFFSET))
              : 1;
    }
    double[] runningCosts = new double[rolloutCount];
    double[] targets = new double[rolloutCount];
    double[] discounts = new double[rolloutCount];
    Arrays.fill(discounts, 1);
    double discountRate = spec.discountRate();
    double remainingWeight = 1;
    for (int k = 1; k <= spec.stepCount(); k++) {
      batch.advanceStep(gaussian);
      double weight =
          k < spec.stepCount() ? remainingWeight * (1 - spec.lambda()) : remainingWeight;
      for (int i = 0; i < rolloutCount; i++) {
        runningCosts[i] += discounts[i] * batch.getStepCost(i);
        discounts[i] *= discountRate == 0 ? 1 : Math.exp(-discountRate * batch.getStepSeconds(i));
        targets[i] +=
            weight * Math.min(maxReturns[i], runningCosts[i] + discounts[i] * values.getValue(i));
      }
      remainingWeight *= spec.lambda();
    }
    for (int i = 0; i < rolloutCount; i++) {
      trainingSet.targets()[firstIndex + i] = (float) (targets[i] / scale);
      clearFastErrors(firstIndex + i);
    }
  }

  /// Excludes the fast features of one state from the fit.
  private void clearFastErrors(int stateIndex) {
    int offset = stateIndex * featureCount;
    Arrays.fill(trainingSet.errors(), offset + slowFeatureCount, offset + featureCount, 0);
  }
}
