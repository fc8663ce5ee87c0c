package org.ctrlbench.models.score;

import java.util.List;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.function.DoubleUnaryOperator;
import org.hipparchus.optim.MaxEval;
import org.hipparchus.optim.nonlinear.scalar.GoalType;
import org.hipparchus.optim.univariate.BrentOptimizer;
import org.hipparchus.optim.univariate.SearchInterval;
import org.hipparchus.optim.univariate.UnivariateObjectiveFunction;
import org.hipparchus.optim.univariate.UnivariatePointValuePair;

/// Finds the largest violation of the task's constraints along one trajectory, including between
/// the solver's steps. Not thread-safe.
final class ConstraintMonitor {
  /// The sampled fractions of a step. The pairs at its ends reveal a maximum next to an end.
  private static final double[] SAMPLE_FRACTIONS = {0, 1e-4, 0.25, 0.5, 0.75, 1 - 1e-4, 1};

  /// Within a step, a constraint is assumed to exceed its largest sample by at most this multiple
  /// of the range of its samples.
  private static final double MAX_OVERSHOOT_RATIO = 4;

  /// A constraint is met up to this fraction of its value at the trim, which is the solver's error.
  private static final double RELATIVE_TOLERANCE = 1e-7;

  private static final double ABSOLUTE_TOLERANCE = 1e-12;
  private static final int MAX_EVALUATION_COUNT = 500;

  private final List<String> names;
  private final double[] trimValues;
  private Optional<ConstraintViolation> violation = Optional.empty();

  /// Creates a monitor of the constraints `names`, which have `trimValues` at the trim.
  ConstraintMonitor(List<String> names, double[] trimValues) {
    this.names = names;
    this.trimValues = trimValues;
  }

  Optional<ConstraintViolation> getViolation() {
    return violation;
  }

  /// Checks one step, given the constraints' values as a function of time. NaN is a violation.
  void observeStep(double startTime, double endTime, DoubleFunction<double[]> valuesByTime) {
    DoubleUnaryOperator toTime = fraction -> startTime + fraction * (endTime - startTime);
    double[][] samples = new double[SAMPLE_FRACTIONS.length][];
    for (int k = 0; k < samples.length; k++) {
      samples[k] = valuesByTime.apply(toTime.applyAsDouble(SAMPLE_FRACTIONS[k]));
    }
    for (int index = 0; index < names.size(); index++) {
      double minimum = Double.POSITIVE_INFINITY;
      for (int k = 0; k < samples.length; k++) {
        recordValue(index, samples[k][index], toTime.applyAsDouble(SAMPLE_FRACTIONS[k]));
        minimum = Math.min(minimum, samples[k][index]);
      }
      for (int k = 1; k < samples.length - 1; k++) {
        double value = samples[k][index];
        if (value > samples[k - 1][index]
            && value >= samples[k + 1][index]
            && value + MAX_OVERSHOOT_RATIO * (value - minimum) > getThreshold(index)) {
          int constraintIndex = index;
          UnivariatePointValuePair maximum =
              findMaximum(
                  fraction -> valuesByTime.apply(toTime.applyAsDouble(fraction))[constraintIndex],
                  k);
          recordValue(index, maximum.getValue(), toTime.applyAsDouble(maximum.getPoint()));
        }
      }
    }
  }

  /// Maximizes `function` of the step's fraction between the neighbors of `sampleIndex`.
  private static UnivariatePointValuePair findMaximum(
      DoubleUnaryOperator function, int sampleIndex) {
    return new BrentOptimizer(1e-9, 1e-9)
        .optimize(
            new MaxEval(MAX_EVALUATION_COUNT),
            new UnivariateObjectiveFunction(function::applyAsDouble),
            GoalType.MAXIMIZE,
            new SearchInterval(
                SAMPLE_FRACTIONS[sampleIndex - 1],
                SAMPLE_FRACTIONS[sampleIndex + 1],
                SAMPLE_FRACTIONS[sampleIndex]));
  }

  /// Returns the value that a constraint has to exceed to be the largest violation.
  private double getThreshold(int index) {
    return Math.max(
        RELATIVE_TOLERANCE * Math.abs(trimValues[index]) + ABSOLUTE_TOLERANCE,
        violation.isPresent() ? violation.get().value() : 0);
  }

  private void recordValue(int index, double value, double time) {
    double definedValue = Double.isNaN(value) ? Double.POSITIVE_INFINITY : value;
    if (definedValue > getThreshold(index)) {
      violation = Optional.of(new ConstraintViolation(names.get(index), definedValue, time));
    }
  }
}
