package org.ctrlbench.adp.algorithm;

import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.DataRequest;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.settings.CtviSettings;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.models.policy.ActorLaw;
import org.ctrlbench.models.policy.BasisCritic;
import org.ctrlbench.models.policy.Law;
import org.ejml.simple.SimpleMatrix;
import org.jspecify.annotations.Nullable;

/// Continuous-time value iteration (Bian and Jiang 2022). In an artificial time s, the critic
/// follows dV/ds = min over v of (r + ∇V · (a + G v)), within its basis. It needs neither a model
/// nor a stabilizing initial policy.
public final class CtviAlgorithm implements AdpAlgorithm {
  private final PlantContext plant;
  private final CtviSettings settings;
  private final double[][] crossWeights;
  private @Nullable GramConditionNumbers conditionNumbers;

  /// Creates the algorithm.
  ///
  /// @param crossWeights the weights of the first stage's actor for 2 Nᵀξ; empty if N = 0
  public CtviAlgorithm(PlantContext plant, CtviSettings settings, double[][] crossWeights) {
    this.crossWeights = crossWeights;
    this.plant = plant;
    this.settings = settings;
  }

  /// Returns the identity, because the actor's outputs are Gᵀ∇V + 2 Nᵀξ itself.
  public static double[][] createOutputMatrix(Cost cost) {
    return SimpleMatrix.identity(cost.R().length).toArray2();
  }

  static Law createActorLaw(
      Cost cost, BasisSet bases, double[] criticWeights, double[][] actorWeights) {
    var critic = new BasisCritic(bases.critic(), criticWeights);
    return new ActorLaw(
        bases.actor(), actorWeights, createOutputMatrix(cost), cost.input(), critic);
  }

  @Override
  public Law createLaw(BasisSet bases, double[] criticWeights, double[][] actorWeights) {
    return createActorLaw(plant.cost(), bases, criticWeights, actorWeights);
  }

  @Override
  public DataRequest.Content getRequiredContent() {
    return DataRequest.Content.EXCITED_INTERVALS;
  }

  @Override
  public IterationStep createStep(BasisSet bases, Dataset dataset) {
    if (settings.implicit()) {
      return new ImplicitCtviStep(plant, bases, dataset, crossWeights);
    }
    var step = new ExplicitCtviStep(plant, bases, dataset.intervals(), settings, crossWeights);
    conditionNumbers = step.getConditionNumbers();
    return step;
  }

  @Override
  public double getInitialDamping() {
    return settings.implicit() ? 1 / settings.flowTime() : 0;
  }

  @Override
  public @Nullable GramConditionNumbers getGramConditionNumbers() {
    return conditionNumbers;
  }
}
