package org.ctrlbench.numerics.ode;

/// One step of Merson's Runge-Kutta method of order 4, which estimates its error from five stages.
/// The dense output is the cubic Hermite interpolant. It is reused from step to step, and allocates
/// nothing. Not thread-safe.
///
/// ```
/// 0   |
/// 1/3 | 1/3
/// 1/3 | 1/6   1/6
/// 1/2 | 1/8   0     3/8
/// 1   | 1/2   0    −3/2   2
/// ----+-------------------------------
/// y   | 1/6   0     0     2/3    1/6
/// err | 2/30  0    −9/30  8/30  −1/30
/// ```
final class MersonStep implements AcceptedStep {
  private static final int STAGE_COUNT = 5;

  private final double[] k1;
  private final double[] k2;
  private final double[] k3;
  private final double[] k4;
  private final double[] k5;

  // The accepted step.
  private double startTime;
  private double endTime;
  private double[] start = {};
  private double[] end = {};

  MersonStep(int dimension) {
    this.k1 = new double[dimension];
    this.k2 = new double[dimension];
    this.k3 = new double[dimension];
    this.k4 = new double[dimension];
    this.k5 = new double[dimension];
  }

  /// Moves `trajectory` to `targetTime` if one step meets the tolerance, and returns whether it
  /// did.
  boolean tryStep(
      OdeSystem system, TrajectoryState trajectory, double targetTime, double relativeTolerance) {
    double time = trajectory.time;
    double h = targetTime - time;
    double[] y = trajectory.state;
    double[] trial = trajectory.trialState;
    system.computeDerivative(time, y, k1);
    for (int i = 0; i < y.length; i++) {
      trial[i] = y[i] + h * (1.0 / 3) * k1[i];
    }
    system.computeDerivative(time + h * (1.0 / 3), trial, k2);
    for (int i = 0; i < y.length; i++) {
      trial[i] = y[i] + h * (1.0 / 6) * (k1[i] + k2[i]);
    }
    system.computeDerivative(time + h * (1.0 / 3), trial, k3);
    for (int i = 0; i < y.length; i++) {
      trial[i] = y[i] + h / 8 * (k1[i] + 3 * k3[i]);
    }
    system.computeDerivative(time + h / 2, trial, k4);
    for (int i = 0; i < y.length; i++) {
      trial[i] = y[i] + h / 2 * (k1[i] - 3 * k3[i] + 4 * k4[i]);
    }
    system.computeDerivative(targetTime, trial, k5);
    trajectory.evaluationCount += STAGE_COUNT;
    double[] absoluteTolerances = trajectory.absoluteTolerances;
    for (int i = 0; i < y.length; i++) {
      trial[i] = y[i] + h * (1.0 / 6) * (k1[i] + 4 * k4[i] + k5[i]);
      double error = h * (1.0 / 30) * (2 * k1[i] - 9 * k3[i] + 8 * k4[i] - k5[i]);
      // The strict comparison also rejects an infinite error.
      if (!(Math.abs(error) < absoluteTolerances[i] + relativeTolerance * Math.abs(trial[i]))) {
        return false;
      }
    }
    trajectory.acceptStep(targetTime);
    startTime = time;
    endTime = targetTime;
    start = y;
    end = trial;
    return true;
  }

  @Override
  public double startTime() {
    return startTime;
  }

  @Override
  public double endTime() {
    return endTime;
  }

  @Override
  public double[] interpolateState(double time) {
    double[] state = new double[k1.length];
    interpolateState(time, state);
    return state;
  }

  @Override
  public void interpolateState(double time, double[] result) {
    double h = endTime - startTime;
    double theta = (time - startTime) / h;
    for (int i = 0; i < result.length; i++) {
      double change = end[i] - start[i];
      double curvature = (1 - 2 * theta) * change + h * ((theta - 1) * k1[i] + theta * k5[i]);
      result[i] = start[i] + theta * (change + (theta - 1) * curvature);
    }
  }
}
