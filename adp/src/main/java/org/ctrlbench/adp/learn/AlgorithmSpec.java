package org.ctrlbench.adp.learn;

import org.ctrlbench.adp.algorithm.AdpAlgorithm;
import org.ctrlbench.adp.algorithm.PolicyIterate;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.TrainingDataSource;
import org.ctrlbench.envs.design.DesignModel;

/// What distinguishes one method, as determined before learning.
///
/// @param initialIterate the iterate that the first iteration improves
public record AlgorithmSpec(PolicyIterate initialIterate, AlgorithmFactory factory) {
  /// Binds an algorithm to the plant of one run.
  @FunctionalInterface
  public interface AlgorithmFactory {
    /// Creates the algorithm, given the nominal or calibrated `model` about the plant's trim.
    AdpAlgorithm createAlgorithm(
        PlantContext plant, DesignModel model, TrainingDataSource dataSource);
  }
}
