package org.ctrlbench.adp.algorithm;

import java.util.List;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.models.basis.Basis;

/// Accounts for the integrators' anti-windup, which makes dz/dt depend on the input near a limit.
/// It is part of the controller, so model-free algorithms know it too.
final class AntiWindupCorrection {
  private final PlantContext plant;
  private final List<IntegralState> integrators;
  private final boolean enabled;

  AntiWindupCorrection(PlantContext plant) {
    this.plant = plant;
    this.integrators = plant.getCoordinates().integrators();
    this.enabled = plant.getFrame().hasAntiWindup();
  }

  /// Writes dz/dt under the input `v` to the integrators' entries of the model's `derivative`.
  void applyToDerivative(double[] y, double[] v, double[] derivative) {
    if (enabled) {
      double[] rates = computeRates(y, v);
      for (int k = 0; k < rates.length; k++) {
        derivative[integrators.get(k).index()] = rates[k];
      }
    }
  }

  /// Adds the term of `node` in ∫ ∂Φ/∂z (dz/dt under `mu` − recorded dz/dt) dt to `row`.
  void addPolicyCorrection(Basis basis, Sample node, double[] mu, double[] row) {
    if (enabled) {
      addCorrection(basis, node, computeRates(node.state(), mu), row);
    }
  }

  /// Adds the same for integrators without anti-windup, whose dz/dt does not depend on the input.
  void addOpenLoopCorrection(Basis basis, Sample node, double[] row) {
    if (enabled) {
      addCorrection(basis, node, computeOutputErrors(node.state()), row);
    }
  }

  private void addCorrection(Basis basis, Sample node, double[] rates, double[] row) {
    double[] y = node.state();
    double[] direction = new double[y.length];
    boolean differs = false;
    for (int k = 0; k < rates.length; k++) {
      IntegralState integrator = integrators.get(k);
      // A log has no derivatives, and its integrators are reconstructed as plain integrals.
      double recordedRate =
          node.rate().length == 0
              ? plant.getCoordinates().computeIntegralDerivative(integrator, y)
              : node.rate()[integrator.index()];
      direction[integrator.index()] = node.weight() * (rates[k] - recordedRate);
      differs |= rates[k] != recordedRate;
    }
    if (differs) {
      double[] derivatives = basis.computeDirectionalDerivatives(plant.wrapAngles(y), direction);
      for (int k = 0; k < derivatives.length; k++) {
        row[k] += derivatives[k];
      }
    }
  }

  private double[] computeRates(double[] y, double[] v) {
    double[] rates = new double[integrators.size()];
    plant.getFrame().computeIntegralRates(y, v, rates);
    return rates;
  }

  private double[] computeOutputErrors(double[] y) {
    double[] errors = new double[integrators.size()];
    for (int k = 0; k < errors.length; k++) {
      errors[k] = plant.getCoordinates().computeIntegralDerivative(integrators.get(k), y);
    }
    return errors;
  }
}
