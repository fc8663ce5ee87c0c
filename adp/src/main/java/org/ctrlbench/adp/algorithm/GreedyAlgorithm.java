package org.ctrlbench.adp.algorithm;

import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.envs.design.InputGain;
import org.ctrlbench.models.policy.BasisCritic;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.numerics.linalg.LeastSquares;

/// An algorithm that knows g, so that its policy is greedy with respect to a weighted basis.
abstract class GreedyAlgorithm implements AdpAlgorithm {
  final PlantContext plant;
  final InputGain inputGain;

  GreedyAlgorithm(PlantContext plant, InputGain inputGain) {
    this.plant = plant;
    this.inputGain = inputGain;
  }

  @Override
  public final Law createLaw(BasisSet bases, double[] criticWeights, double[][] actorWeights) {
    double[] weights = actorWeights.length == 0 ? criticWeights : actorWeights[0];
    return new GreedyLaw(new BasisCritic(bases.critic(), weights), inputGain, plant.cost());
  }

  /// Returns the iterate whose critic has the weights of `solution`.
  final PolicyIterate createIterate(BasisSet bases, LeastSquares solution) {
    double[] criticWeights = solution.getWeights();
    double[][] actorWeights = {};
    return new PolicyIterate(
        createLaw(bases, criticWeights, actorWeights),
        bases,
        criticWeights,
        actorWeights,
        new double[0],
        RegressionStatistics.of(solution));
  }
}
