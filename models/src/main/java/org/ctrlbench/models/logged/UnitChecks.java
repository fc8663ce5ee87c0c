package org.ctrlbench.models.logged;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.plant.StateVariable;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.data.Complex_F64;
import org.ejml.simple.SimpleMatrix;

/// Rejects logs whose magnitudes or rates indicate undeclared units, such as degrees or
/// milliseconds, which a model could fit with a low residual.
final class UnitChecks {
  /// An identified A or B that differs from the nominal one by this factor indicates wrong units.
  private static final double MAX_MODEL_RATIO = 8;

  /// A median distance from the trim above this many half-ranges indicates wrong units.
  private static final double MAX_NORMALIZED_DISTANCE = 10;

  /// The largest accepted product of the row spacing and the open loop's spectral radius.
  private static final double MAX_NORMALIZED_STEP = 1;

  private static final int MAX_SAMPLED_ROW_COUNT = 2000;

  private UnitChecks() {}

  /// Requires rows that resolve the modes of `plant`. A stable, well-damped mode that is faster
  /// than the loop's slowest need not be resolved, because it follows the other signals statically.
  static void checkSamplingInterval(Problem problem, Linearization plant, double stepSeconds) {
    double rate = 0;
    for (Complex_F64 pole : Matrices.computeEigenvalues(Matrices.fromRows(plant.A()))) {
      boolean isWellDamped = -pole.real > Math.abs(pole.imaginary);
      rate =
          Math.max(
              rate,
              isWellDamped
                  ? Math.min(pole.getMagnitude(), problem.scales().minDecayRate())
                  : pole.getMagnitude());
    }
    if (problem.scales().isStiff()) {
      rate = Math.min(rate, problem.scales().maxEigenvalueModulus());
    }
    requireCondition(
        rate * stepSeconds <= MAX_NORMALIZED_STEP,
        LogValidationError.SAMPLING_TOO_COARSE,
        stepSeconds,
        1 / rate,
        5 * rate);
  }

  /// Requires the measured states that are fed back to lie mostly near their ranges.
  static void checkStateRange(Problem problem, Log log) {
    List<StateVariable> states = problem.model().getEquations().getStates();
    Coordinates coordinates = problem.coordinates();
    double[][] Sx = coordinates.Sx();
    int stride = 1 + log.getRowCount() / MAX_SAMPLED_ROW_COUNT;
    for (int i = 0; i < states.size(); i++) {
      int stateIndex = i;
      StateVariable state = states.get(i);
      boolean isFedBack =
          IntStream.range(0, coordinates.feedbackStateCount())
              .anyMatch(k -> Sx[k][stateIndex] != 0);
      if (!isFedBack || !log.hasSignal(i)) {
        continue;
      }
      double[] deviations =
          IntStream.iterate(0, row -> row < log.getRowCount(), row -> row + stride)
              .mapToDouble(row ->
                  log.getValue(stateIndex, row) - problem.frame().getTrim().getState(stateIndex))
              .map(deviation ->
                  Math.abs(state.angle() ? Math.IEEEremainder(deviation, Math.TAU) : deviation))
              .sorted()
              .toArray();
      double distance = deviations[deviations.length / 2] / state.range().getHalfWidth();
      requireCondition(
          distance <= MAX_NORMALIZED_DISTANCE,
          LogValidationError.STATE_OUT_OF_RANGE,
          state.name(),
          distance);
    }
  }

  /// Returns the largest relative change of A, or of a column of B, from the nominal model.
  ///
  /// @param rejectsLargeChange whether an implausible change fails the check
  static double checkModelChange(
      Problem problem, Linearization identified, boolean rejectsLargeChange) {
    Linearization nominal = problem.model().linearize();
    SimpleMatrix scale =
        SimpleMatrix.diag(
            Arrays.copyOf(problem.scales().region().getHalfRanges(), nominal.A().length));
    SimpleMatrix inverse = scale.invert();
    SimpleMatrix A = inverse.mult(Matrices.fromRows(nominal.A())).mult(scale);
    double stateChange =
        inverse.mult(Matrices.fromRows(identified.A())).mult(scale).minus(A).normF()
            / Math.max(A.normF(), problem.scales().minDecayRate());
    requireCondition(
        !rejectsLargeChange || stateChange < MAX_MODEL_RATIO,
        LogValidationError.IMPLAUSIBLE_STATE_MATRIX,
        stateChange);
    double relativeChange = stateChange;
    for (int j = 0; j < nominal.B()[0].length; j++) {
      SimpleMatrix expected = inverse.mult(Matrices.fromRows(nominal.B()).getColumn(j));
      SimpleMatrix actual = inverse.mult(Matrices.fromRows(identified.B()).getColumn(j));
      if (expected.normF() > 0) {
        double ratio = actual.normF() / expected.normF();
        requireCondition(
            !rejectsLargeChange || (ratio < MAX_MODEL_RATIO && ratio > 1 / MAX_MODEL_RATIO),
            LogValidationError.IMPLAUSIBLE_INPUT_GAIN,
            problem.coordinates().inputNames().get(j),
            ratio);
        relativeChange =
            Math.max(relativeChange, actual.minus(expected).normF() / expected.normF());
      }
    }
    return relativeChange;
  }

  static void requireCondition(boolean condition, LogValidationError code, Object... values) {
    if (!condition) {
      throw new LearningFailure(Status.INSUFFICIENT_DATA, code, values);
    }
  }
}
