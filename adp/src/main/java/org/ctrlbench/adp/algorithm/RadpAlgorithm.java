package org.ctrlbench.adp.algorithm;

import java.util.Arrays;
import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.DataRequest;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.models.policy.ActorLaw;
import org.ctrlbench.models.policy.BasisCritic;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.numerics.linalg.LeastSquares;
import org.ctrlbench.numerics.linalg.Matrices;

/// Robust adaptive dynamic programming (Jiang and Jiang 2014), without its robustifying term:
/// model-free, off-policy policy iteration on one excited dataset.
public record RadpAlgorithm(PlantContext plant) implements AdpAlgorithm {
  /// Returns −2R, with which the actor's outputs are the inputs themselves.
  public static double[][] createOutputMatrix(Cost cost) {
    return Matrices.fromRows(cost.R()).scale(-2).toArray2();
  }

  @Override
  public DataRequest.Content getRequiredContent() {
    return DataRequest.Content.EXCITED_INTERVALS;
  }

  @Override
  public IterationStep createStep(BasisSet bases, Dataset dataset) {
    BellmanRegression bellman =
        BellmanRegression.withActor(
            plant, bases, dataset, createOutputMatrix(plant.cost()), /* includesCrossTerm= */ true);
    return (current, damping) -> {
      LeastSquares solution = bellman.solveWeights(current, damping);
      double[] weights = solution.getWeights();
      double[] criticWeights = Arrays.copyOf(weights, bases.critic().size());
      double[][] actorWeights = bases.extractActorWeights(weights, criticWeights.length);
      return new PolicyIterate(
          createLaw(bases, criticWeights, actorWeights),
          bases,
          criticWeights,
          actorWeights,
          new double[0],
          RegressionStatistics.of(solution));
    };
  }

  @Override
  public Law createLaw(BasisSet bases, double[] criticWeights, double[][] actorWeights) {
    return new ActorLaw(
        bases.actor(),
        actorWeights,
        createOutputMatrix(plant.cost()),
        plant.cost().input(),
        new BasisCritic(bases.critic(), criticWeights));
  }
}
