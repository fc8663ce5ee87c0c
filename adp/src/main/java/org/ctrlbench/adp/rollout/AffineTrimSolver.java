package org.ctrlbench.adp.rollout;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.WeightedInterval;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.models.identification.ModelCalibrator;
import org.ctrlbench.numerics.linalg.LeastSquares;
import org.ctrlbench.numerics.linalg.Matrices;

/// Solves the task's equilibrium in least squares, on an affine fit to inexact data. Such a fit has
/// no exact equilibrium at the values that the task fixes, so the caller decides whether those may
/// change.
///
/// @param J the Jacobian at the nominal trim, with scaled rows and columns
/// @param target the negated drift at the nominal trim, with the same rows
/// @param scales the unit of each physical state, and then of each input
record AffineTrimSolver(PlantContext plant, double[][] J, double[] target, double[] scales) {
  /// Makes the step the shortest one if the inputs are redundant.
  private static final double REGULARIZATION = 1e-3;

  /// An estimated trim input stays within this fraction of the way from the nominal one to a limit.
  private static final double MAX_LIMIT_FRACTION = 0.95;

  /// The variables that may differ from the nominal trim.
  enum Freedom {
    FREE_VARIABLES,
    ALSO_INPUTS,
    ALL_VARIABLES;

    Freedom widen() {
      return this == FREE_VARIABLES ? ALSO_INPUTS : ALL_VARIABLES;
    }
  }

  /// Fits `rows`, which like `plant` are in the nominal frame. Returns empty if they are too few.
  static Optional<AffineTrimSolver> fit(PlantContext plant, List<WeightedInterval> rows) {
    Trim nominal = plant.nominalFrame().getTrim();
    int n = nominal.getStateCount();
    int variableCount = n + nominal.getInputCount();
    if (rows.size() <= 2 * variableCount) {
      return Optional.empty();
    }
    Plant affine = fitAffinePlant(plant, rows);
    Linearization jacobian = affine.linearize(nominal.x(), nominal.u());
    double[] drift = new double[n];
    affine.computeDerivative(nominal.x(), nominal.u(), drift);
    double[] scales = computeVariableScales(plant);
    // Each equation is divided by its variation over the ranges.
    double[][] J = new double[n][variableCount];
    for (int i = 0; i < n; i++) {
      int row = i;
      Arrays.setAll(J[i], k -> jacobian.getJacobianEntry(row, k) * scales[k]);
      double rowScale =
          Arrays.stream(J[i]).map(Math::abs).sum() + scales[i] * plant.scales().minDecayRate();
      Arrays.setAll(J[i], k -> J[row][k] / rowScale);
      drift[i] /= -rowScale;
    }
    return Matrices.isFinite(drift)
        ? Optional.of(new AffineTrimSolver(plant, J, drift, scales))
        : Optional.empty();
  }

  Trim solveTrim(Freedom freedom) {
    Trim nominal = plant.nominalFrame().getTrim();
    int n = nominal.getStateCount();
    var constraints = plant.zeroDynamicsModel().getEquilibrium().constraints();
    double[] step =
        solveStep(k ->
            switch (freedom) {
              case FREE_VARIABLES -> constraints.get(k).free();
              case ALSO_INPUTS -> constraints.get(k).free() || k >= n;
              case ALL_VARIABLES -> true;
            });
    double[] x = nominal.x();
    Arrays.setAll(x, i -> x[i] + step[i] * scales[i]);
    double[] u = nominal.u();
    for (int j = 0; j < u.length; j++) {
      Range limit = plant.zeroDynamicsModel().getEquations().getInputs().get(j).limit();
      u[j] +=
          Math.clamp(
              step[n + j] * scales[n + j],
              MAX_LIMIT_FRACTION * (limit.low() - u[j]),
              MAX_LIMIT_FRACTION * (limit.high() - u[j]));
    }
    return new Trim(x, u);
  }

  private static Plant fitAffinePlant(PlantContext plant, List<WeightedInterval> rows) {
    Coordinates coordinates = plant.getCoordinates();
    double[] halfRanges = plant.getHalfRanges();
    return new ModelCalibrator(
            coordinates, rows.stream().map(WeightedInterval::interval).toList(), halfRanges)
        .withWeights(
            rows.stream().mapToDouble(WeightedInterval::weight).toArray(),
            IntStream.of(coordinates.getPlantStateIndices())
                .mapToDouble(i -> 1 / halfRanges[i])
                .toArray())
        .fitAffineCorrection(plant.zeroDynamicsModel().withTrim(plant.getFrame().getTrim()))
        .model()
        .getPlant();
  }

  /// Returns the half-range of each physical state, and then the typical size of each input.
  private static double[] computeVariableScales(PlantContext plant) {
    double[] inputScales = plant.scales().inputScales();
    return DoubleStream.concat(
            plant.zeroDynamicsModel().getEquations().getStates().stream()
                .mapToDouble(state -> state.range().getHalfWidth()),
            Arrays.stream(plant.getCoordinates().SuInverse())
                .mapToDouble(row ->
                    IntStream.range(0, row.length)
                        .mapToDouble(k -> Math.abs(row[k]) * inputScales[k])
                        .sum()))
        .toArray();
  }

  /// Solves J step = `target` in least squares, with 0 in the entries that do not vary.
  private double[] solveStep(IntPredicate varies) {
    int variableCount = J[0].length;
    double[][] rows = new double[J.length + variableCount][variableCount];
    for (int k = 0; k < variableCount; k++) {
      for (int i = 0; i < J.length && varies.test(k); i++) {
        rows[i][k] = J[i][k];
      }
      rows[J.length + k][k] = REGULARIZATION;
    }
    return LeastSquares.solve(rows, Arrays.copyOf(target, rows.length), 1e-12).getWeights();
  }
}
