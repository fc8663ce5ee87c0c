package org.ctrlbench.numerics.ode;

import java.util.Arrays;
import org.ctrlbench.numerics.ode.SlidingMode.Surface;

/// Evaluates a [SwitchedSystem] for one trajectory, whose tolerances scale the finite differences.
/// Not thread-safe.
final class SwitchingGeometry {
  /// The displacement for a surface normal, relative to the entry's scale. A central difference is
  /// exact for the usual linear and quadratic switching functions.
  private static final double NORMAL_STEP = 0x1p-16;

  /// The relative rounding error of that difference.
  private static final double NORMAL_ROUNDING_ERROR = 1e-10;

  /// The displacement along a field. It is larger, because it differences a difference.
  private static final double FLOW_STEP = 0x1p-13;

  /// The rounding error of a state entry, relative to its magnitude.
  private static final double ROUNDING_ERROR = 0x1p-46;

  /// The largest projection onto a surface, in tolerances.
  private static final double MAX_DISPLACEMENT = 100;

  private static final double MAX_TOLERANCE_INFLATION = 10;

  final SwitchedSystem system;
  final SwitchKind[] kinds;
  final int dimension;

  /// Marks each floor whose stairs are too fine to locate. Its branch follows the state instead.
  private final boolean[] untracked;

  private int untrackedCount;
  private final TrajectoryState trajectory;
  private final double relativeTolerance;
  private final double[] values;
  private final double[] otherValues;

  // The arguments of a batch of one.
  private final double[] times = new double[1];
  private final double[][] states = new double[1][];
  private final double[][] branchRows = new double[1][];
  private final double[][] derivatives = new double[1][];

  SwitchingGeometry(SwitchedSystem system, TrajectoryState trajectory, double relativeTolerance) {
    this.system = system;
    this.kinds = system.getSwitchKinds().toArray(new SwitchKind[0]);
    this.dimension = trajectory.state.length;
    this.trajectory = trajectory;
    this.relativeTolerance = relativeTolerance;
    this.untracked = new boolean[kinds.length];
    this.values = new double[kinds.length];
    this.otherValues = new double[kinds.length];
  }

  boolean isTracked(int index) {
    return !untracked[index];
  }

  boolean isFullyTracked() {
    return untrackedCount == 0;
  }

  void setTracked(int index, boolean tracked) {
    untrackedCount += (tracked ? 0 : 1) - (untracked[index] ? 1 : 0);
    untracked[index] = !tracked;
  }

  /// Sets each untracked entry of `branches` to the branch that contains `state`.
  void updateUntrackedBranches(double time, double[] state, double[] branches) {
    for (int i = 0; untrackedCount > 0 && i < kinds.length; i++) {
      if (untracked[i]) {
        system.computeSwitchingValues(time, state, branches, values);
        branches[i] = Double.isFinite(values[i]) ? kinds[i].findBranch(values[i]) : branches[i];
      }
    }
  }

  void computeDerivative(double time, double[] state, double[] branches, double[] derivative) {
    times[0] = time;
    states[0] = state;
    branchRows[0] = branches;
    derivatives[0] = derivative;
    system.computeBranchDerivatives(times, states, branchRows, derivatives, 1);
  }

  /// Returns the uncertainty of each g: its change when each entry of y moves by its tolerance.
  double[] computeValueTolerances(double time, double[] state, double[] branches) {
    double[] tolerances = new double[kinds.length];
    double[] shifted = state.clone();
    system.computeSwitchingValues(time, state, branches, values);
    for (int k = 0; k < dimension; k++) {
      shifted[k] += trajectory.absoluteTolerances[k] + ROUNDING_ERROR * Math.abs(state[k]);
      system.computeSwitchingValues(time, shifted, branches, otherValues);
      shifted[k] = state[k];
      for (int i = 0; i < kinds.length; i++) {
        double change = Math.abs(otherValues[i] - values[i]);
        tolerances[i] += Double.isFinite(change) ? change : 0;
      }
    }
    return tolerances;
  }

  /// Returns ∇g of each surface.
  double[][] computeNormals(double time, double[] state, double[] branches, Surface[] surfaces) {
    double[][] normals = new double[surfaces.length][dimension];
    double[] shifted = state.clone();
    for (int k = 0; k < dimension; k++) {
      double h = NORMAL_STEP * trajectory.getScale(k, state[k], relativeTolerance);
      shifted[k] = state[k] + h;
      system.computeSwitchingValues(time, shifted, branches, values);
      shifted[k] = state[k] - h;
      system.computeSwitchingValues(time, shifted, branches, otherValues);
      shifted[k] = state[k];
      double width = (state[k] + h) - (state[k] - h);
      for (int i = 0; i < surfaces.length; i++) {
        int index = surfaces[i].index();
        normals[i][k] = (values[index] - otherValues[index]) / width;
      }
    }
    return normals;
  }

