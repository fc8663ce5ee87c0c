package org.ctrlbench.adp.algorithm;

import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.DataRequest;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.EpisodeSpec;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.models.basis.Basis;

/// SPI with its tuning laws replaced by full Gauss-Newton steps on the Bellman error at stored
/// states. The error comes from the model, so this is model-based policy iteration.
public final class BatchSpiAlgorithm extends GreedyAlgorithm {
  private final DesignModel model;

  public BatchSpiAlgorithm(PlantContext plant, DesignModel model) {
    super(plant, model.getInputGain());
    this.model = model;
  }

  @Override
  public DataRequest.Content getRequiredContent() {
    return DataRequest.Content.INITIAL_STATES;
  }

  @Override
  public IterationStep createStep(BasisSet bases, Dataset dataset) {
    Basis basis = bases.critic();
    var antiWindup = new AntiWindupCorrection(plant);
    var periodicity = new PeriodicityConstraints(plant, basis);
    return (current, damping) -> {
      var regression = new WeightedRegression(dataset.episodes().size(), basis.size());
      double[] derivative = new double[plant.getCoordinates().size()];
      for (EpisodeSpec episode : dataset.episodes()) {
        double[] y = episode.initialState();
        double[] e = plant.wrapAngles(y);
        double[] mu = plant.computeInput(current.law(), y);
        double costRate = plant.cost().rate(e, mu);
        model.computeDerivative(y, mu, derivative);
        antiWindup.applyToDerivative(y, mu, derivative);
        // σ · c = −r(y, μ), with σ = ∂Φ/∂y (a + G μ)
        double[] sigma = basis.computeDirectionalDerivatives(e, derivative);
        double target =
            -costRate
                - BellmanRegression.applyDamping(basis.computeValues(e), current, damping, sigma);
        double outlierWeight =
            dataset.regularized() ? plant.valueMetric().computeOutlierWeight(e, costRate) : 1;
        regression.addRow(outlierWeight * episode.weight(), sigma, target);
        for (double[] row : periodicity.computeRows(e)) {
          regression.addRow(episode.weight(), row, 0);
        }
      }
      return createIterate(bases, regression.solveWeights(dataset.regularized(), basis::getTerms));
    };
  }
}
