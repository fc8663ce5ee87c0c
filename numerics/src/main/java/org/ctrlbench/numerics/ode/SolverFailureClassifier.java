package org.ctrlbench.numerics.ode;

import java.util.Arrays;
import org.ctrlbench.numerics.linalg.Matrices;

/// Determines whether a solver stopped because of its own limits or because the solution ends.
final class SolverFailureClassifier {
  /// Euler probes of these lengths, relative to the time scale, search for the end of f's domain.
  /// Solvers give up at a relative step size of 1e-14 to 1e-13.
  private static final double[] PROBE_FRACTIONS = {1e-15, 1e-13, 1e-11, 1e-9};

  /// The derivative counts as unbounded if it grows, and would change an entry by this multiple of
  /// its magnitude within the time scale.
  private static final double MIN_ESCAPE_RATE = 1e5;

  /// The least growth of an unbounded derivative within the first probe, which exceeds rounding.
  private static final double MIN_ESCAPE_GROWTH = 1 + 1e-9;

  /// A probe moves no entry by more than this fraction of its scale, so it stays near the solution.
  private static final double MAX_PROBE_DISPLACEMENT = 1e-3;

  /// Beyond this magnitude the cube of an entry overflows.
  private static final double OVERFLOW_MAGNITUDE = 1e100;

  private SolverFailureClassifier() {}

  /// Returns the status of `trajectory`, which a solver failed to advance to `endTime`.
  static SolverStatus classifyFailure(
      OdeSystem system, TrajectoryState trajectory, double endTime, double relativeTolerance) {
    double timeScale = Math.max(Math.abs(trajectory.time), Math.abs(endTime));
    double[] state = trajectory.state;
    double[] derivative = new double[state.length];
    system.computeDerivative(trajectory.time, state, derivative);
    if (Arrays.stream(state).anyMatch(entry -> Math.abs(entry) > OVERFLOW_MAGNITUDE)) {
      return SolverStatus.FINITE_ESCAPE;
    }
    if (!Matrices.isFinite(derivative)) {
      return SolverStatus.UNDEFINED_DERIVATIVE;
    }
    // A decaying stiff transient makes the derivatives of the entries that it drives grow, so only
    // the entry with the largest relative rate is evidence of an escape.
    int fastest = 0;
    double maxRate = 0;
    for (int i = 0; i < state.length; i++) {
      double rate = Math.abs(derivative[i]) / trajectory.getScale(i, state[i], relativeTolerance);
      fastest = rate > maxRate ? i : fastest;
      maxRate = Math.max(maxRate, rate);
    }
    // The probe goes backward, where it cannot pass a pole.
    double maxLength = MAX_PROBE_DISPLACEMENT / maxRate;
    double length = Math.min(PROBE_FRACTIONS[0] * timeScale, maxLength);
    if (maxRate * timeScale > MIN_ESCAPE_RATE
        && derivative[fastest] / probeDerivative(system, trajectory, derivative, -length)[fastest]
            > MIN_ESCAPE_GROWTH) {
      return SolverStatus.FINITE_ESCAPE;
    }
    for (double fraction : PROBE_FRACTIONS) {
      length = Math.min(fraction * timeScale, maxLength);
      if (!Matrices.isFinite(probeDerivative(system, trajectory, derivative, length))) {
        return SolverStatus.UNDEFINED_DERIVATIVE;
      }
    }
    return trajectory.status;
  }

  /// Returns f(t + h, y + h `derivative`).
  private static double[] probeDerivative(
      OdeSystem system, TrajectoryState trajectory, double[] derivative, double h) {
    double[] state = new double[derivative.length];
    Arrays.setAll(state, i -> trajectory.state[i] + h * derivative[i]);
    double[] result = new double[state.length];
    system.computeDerivative(trajectory.time + h, state, result);
    return result;
  }
}
