package org.ctrlbench.models.optimum;

import java.util.Comparator;
import java.util.List;
import java.util.stream.DoubleStream;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.data.Complex_F64;

/// The instants at which the trajectory optimizer may change its decision variable.
final class TimeGrid {
  /// An interval's duration is this fraction of its start time, within the limits below.
  private static final double INTERVAL_GROWTH = 0.025;

  /// The same fraction during the initial transient of a stiff plant's fast modes.
  private static final double TRANSIENT_INTERVAL_GROWTH = 0.7;

  // In fast time constants.
  private static final double MIN_INTERVAL = 0.06;
  private static final double MAX_OPEN_LOOP_INTERVAL = 0.15;
  private static final double FIRST_TRANSIENT_INTERVAL = 0.3;

  /// Overrides `MAX_OPEN_LOOP_INTERVAL` where that would give more intervals than this.
  private static final int OPEN_LOOP_INTERVAL_COUNT = 1000;

  /// Modes this many times faster than all others are not resolved, if they are well damped.
  private static final double MIN_SPECTRAL_GAP = 200;

  private static final double MIN_DAMPING_RATIO = 0.5;

  private TimeGrid() {}

  /// Returns the rate of the fastest mode to resolve, in 1/s. Unlike the task's scales it also
  /// omits a mode that a high gain makes fast, since the optimizer applies that gain continuously.
  static double computeResolvedRate(Problem problem) {
    List<Complex_F64> poles =
        Matrices.computeEigenvalues(
                Lqr.computeClosedLoopMatrix(
                    problem.model().linearize(), problem.centralizedLqr().K()))
            .stream()
            .sorted(Comparator.comparingDouble(Complex_F64::getMagnitude))
            .toList();
    double rate = problem.scales().maxEigenvalueModulus();
    for (int k = poles.size() - 1; k > 0; k--) {
      double modulus = poles.get(k).getMagnitude();
      double slowerModulus = poles.get(k - 1).getMagnitude();
      if (-poles.get(k).getReal() < MIN_DAMPING_RATIO * modulus) {
        break;
      }
      if (modulus > MIN_SPECTRAL_GAP * slowerModulus && rate > modulus / 2) {
        rate = slowerModulus;
      }
    }
    return rate;
  }

  /// Returns the instants from 0 to `duration`, in seconds.
  ///
  /// @param rate that of the fastest mode to resolve throughout, in 1/s
  /// @param transientRate that of the fastest mode to resolve at the start; at least `rate`
  /// @param hasFeedback whether the input follows the state within an interval
  static double[] createTimes(
      double duration, double rate, double transientRate, boolean hasFeedback) {
    double maxInterval =
        hasFeedback
            ? duration
            : Math.max(MAX_OPEN_LOOP_INTERVAL / rate, duration / OPEN_LOOP_INTERVAL_COUNT);
    DoubleStream.Builder times = DoubleStream.builder().add(0);
    for (double time = 0; time < duration; ) {
      double interval =
          Math.min(maxInterval, Math.max(MIN_INTERVAL / rate, INTERVAL_GROWTH * time));
      time +=
          Math.min(
              interval,
              Math.max(FIRST_TRANSIENT_INTERVAL / transientRate, TRANSIENT_INTERVAL_GROWTH * time));
      times.add(Math.min(time, duration));
    }
    return times.build().toArray();
  }
}
