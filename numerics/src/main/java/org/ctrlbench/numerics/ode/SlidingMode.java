package org.ctrlbench.numerics.ode;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The vector field of one segment of a solution: a branch for each switching function, and the
/// surfaces on which the solution slides. With no such surface it is f(t, y, b). Otherwise it is
/// Filippov's combination
///
/// ```
/// dy/dt = f₀ + Σ αⱼ (fⱼ − f₀),   0 ≤ αⱼ ≤ 1
/// ```
///
/// Corner 0 is below all sliding surfaces, and corner j is above surface j alone. The weights α
/// keep dgⱼ/dt at 0, or d²gⱼ/dt² on a second-order surface. Not thread-safe.
final class SlidingMode {
  /// A pivot below this fraction of its row marks a surface that the others already enforce.
  private static final double MIN_RELATIVE_PIVOT = 1e-6;

  /// A surface g = `level` of the switching function `index`.
  ///
  /// @param secondOrder whether only d²g/dt² jumps there, as under a relay on a position
  record Surface(int index, double level, boolean secondOrder) {}

  final double[] branches;
  final Surface[] surfaces;

  /// The branches and the derivative of each corner at the last point evaluated.
  final double[][] cornerBranches;

  final double[][] cornerDerivatives;

  /// α at the last point evaluated. It is not clamped, so that the field stays smooth.
  final double[] weights;

  private final SwitchingGeometry geometry;
  private final double[] initialWeights;
  private double @Nullable [][] constantNormals;
  private long normalEvaluationCount;

  /// Creates the mode. The entries of `branches` that belong to `surfaces` are ignored.
  ///
  /// @param initialWeights α for the surfaces that are redundant, whose weights are indeterminate
  SlidingMode(
      SwitchingGeometry geometry, double[] branches, Surface[] surfaces, double[] initialWeights) {
    this.geometry = geometry;
    this.branches = branches;
    this.surfaces = surfaces;
    this.initialWeights = initialWeights;
    this.weights = initialWeights.clone();
    int cornerCount = surfaces.length == 0 ? 0 : surfaces.length + 1;
    this.cornerBranches = new double[cornerCount][branches.length];
    this.cornerDerivatives = new double[cornerCount][geometry.dimension];
  }

  boolean isSliding() {
    return surfaces.length > 0;
  }

  /// Writes dy/dt, and updates the corners and the weights.
  void computeDerivative(double time, double[] state, double[] derivative) {
    if (!isSliding()) {
      updateBranches(time, state);
      geometry.computeDerivative(time, state, branches, derivative);
      return;
    }
    updateWeights(time, state);
    combineCorners(derivative);
  }

  /// Returns the corners with their weights at this point; empty if the mode does not slide.
  List<WeightedBranches> computeTerms(double time, double[] state) {
    if (!isSliding()) {
      return List.of();
    }
    updateWeights(time, state);
    var terms = new ArrayList<WeightedBranches>();
    double baseWeight = 1;
    for (int j = 0; j < weights.length; j++) {
      terms.add(new WeightedBranches(weights[j], cornerBranches[j + 1].clone()));
      baseWeight -= weights[j];
    }
    terms.add(new WeightedBranches(baseWeight, cornerBranches[0].clone()));
    return List.copyOf(terms);
  }

  void updateWeights(double time, double[] state) {
    updateBranches(time, state);
    updateCornerDerivatives(time, state);
    solveWeights(time, state);
  }

  /// Updates the branches that depend on the state: the untracked ones and those of the corners.
  void updateBranches(double time, double[] state) {
    geometry.updateUntrackedBranches(time, state, branches);
    if (isSliding()) {
      geometry.computeCornerBranches(time, state, branches, surfaces, cornerBranches);
    }
  }

  void updateCornerDerivatives(double time, double[] state) {
    for (int corner = 0; corner < cornerBranches.length; corner++) {
      geometry.computeDerivative(time, state, cornerBranches[corner], cornerDerivatives[corner]);
    }
  }

  /// Sets the weights, given the corners at this point.
  void solveWeights(double time, double[] state) {
    double[][] rates = computeCornerRates(time, state);
    double[] residuals = new double[surfaces.length];
    for (int i = 0; i < surfaces.length; i++) {
      residuals[i] = computeCombinedRate(rates[i], initialWeights);
    }
    double[] corrections = solveCorrections(rates, residuals);
    for (int j = 0; j < surfaces.length; j++) {
      weights[j] = initialWeights[j] + corrections[j];
    }
  }

  /// Writes f₀ + Σ αⱼ (fⱼ − f₀).
  void combineCorners(double[] derivative) {
    double[] base = cornerDerivatives[0];
    for (int i = 0; i < base.length; i++) {
      double sum = base[i];
      for (int j = 0; j < weights.length; j++) {
        sum += weights[j] * (cornerDerivatives[j + 1][i] - base[i]);
      }
      derivative[i] = sum;
    }
  }

