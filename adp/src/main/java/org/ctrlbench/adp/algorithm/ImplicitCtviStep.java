package org.ctrlbench.adp.algorithm;

import java.util.Arrays;
import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.models.basis.Basis;
import org.ctrlbench.numerics.linalg.LeastSquares;

/// A linearly implicit Euler step of CT-VI's flow, of size 1/λ. The minimum over v is taken at each
/// state, so it respects input limits and any input cost. With v* the minimizer for the current
/// critic,
///
/// ```
/// λ (V − V_current) = r(y, v*) + ∇V · (a + G v*)
/// ```
///
/// is solved in least squares. The last term is the recorded increment of V, corrected from the
/// recorded input to v* by the [HamiltonianRegression]. Projecting it on Φ instead, as the
/// published flow does, is unstable for critics of high degree.
final class ImplicitCtviStep implements AdpAlgorithm.IterationStep {
  private final Basis criticBasis;
  private final boolean regularized;
  private final HamiltonianRegression hamiltonian;
  private final BellmanRegression bellman;

  ImplicitCtviStep(PlantContext plant, BasisSet bases, Dataset dataset, double[][] crossWeights) {
    this.criticBasis = bases.critic();
    this.regularized = dataset.regularized();
    this.hamiltonian = HamiltonianRegression.fitIncrements(plant, bases, dataset, crossWeights);
    this.bellman =
        BellmanRegression.withActor(
            plant,
            bases,
            dataset,
            CtviAlgorithm.createOutputMatrix(plant.cost()),
            /* includesCrossTerm= */ false);
  }

  @Override
  public PolicyIterate computeNextIterate(PolicyIterate current, double damping) {
    PolicyIterate greedyIterate =
        hamiltonian.createIterate(
            Arrays.copyOf(current.criticWeights(), criticBasis.size()),
            hamiltonian.getStatistics());
    LeastSquares solution =
        bellman
            .assembleRegression(greedyIterate, damping, hamiltonian::eliminateActorWeights)
            .solveWeights(regularized, criticBasis::getTerms);
    return hamiltonian.createIterate(solution.getWeights(), RegressionStatistics.of(solution));
  }
}