  /// Returns whether `normals`, those at `state`, are also the normals at a distant point.
  boolean hasConstantNormals(
      double time, double[] state, double[] branches, Surface[] surfaces, double[][] normals) {
    double[] scales = new double[dimension];
    double[] distantState = new double[dimension];
    Arrays.setAll(scales, k -> trajectory.getScale(k, state[k], relativeTolerance));
    // The weights are irrational, so that the displacement is along no special direction.
    Arrays.setAll(distantState, k -> state[k] + scales[k] * Math.cos(1 + 2 * k));
    double[][] distantNormals = computeNormals(time, distantState, branches, surfaces);
    for (int i = 0; i < surfaces.length; i++) {
      for (int k = 0; k < dimension; k++) {
        double change = Math.abs(distantNormals[i][k] - normals[i][k]);
        if (!(change <= NORMAL_ROUNDING_ERROR * Math.abs(normals[i][k]))) {
          return false;
        }
      }
    }
    return isFullyTracked();
  }

  /// Returns `normal` · `derivative`. An entry on which g does not depend may be undefined.
  static double computeRate(double[] normal, double[] derivative) {
    double rate = 0;
    for (int k = 0; k < normal.length; k++) {
      rate += normal[k] == 0 ? 0 : normal[k] * derivative[k];
    }
    return rate;
  }

  /// Returns the time step of a central difference along `derivative`, at most `FLOW_STEP` seconds.
  double computeTimeStep(double[] state, double[] derivative) {
    double maxRate = 1;
    for (int k = 0; k < dimension; k++) {
      double scale = trajectory.getScale(k, state[k], relativeTolerance);
      maxRate = Math.max(maxRate, Math.abs(derivative[k]) / scale);
    }
    return FLOW_STEP / maxRate;
  }

  /// Returns whether the step just accepted had a much larger tolerance than applies at
  /// `eventState`. A piece can grow rapidly beyond its branch, and the tolerance is relative to the
  /// step's end.
  boolean hasInflatedTolerance(double[] eventState) {
    for (int k = 0; k < dimension; k++) {
      if (Math.abs(trajectory.state[k])
          > MAX_TOLERANCE_INFLATION * trajectory.getScale(k, eventState[k], relativeTolerance)) {
        return true;
      }
    }
    return false;
  }

  /// Returns whether `displacement` is of the order of the tolerances.
  boolean isSmallDisplacement(double[] state, double[] displacement) {
    for (int k = 0; k < dimension; k++) {
      double tolerance = relativeTolerance * trajectory.getScale(k, state[k], relativeTolerance);
      if (Math.abs(displacement[k]) > MAX_DISPLACEMENT * tolerance) {
        return false;
      }
    }
    return true;
  }

  /// Writes the branches of each corner of a [SlidingMode]. A switching function that depends on a
  /// sliding one, such as the limit of a relay's output, takes its own branch in each corner.
  void computeCornerBranches(
      double time, double[] state, double[] branches, Surface[] surfaces, double[][] corners) {
    for (int corner = 0; corner < corners.length; corner++) {
      System.arraycopy(branches, 0, corners[corner], 0, branches.length);
      for (int j = 0; j < surfaces.length; j++) {
        SwitchKind kind = kinds[surfaces[j].index()];
        corners[corner][surfaces[j].index()] =
            corner == j + 1
                ? kind.getBranchAbove(surfaces[j].level())
                : kind.getBranchBelow(surfaces[j].level());
      }
    }
    if (surfaces.length == kinds.length) {
      return;
    }
    system.computeSwitchingValues(time, state, branches, otherValues);
    for (double[] corner : corners) {
      if (!Arrays.equals(corner, branches)) {
        resolveDependentBranches(time, state, surfaces, corner);
      }
    }
  }

  /// Reclassifies each g that differs from `otherValues`, unless it belongs to one of `surfaces`.
  private void resolveDependentBranches(
      double time, double[] state, Surface[] surfaces, double[] branches) {
    system.computeSwitchingValues(time, state, branches, values);
    for (int i = surfaces[0].index() + 1, next = 1; i < kinds.length; i++) {
      if (next < surfaces.length && surfaces[next].index() == i) {
        next++;
      } else if (values[i] != otherValues[i] && kinds[i].findBranch(values[i]) != branches[i]) {
        branches[i] = kinds[i].findBranch(values[i]);
        system.computeSwitchingValues(time, state, branches, values);
      }
    }
  }
}