  /// Returns dg/dt, or d²g/dt² if it is of second order, for each surface in each corner.
  double[][] computeCornerRates(double time, double[] state) {
    double[][] normals = getNormals(time, state);
    double[][] rates = new double[surfaces.length][cornerBranches.length];
    for (int i = 0; i < surfaces.length; i++) {
      for (int corner = 0; corner < cornerBranches.length; corner++) {
        rates[i][corner] =
            surfaces[i].secondOrder()
                ? computeAcceleration(time, state, i, corner)
                : SwitchingGeometry.computeRate(normals[i], cornerDerivatives[corner]);
      }
    }
    return rates;
  }

  /// Returns ∇g of each surface. A mode that is in use for more than one point tests whether its
  /// surfaces are planes, whose normals need no further differences.
  private double[][] getNormals(double time, double[] state) {
    if (constantNormals != null) {
      return constantNormals;
    }
    double[][] normals = geometry.computeNormals(time, state, cornerBranches[0], surfaces);
    if (++normalEvaluationCount == 2
        && geometry.hasConstantNormals(time, state, cornerBranches[0], surfaces, normals)) {
      constantNormals = normals;
    }
    return normals;
  }

  /// Returns d²g/dt² of surface `i` along the field of `corner`, by a central difference.
  double computeAcceleration(double time, double[] state, int i, int corner) {
    double[] direction = cornerDerivatives[corner];
    double h = geometry.computeTimeStep(state, direction);
    double[] shifted = new double[state.length];
    double difference = 0;
    for (int side = -1; side <= 1; side += 2) {
      for (int k = 0; k < state.length; k++) {
        shifted[k] = state[k] + side * h * direction[k];
      }
      difference += side * computeMeanRate(time + side * h, shifted, i);
    }
    return difference / (2 * h);
  }

  /// Returns dg/dt of surface `i`, averaged over its two sides.
  double computeMeanRate(double time, double[] state, int i) {
    double[] normal = getNormals(time, state)[i];
    double[] derivative = new double[state.length];
    geometry.computeDerivative(time, state, cornerBranches[0], derivative);
    double rateBelow = SwitchingGeometry.computeRate(normal, derivative);
    geometry.computeDerivative(time, state, cornerBranches[i + 1], derivative);
    return (rateBelow + SwitchingGeometry.computeRate(normal, derivative)) / 2;
  }

  /// Returns r₀ + Σ αⱼ (rⱼ − r₀) for the rates r of one surface.
  static double computeCombinedRate(double[] cornerRates, double[] weights) {
    double rate = cornerRates[0];
    for (int j = 0; j < weights.length; j++) {
      rate += weights[j] * (cornerRates[j + 1] - cornerRates[0]);
    }
    return rate;
  }

  /// Solves Σ (rᵢⱼ − rᵢ₀) δⱼ = −residualᵢ by Gauss-Jordan elimination. δⱼ is 0 for a column that
  /// has no pivot.
  static double[] solveCorrections(double[][] rates, double[] residuals) {
    int count = residuals.length;
    double[][] rows = new double[count][count + 1];
    for (int i = 0; i < count; i++) {
      double norm = Double.MIN_NORMAL;
      for (int j = 0; j < count; j++) {
        norm = Math.max(norm, Math.abs(rates[i][j + 1] - rates[i][0]));
      }
      for (int j = 0; j < count; j++) {
        rows[i][j] = (rates[i][j + 1] - rates[i][0]) / norm;
      }
      rows[i][count] = norm > Double.MIN_NORMAL ? -residuals[i] / norm : 0;
    }
    int[] pivotColumns = new int[count];
    int rank = 0;
    for (int column = 0; column < count; column++) {
      int pivot = rank;
      for (int i = rank; i < count; i++) {
        pivot = Math.abs(rows[i][column]) > Math.abs(rows[pivot][column]) ? i : pivot;
      }
      double[] pivotRow = rows[pivot];
      if (Math.abs(pivotRow[column]) < MIN_RELATIVE_PIVOT) {
        continue;
      }
      rows[pivot] = rows[rank];
      rows[rank] = pivotRow;
      for (int i = 0; i < count; i++) {
        double factor = i == rank ? 0 : rows[i][column] / pivotRow[column];
        for (int j = column; factor != 0 && j <= count; j++) {
          rows[i][j] -= factor * pivotRow[j];
        }
      }
      pivotColumns[rank++] = column;
    }
    double[] corrections = new double[count];
    for (int i = 0; i < rank; i++) {
      corrections[pivotColumns[i]] = rows[i][count] / rows[i][pivotColumns[i]];
    }
    return corrections;
  }
}
