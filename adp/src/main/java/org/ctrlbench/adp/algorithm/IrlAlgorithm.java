package org.ctrlbench.adp.algorithm;

import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.DataRequest;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.envs.design.InputGain;

/// Integral reinforcement learning (Vrabie and Lewis 2009) on one unexcited dataset. All iterations
/// reuse it, and g corrects for the difference between their policies and the behavior policy.
public final class IrlAlgorithm extends GreedyAlgorithm {
  public IrlAlgorithm(PlantContext plant, InputGain inputGain) {
    super(plant, inputGain);
  }

  @Override
  public DataRequest.Content getRequiredContent() {
    return DataRequest.Content.UNEXCITED_INTERVALS;
  }

  @Override
  public IterationStep createStep(BasisSet bases, Dataset dataset) {
    BellmanRegression bellman = BellmanRegression.withInputGain(plant, bases, dataset, inputGain);
    return (current, damping) -> createIterate(bases, bellman.solveWeights(current, damping));
  }
}
