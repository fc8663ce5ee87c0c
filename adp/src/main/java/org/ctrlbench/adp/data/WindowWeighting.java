package org.ctrlbench.adp.data;

import java.util.List;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.sim.Interval;

/// Weights the integration windows of sampled data by the reciprocal of their expected Bellman
/// error.
///
/// For a window of N steps and duration T at the distance d from the trim, that error is
///
/// ```
/// d √(4π² V̄ tr(P Σ) / N + (ε c̄)² T T₀)
/// ```
///
/// The first term is sensor noise of covariance Σ in the increment of ξᵀPξ, whose mean over the
/// ranges is V̄. The second is the error of the basis, a fraction ε of the mean cost rate c̄ with
/// the correlation time T₀. Noise in the increments also biases least squares, and these weights
/// suppress the short windows in which it does.
public final class WindowWeighting {
  /// A smaller noise distance is negligible beside the error of a basis.
  public static final double NEGLIGIBLE_NOISE_DISTANCE = 1e-3;

  private static final double BASIS_ERROR = 0.03;

  /// Keeps the weights finite at the trim.
  private static final double VALUE_OFFSET = 0.01;

  private final PlantContext plant;

  /// tr(P Σ) / V̄.
  private final double noiseValue;

  /// Creates the weights for the standard deviations `noise` of the physical states' sensors.
  public WindowWeighting(PlantContext plant, double[] noise) {
    this.plant = plant;
    Frame frame = plant.getFrame();
    double sum = 0;
    for (int i = 0; i < frame.getTrim().getStateCount(); i++) {
      double[] x = frame.getTrim().x();
      x[i] += noise[i];
      sum += plant.valueMetric().computeNormalizedValue(frame.toDesignState(x));
    }
    this.noiseValue = sum;
  }

  /// Returns the distance from the trim that sensor noise alone appears to have.
  public double getNoiseDistance() {
    return Math.sqrt(noiseValue);
  }

  public Observation createObservation(Interval window) {
    LqrValueMetric metric = plant.valueMetric();
    double[] y = window.nodes().get(window.nodes().size() / 2).state();
    double meanValue =
        window.integral(node -> metric.computeNormalizedValue(node.state()))
            / window.getDurationSeconds();
    double timeConstant = metric.getTimeConstantSeconds();
    double variance =
        4 * Math.PI * Math.PI * noiseValue / window.stepCount()
            + Math.pow(BASIS_ERROR / timeConstant, 2)
                * window.getDurationSeconds()
                / plant.scales().maxEigenvalueModulus();
    double weight = 1 / Math.sqrt(variance * (meanValue + VALUE_OFFSET));
    return new Observation(
        y, Math.sqrt(meanValue) + 1e-6, List.of(new WeightedInterval(window, weight)));
  }
}
