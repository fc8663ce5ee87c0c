package org.ctrlbench.adp.algorithm;

import java.util.Arrays;
import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.AdpLearningError;
import org.ctrlbench.adp.data.DataRequest;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.DivergenceException;
import org.ctrlbench.adp.data.ExcitationSignal;
import org.ctrlbench.adp.data.FixedDesignDataSource;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.SolverLimitException;
import org.ctrlbench.adp.settings.SpiSettings;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.models.basis.Basis;
import org.ctrlbench.numerics.linalg.Matrices;

/// Synchronous policy iteration (Vamvoudakis and Lewis 2010), with the tuning laws of the review by
/// Wallace and Si (2023). The critic's weights c and the actor's weights w are integrated with the
/// plant's state, and an iteration is one interval of that integration.
public final class OnlineSpiAlgorithm extends GreedyAlgorithm {
  private final DesignModel model;
  private final FixedDesignDataSource dataSource;
  private final SpiSettings settings;

  public OnlineSpiAlgorithm(
      PlantContext plant,
      DesignModel model,
      FixedDesignDataSource dataSource,
      SpiSettings settings) {
    super(plant, model.getInputGain());
    this.model = model;
    this.dataSource = dataSource;
    this.settings = settings;
  }

  @Override
  public DataRequest.Content getRequiredContent() {
    return DataRequest.Content.INITIAL_STATES;
  }

  @Override
  public IterationStep createStep(BasisSet bases, Dataset dataset) {
    int termCount = bases.critic().size();
    return (current, _) -> {
      double[] initialWeights = Arrays.copyOf(current.criticWeights(), 2 * termCount);
      double[] w =
          current.actorWeights().length == 0 ? current.criticWeights() : current.actorWeights()[0];
      System.arraycopy(w, 0, initialWeights, termCount, w.length);
      Interval interval =
          dataSource.runAdaptiveController(
              excitation -> new AdaptiveController(bases.critic(), excitation),
              initialWeights,
              settings.iterationCount());
      SolverLimitException.checkInterval(interval);
      if (!interval.completed()) {
        double time = interval.end().time();
        throw new DivergenceException(
            time,
            ErrorDetail.of(
                AdpLearningError.TUNING_DIVERGED, interval.outcome().getDescription(), time));
      }
      double[] finalWeights = interval.end().controllerState();
      double[] criticWeights = Arrays.copyOf(finalWeights, termCount);
      double[][] actorWeights = {Arrays.copyOfRange(finalWeights, termCount, 2 * termCount)};
      return new PolicyIterate(
          createLaw(bases, criticWeights, actorWeights), bases, criticWeights, actorWeights);
    };
  }

  /// The actor with its excitation, as a controller whose state is (c, w).
  private final class AdaptiveController implements Controller {
    private final Basis basis;
    private final ExcitationSignal excitation;
    private final AntiWindupCorrection antiWindup = new AntiWindupCorrection(plant);
    private final int n = plant.getCoordinates().size();
    private final int m = plant.getCoordinates().getInputCount();

    // Work arrays: a(y), G(y), the actor's ∇V, Gᵀ∇V, G μ, and w.
    private final double[] drift = new double[n];
    private final double[] G = new double[n * m];
    private final double[] gradient = new double[n];
    private final double[] inputGradient = new double[m];
    private final double[] inputEffect = new double[n];
    private final double[] w;

    AdaptiveController(Basis basis, ExcitationSignal excitation) {
      this.basis = basis;
      this.excitation = excitation;
      this.w = new double[basis.size()];
    }

    @Override
    public void control(
        double time, double[] y, double[] weights, double[] v, double[] weightDerivatives) {
      int termCount = w.length;
      double[] e = plant.wrapAngles(y);
      System.arraycopy(weights, termCount, w, 0, termCount);
      model.computeAffineTerms(y, drift, G);
      basis.computeGradient(e, w, gradient);
      computeActorInput(e, v);
      antiWindup.applyToDerivative(y, v, drift);
      // σ = ∂Φ/∂y (a + G μ), and E w = ∂Φ/∂y G R⁻¹ Gᵀ (∂Φ/∂y)ᵀ w = −2 ∂Φ/∂y G μ
      double[] inputSigma = basis.computeDirectionalDerivatives(e, inputEffect);
      double[] sigma = basis.computeDirectionalDerivatives(e, drift);
      for (int k = 0; k < termCount; k++) {
        sigma[k] += inputSigma[k];
      }
      // N = (1 + σ·σ)²
      double sqrtN = 1 + Matrices.dot(sigma, sigma);
      double valueDerivative = Matrices.dot(sigma, weights) / (sqrtN * sqrtN);
      double bellmanError = valueDerivative + plant.cost().rate(y, v) / (sqrtN * sqrtN);
      for (int k = 0; k < termCount; k++) {
        // dc/dt = −α₁ σ (σ·c + r) / N
        weightDerivatives[k] = -settings.criticLearningRate() * sigma[k] * bellmanError;
        // dw/dt = −α₂ (F₂ (w − c) − E w (σ·c) / 4N)
        weightDerivatives[termCount + k] =
            -settings.actorLearningRate()
                * (settings.actorCouplingGain() * (w[k] - weights[k])
                    + inputSigma[k] * valueDerivative / 2);
      }
      excitation.addToInput(time, v);
    }

    /// Writes the actor's saturated input μ to `v`, and G μ to `inputEffect`.
    private void computeActorInput(double[] e, double[] v) {
      for (int j = 0; j < m; j++) {
        inputGradient[j] = 0;
        for (int i = 0; i < n; i++) {
          inputGradient[j] += G[i * m + j] * gradient[i];
        }
      }
      plant.cost().computeGreedyInput(e, inputGradient, v);
      plant.getFrame().saturateInput(v);
      for (int i = 0; i < n; i++) {
        inputEffect[i] = 0;
        for (int j = 0; j < m; j++) {
          inputEffect[i] += G[i * m + j] * v[j];
        }
      }
    }
  }
}
