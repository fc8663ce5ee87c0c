package org.ctrlbench.fvi.settings;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.ctrlbench.models.method.Require;

/// The regression of the network on the targets in each iteration.
///
/// @param learningRate the learning rate of the first iteration
/// @param finalRateFraction the learning rate of the last iteration divided by that of the first
/// @param relativeLoss whether the absolute error at a state is divided by the state's value

public record FitSettings(
    @JsonProperty("epochs") int epochCount,
    @JsonProperty("batch") int batchSize,
    @JsonProperty("rate") double learningRate,
    @JsonProperty("final_share") double finalRateFraction,
    @JsonProperty("relative") boolean relativeLoss) {
  public FitSettings {
    Require.between("fit.epochs", epochCount, 1, 10_000);
    Require.between("fit.batch", batchSize, 1, 100_000);
    Require.positive("fit.rate", learningRate);
    Require.between("fit.final_share", finalRateFraction, 1e-9, 1);
  }

  /// Returns the geometrically decaying learning rate at `iterationIndex`, counted from 0.
  public double computeLearningRate(int iterationIndex, int iterationCount) {
    return learningRate
        * Math.pow(finalRateFraction, iterationIndex / Math.max(1.0, iterationCount - 1));
  }
}
