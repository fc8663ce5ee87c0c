package org.ctrlbench.models.method;

import java.util.Collections;
import java.util.List;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.sim.Interval;

/// Logged data that passed validation.
///
/// @param plantEstimate the plant that was identified from the logs, with its delay and noise
/// @param windows overlapping intervals of the logs, in the frame of [#model]. They have the
///   applied input, and estimates of any states without a sensor. Compute their increments from
///   [Interval#differences], not from their end points
/// @param relativeResidual the fraction of the state increments that the model does not explain
/// @param noiseStandardDeviations of each physical state in one row; 0 for a state without a sensor
public record LoggedDataset(
    PlantEstimate plantEstimate,
    List<Interval> windows,
    double relativeResidual,
    List<Double> noiseStandardDeviations) {
  /// Creates a dataset without delay or noise.
  public LoggedDataset(DesignModel model, List<Interval> windows, double relativeResidual) {
    this(
        new PlantEstimate(model, ScenarioSpec.EMPTY),
        windows,
        relativeResidual,
        Collections.nCopies(model.getFrame().getTrim().getStateCount(), 0.0));
  }

  /// Returns the identified model, in coordinates about its own trim.
  public DesignModel model() {
    return plantEstimate.model();
  }
}
