package org.ctrlbench.numerics.ode;

import java.util.function.DoubleFunction;

/// One step of a solver, with its continuous extension (dense output). A solver may reuse the
/// instance for its next step.
public interface AcceptedStep {
  double startTime();

  double endTime();

  /// Returns a new array with the state at `time`, which lies between the two ends. Every solver's
  /// interpolant has order 3 or higher.
  double[] interpolateState(double time);

  /// Writes the first `result.length` entries of the same state.
  default void interpolateState(double time, double[] result) {
    System.arraycopy(interpolateState(time), 0, result, 0, result.length);
  }

  /// Returns the step whose dense output is `interpolant`.
  static AcceptedStep of(double startTime, double endTime, DoubleFunction<double[]> interpolant) {
    record InterpolatedStep(double startTime, double endTime, DoubleFunction<double[]> interpolant)
        implements AcceptedStep {
      @Override
      public double[] interpolateState(double time) {
        return interpolant.apply(time);
      }
    }
    return new InterpolatedStep(startTime, endTime, interpolant);
  }
}
