package org.ctrlbench.numerics.ode;

import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;

/// f, ∂f/∂y and ∂f/∂t at the current point of a trajectory. Not thread-safe.
///
/// ∂f/∂y is a central difference within [OdeSystem#runLinearized], so it is exact for the part of f
/// that is known symbolically, however steep that part is.
final class SystemJacobian {
  /// The difference step in y, as a fraction of the entry's magnitude.
  private static final double STATE_STEP = 1e-7;

  /// The difference step in t, as a fraction of the solver's step.
  private static final double TIME_STEP = 1e-4;

  private static final int POWER_ITERATION_COUNT = 12;

  final DMatrixRMaj matrix;
  final double[] derivative;
  final double[] timeDerivative;

  private final OdeSystem system;
  private final TrajectoryState trajectory;
  private final double relativeTolerance;
  private final int n;
  private final double[] point;
  private final double[] upper;
  private final double[] lower;

  SystemJacobian(OdeSystem system, TrajectoryState trajectory, double relativeTolerance) {
    this.system = system;
    this.trajectory = trajectory;
    this.relativeTolerance = relativeTolerance;
    this.n = system.getDimension();
    this.matrix = new DMatrixRMaj(n, n);
    this.derivative = new double[n];
    this.timeDerivative = new double[n];
    this.point = new double[n];
    this.upper = new double[n];
    this.lower = new double[n];
  }

  /// Evaluates all three, for a step of `stepSize`. A partial derivative that does not exist is 0.
  void updateDerivatives(double stepSize) {
    double time = trajectory.time;
    System.arraycopy(trajectory.state, 0, point, 0, n);
    evaluateSystem(time, derivative);
    updateTimeDerivative(stepSize);
    runLinearized(system, trajectory, this::updateMatrix);
  }

  private void updateMatrix() {
    double time = trajectory.time;
    evaluateSystem(time, upper);
    for (int j = 0; j < n; j++) {
      double center = point[j];
      double step = getRelativeStep(trajectory) * computeScale(trajectory, relativeTolerance, j);
      point[j] = center + step;
      evaluateSystem(time, upper);
      point[j] = center - step;
      evaluateSystem(time, lower);
      point[j] = center;
      double width = (center + step) - (center - step);
      for (int i = 0; i < n; i++) {
        matrix.data[i * n + j] = replaceNonFinite((upper[i] - lower[i]) / width);
      }
    }
  }

  /// A forward difference of order 2, because f may be discontinuous just before the step.
  private void updateTimeDerivative(double stepSize) {
    double time = trajectory.time;
    double step = (time + Math.max(TIME_STEP * stepSize, 4 * Math.ulp(time))) - time;
    evaluateSystem(time + step, lower);
    if (Arrays.equals(lower, derivative)) {
      Arrays.fill(timeDerivative, 0);
      return;
    }
    evaluateSystem(time + 2 * step, upper);
    for (int i = 0; i < n; i++) {
      timeDerivative[i] =
          replaceNonFinite(
              (4 * (lower[i] - derivative[i]) - (upper[i] - derivative[i])) / (2 * step));
    }
  }

  /// Returns the spectral radius of [#matrix] to within a small factor, by power iteration.
  double estimateSpectralRadius() {
    return estimateSpectralRadius(
        trajectory,
        relativeTolerance,
        (direction, product) -> {
          for (int i = 0; i < n; i++) {
            product[i] = 0;
            for (int j = 0; j < n; j++) {
              product[i] += matrix.data[i * n + j] * direction[j];
            }
          }
        });
  }

  /// Returns the same from differences of f alone, so that a system that is not stiff never derives
  /// its Jacobian.
  static double estimateSpectralRadius(
      OdeSystem system, TrajectoryState trajectory, double relativeTolerance) {
    double[] state = trajectory.state;
    double[] center = new double[state.length];
    double step = getRelativeStep(trajectory);
    double[] shifted = new double[state.length];
    trajectory.evaluationCount++;
    system.computeDerivative(trajectory.time, state, center);
    return estimateSpectralRadius(
        trajectory,
        relativeTolerance,
        (direction, product) -> {
          Arrays.setAll(shifted, i -> state[i] + step * direction[i]);
          trajectory.evaluationCount++;
          system.computeDerivative(trajectory.time, shifted, product);
          Arrays.setAll(product, i -> (product[i] - center[i]) / step);
        });
  }

  /// The geometric mean of the growth over the second half of the iterations, which also serves a
  /// complex pair. It is 0 or NaN if the iterate vanishes or is not finite.
  private static double estimateSpectralRadius(
      TrajectoryState trajectory, double relativeTolerance, LinearMap map) {
    int n = trajectory.state.length;
    double[] direction = new double[n];
    double[] product = new double[n];
    // The factors are incommensurate, so that no symmetry of f hides a mode.
    Arrays.setAll(direction, i -> Math.sin(i + 1) * computeScale(trajectory, relativeTolerance, i));
    int averagedCount = POWER_ITERATION_COUNT / 2;
    double totalGrowth = 1;
    for (int remaining = POWER_ITERATION_COUNT; remaining > 0; remaining--) {
      map.multiplyVector(direction, product);
      double norm = 0;
      for (int i = 0; i < n; i++) {
        norm =
            Math.max(norm, Math.abs(product[i]) / computeScale(trajectory, relativeTolerance, i));
      }
      if (!(norm > 0)) {
        return norm;
      }
      for (int i = 0; i < n; i++) {
        direction[i] = product[i] / norm;
      }
      totalGrowth *= remaining <= averagedCount ? norm : 1;
    }
    return Math.pow(totalGrowth, 1.0 / averagedCount);
  }

  private static double getRelativeStep(TrajectoryState trajectory) {
    return Math.max(STATE_STEP, trajectory.minDifferenceStep);
  }

  /// Returns the magnitude of entry `index`, but at least that at which its two tolerances agree.
  private static double computeScale(
      TrajectoryState trajectory, double relativeTolerance, int index) {
    return trajectory.getScale(index, trajectory.state[index], relativeTolerance);
  }

  /// A sliding motion combines several pieces of f, which have no common linearization.
  private static void runLinearized(OdeSystem system, TrajectoryState trajectory, Runnable action) {
    EventTracker tracker = trajectory.eventTracker;
    if (tracker == null) {
      system.runLinearized(action);
    } else if (tracker.mode.isSliding()) {
      action.run();
    } else {
      tracker.unswitchedSystem.runLinearized(action);
    }
  }

  private void evaluateSystem(double time, double[] result) {
    trajectory.evaluationCount++;
    system.computeDerivative(time, point, result);
  }

  private static double replaceNonFinite(double value) {
    return Double.isFinite(value) ? value : 0;
  }

  @FunctionalInterface
  private interface LinearMap {
    void multiplyVector(double[] vector, double[] product);
  }
}
