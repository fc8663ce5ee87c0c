package org.ctrlbench.numerics.ode;

/// One Dormand-Prince 5(4) step of one trajectory: its stages, its error estimate and its dense
/// output. It is reused from step to step, and allocates nothing. Not thread-safe.
final class DormandPrinceStep implements AcceptedStep {
  static final int STAGE_COUNT = 7;

  /// The Butcher tableau's c.
  static final double[] STAGE_TIMES = {0, 1.0 / 5, 3.0 / 10, 4.0 / 5, 8.0 / 9, 1, 1};

  /// The stage derivatives.
  final double[][] k;

  private final double[] k1;
  private final double[] k2;
  private final double[] k3;
  private final double[] k4;
  private final double[] k5;
  private final double[] k6;
  private final double[] k7;

  // The accepted step.
  private double startTime;
  private double endTime;
  private double stepSize;
  private double[] start = {};
  private double[] end = {};

  DormandPrinceStep(int dimension) {
    this.k = new double[STAGE_COUNT][dimension];
    this.k1 = k[0];
    this.k2 = k[1];
    this.k3 = k[2];
    this.k4 = k[3];
    this.k5 = k[4];
    this.k6 = k[5];
    this.k7 = k[6];
  }

  /// Writes y + h Σ aₛⱼ kⱼ, the argument of k[`stage`], to `result`. That of the last stage is the
  /// fifth-order solution.
  void computeStageState(int stage, double[] y, double h, double[] result) {
    for (int i = 0; i < y.length; i++) {
      result[i] = y[i] + h * combineStages(stage, i);
    }
  }

  private double combineStages(int stage, int i) {
    return switch (stage) {
      case 1 -> 1.0 / 5 * k1[i];
      case 2 -> 3.0 / 40 * k1[i] + 9.0 / 40 * k2[i];
      case 3 -> 44.0 / 45 * k1[i] - 56.0 / 15 * k2[i] + 32.0 / 9 * k3[i];
      case 4 ->
          19372.0 / 6561 * k1[i]
              - 25360.0 / 2187 * k2[i]
              + 64448.0 / 6561 * k3[i]
              - 212.0 / 729 * k4[i];
      case 5 ->
          9017.0 / 3168 * k1[i]
              - 355.0 / 33 * k2[i]
              + 46732.0 / 5247 * k3[i]
              + 49.0 / 176 * k4[i]
              - 5103.0 / 18656 * k5[i];
      default ->
          35.0 / 384 * k1[i]
              + 500.0 / 1113 * k3[i]
              + 125.0 / 192 * k4[i]
              - 2187.0 / 6784 * k5[i]
              + 11.0 / 84 * k6[i];
    };
  }

  /// Returns the largest ratio of an entry's local error estimate, the fifth-order solution minus
  /// the fourth-order one, to its tolerance. It is NaN if a stage is not finite.
  double estimateError(TrajectoryState trajectory, double h, double relativeTolerance) {
    double maxRatio = 0;
    for (int i = 0; i < k1.length; i++) {
      double sum =
          71.0 / 57600 * k1[i]
              + 0 * k2[i]
              - 71.0 / 16695 * k3[i]
              + 71.0 / 1920 * k4[i]
              - 17253.0 / 339200 * k5[i]
              + 22.0 / 525 * k6[i]
              - 1.0 / 40 * k7[i];
      double magnitude =
          Math.max(Math.abs(trajectory.state[i]), Math.abs(trajectory.trialState[i]));
      double tolerance = trajectory.absoluteTolerances[i] + relativeTolerance * magnitude;
      maxRatio = Math.max(maxRatio, Math.abs(h * sum) / tolerance);
    }
    return maxRatio;
  }

  /// Accepts or rejects the trial state, and selects the next step size h · 0.9 · error^(−1/5).
  ///
  /// @return whether the step was accepted
  boolean finishStep(TrajectoryState trajectory, double targetTime, double relativeTolerance) {
    double time = trajectory.time;
    boolean lastStep = trajectory.stepSize >= targetTime - time;
    double h = lastStep ? targetTime - time : trajectory.stepSize;
    double error = estimateError(trajectory, h, relativeTolerance);
    if (!(error <= 1)) {
      // A NaN error takes the largest reduction.
      trajectory.stepSize = h * (error < 1e4 ? 0.9 * Math.pow(error, -0.2) : 0.1);
      return false;
    }
    trajectory.acceptStep(lastStep ? targetTime : time + h);
    if (!lastStep) {
      trajectory.stepSize = h * Math.min(5, 0.9 * Math.pow(error, -0.2));
    }
    startTime = time;
    endTime = trajectory.time;
    stepSize = h;
    start = trajectory.trialState;
    end = trajectory.state;
    return true;
  }

  /// First same as last: the final stage is the derivative at the new state.
  void reuseLastStage() {
    System.arraycopy(k7, 0, k1, 0, k1.length);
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

  /// The fourth-order dense output at the fraction θ of the step: the cubic Hermite interpolant
  /// plus θ² (1 − θ)² h Σ dₛ kₛ.
  @Override
  public void interpolateState(double time, double[] result) {
    double theta = (time - startTime) / stepSize;
    for (int i = 0; i < result.length; i++) {
      double quartic =
          -12715105075.0 / 11282082432.0 * k1[i]
              + 87487479700.0 / 32700410799.0 * k3[i]
              - 10690763975.0 / 1880347072.0 * k4[i]
              + 701980252875.0 / 199316789632.0 * k5[i]
              - 1453857185.0 / 822651844.0 * k6[i]
              + 69997945.0 / 29380423.0 * k7[i];
      double change = end[i] - start[i];
      double slopes = (theta - 1) * k1[i] + theta * k7[i];
      double curvature =
          (1 - 2 * theta) * change + stepSize * (slopes + theta * (theta - 1) * quartic);
      result[i] = start[i] + theta * (change + (theta - 1) * curvature);
    }
  }
}
