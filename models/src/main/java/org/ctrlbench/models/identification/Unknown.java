package org.ctrlbench.models.identification;

import org.ctrlbench.envs.math.Range;

/// One quantity that is fitted, with its Gaussian prior. The prior is weak: it decides only what
/// the data leave undetermined.
///
/// @param bounds the admissible values
/// @param penalty the increase of twice the log-likelihood that is required to include it; 0 for a
///   parameter, which is always included
/// @param stepPenalty what each step of the data adds to `penalty`. It keeps long data from
///   justifying an unknown that explains a negligible fraction of the prediction error
record Unknown(
    Role role,
    double priorMean,
    double priorDeviation,
    Range bounds,
    double penalty,
    double stepPenalty) {
  private static final double DEFAULT_STEP_PENALTY = 0.002;

  Unknown(Role role, double priorMean, double priorDeviation, Range bounds, double penalty) {
    this(role, priorMean, priorDeviation, bounds, penalty, penalty > 0 ? DEFAULT_STEP_PENALTY : 0);
  }

  /// The meaning of an unknown.
  sealed interface Role {}

  /// The task's parameter at `parameterIndex`.
  record Parameter(int parameterIndex) implements Role {}

  /// The coefficient of a feature of the [TermLibrary].
  ///
  /// @param targetIndex the state to whose derivative the term is added, or the state count plus
  ///   the index of the input to which it is added
  record Term(int targetIndex, int featureIndex) implements Role {}

  /// The amount by which the sensor at `sensorIndex` reads high.
  record Offset(int sensorIndex) implements Role {}

  /// The dead time of the loop.
  record Delay() implements Role {}

  Unknown withStepPenalty(double newStepPenalty) {
    return new Unknown(role, priorMean, priorDeviation, bounds, penalty, newStepPenalty);
  }

  double computePenalty(FitData data) {
    return penalty + stepPenalty * data.stepCount;
  }

  boolean isOptional() {
    return !(role instanceof Parameter);
  }

  /// Returns whether this unknown is a variable of the equations.
  boolean isInEquations() {
    return role instanceof Parameter || role instanceof Term;
  }

  /// Returns whether `value` is at a bound, to within a millionth of the prior deviation.
  boolean isAtBound(double value) {
    return Math.min(value - bounds.low(), bounds.high() - value) < 1e-6 * priorDeviation;
  }

  /// Returns the prior's contribution to −2 log-likelihood.
  double computePriorCost(double value) {
    return Math.pow((value - priorMean) / priorDeviation, 2);
  }
}
