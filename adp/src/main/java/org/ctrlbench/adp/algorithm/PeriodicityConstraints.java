package org.ctrlbench.adp.algorithm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.models.basis.Basis;

/// Soft constraints that make a critic continuous where a wrapped angle jumps by its period.
final class PeriodicityConstraints {
  /// A constraint applies to a state whose angle exceeds this fraction of the period.
  private static final double MIN_PERIOD_FRACTION = 0.45;

  /// A jump ΔV counts as a Bellman error of this multiple of ΔV per LQR time constant.
  private static final double CONSTRAINT_WEIGHT = 5;

  private final Basis basis;
  private final double[] periods;
  private final double timeConstantSeconds;

  PeriodicityConstraints(PlantContext plant, Basis basis) {
    Coordinates coordinates = plant.getCoordinates();
    this.basis = basis;
    this.periods = Arrays.copyOf(coordinates.periods(), coordinates.feedbackStateCount());
    this.timeConstantSeconds = plant.valueMetric().getTimeConstantSeconds();
  }

  /// Returns a row with the target 0 for each angle of `e` that is near its discontinuity: the
  /// weighted difference Φ(+period / 2) − Φ(−period / 2).
  List<double[]> computeRows(double[] e) {
    var rows = new ArrayList<double[]>(0);
    for (int i = 0; i < periods.length; i++) {
      if (periods[i] > 0 && Math.abs(e[i]) > MIN_PERIOD_FRACTION * periods[i]) {
        double[] boundaryState = e.clone();
        boundaryState[i] = periods[i] / 2;
        double[] row = basis.computeValues(boundaryState);
        boundaryState[i] = -periods[i] / 2;
        double[] lowerValues = basis.computeValues(boundaryState);
        Arrays.setAll(
            row, k -> CONSTRAINT_WEIGHT * (row[k] - lowerValues[k]) / timeConstantSeconds);
        rows.add(row);
      }
    }
    return rows;
  }
}
