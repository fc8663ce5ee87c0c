package org.ctrlbench.models.excitation;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.envs.plant.StateVariable;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.task.Constraints;
import org.ctrlbench.models.problem.Problem;
import org.hipparchus.util.MathUtils;

/// The ranges and the constraints within which an experiment must stay.
///
/// The *utilization* of a bound is 0 at the trim and 1 on the bound. Instances are immutable.
public final class OperatingEnvelope {
  /// A trim on the edge of a range has no room on that side. It gets this fraction of a half-range.
  private static final double MIN_MARGIN_FRACTION = 0.1;

  private final List<StateVariable> states;
  private final List<InputVariable> inputs;
  private final Constraints constraints;
  private final Trim trim;

  /// The states that are fed back and can leave their ranges.
  private final int[] boundedStateIndices;

  /// −c at the trim, for each constraint c ≤ 0.
  private final double[] constraintMargins;

  /// Creates the envelope about the trim of `problem`.
  public OperatingEnvelope(Problem problem) {
    this.states = problem.model().getEquations().getStates();
    this.inputs = problem.model().getEquations().getInputs();
    this.constraints = problem.constraints();
    this.trim = problem.frame().getTrim();
    this.boundedStateIndices =
        IntStream.range(0, states.size())
            .filter(i -> isFedBack(problem.coordinates(), i) && !coversCircle(states.get(i)))
            .toArray();
    this.constraintMargins = new double[constraints.size()];
    constraints.evaluate(trim.x(), trim.u(), constraintMargins);
    Arrays.setAll(constraintMargins, k -> -constraintMargins[k]);
  }

  /// Returns the highest utilization of a state's range at the physical state `x`.
  public double computeStateUtilization(double[] x) {
    double utilization = 0;
    for (int i : boundedStateIndices) {
      StateVariable state = states.get(i);
      double center = trim.getState(i);
      double value = state.angle() ? MathUtils.normalizeAngle(x[i], center) : x[i];
      utilization = Math.max(utilization, computeRangeUtilization(value, center, state.range()));
    }
    return utilization;
  }

  /// Returns the highest utilization of an input's range at the physical input `u`. Input limits
  /// are not part of the envelope, because saturation enforces them.
  public double computeInputUtilization(double[] u) {
    double utilization = 0;
    for (int j = 0; j < u.length; j++) {
      InputVariable input = inputs.get(j);
      if (!input.range().contains(input.limit().low())
          || !input.range().contains(input.limit().high())) {
        utilization =
            Math.max(utilization, computeRangeUtilization(u[j], trim.getInput(j), input.range()));
      }
    }
    return utilization;
  }

  /// Returns the highest 1 − c(`x`, `u`) / c(trim) over the constraints, and at least 0. A
  /// constraint that the trim itself does not satisfy strictly is ignored.
  public double computeConstraintUtilization(double[] x, double[] u) {
    if (constraints.isEmpty()) {
      return 0;
    }
    double[] values = new double[constraintMargins.length];
    constraints.evaluate(x, u, values);
    double utilization = 0;
    for (int k = 0; k < values.length; k++) {
      if (constraintMargins[k] > 0) {
        utilization = Math.max(utilization, 1 + values[k] / constraintMargins[k]);
      }
    }
    return Double.isNaN(utilization) ? Double.POSITIVE_INFINITY : utilization;
  }

  /// Returns the highest utilization of any range or constraint.
  public double computeUtilization(double[] x, double[] u) {
    return Math.max(
        computeStateUtilization(x),
        Math.max(computeInputUtilization(u), computeConstraintUtilization(x, u)));
  }

  private static double computeRangeUtilization(double value, double center, Range range) {
    if (Double.isNaN(value)) {
      return Double.POSITIVE_INFINITY;
    }
    double margin = value > center ? range.high() - center : center - range.low();
    double halfWidth = range.getHalfWidth();
    double minMargin =
        Double.isFinite(halfWidth) ? MIN_MARGIN_FRACTION * halfWidth : Double.MIN_NORMAL;
    return Math.abs(value - center) / Math.max(margin, minMargin);
  }

  private static boolean isFedBack(Coordinates coordinates, int stateIndex) {
    double[][] Sx = coordinates.Sx();
    return IntStream.range(0, coordinates.feedbackStateCount())
        .anyMatch(k -> Sx[k][stateIndex] != 0);
  }

  private static boolean coversCircle(StateVariable state) {
    return state.angle() && state.range().getHalfWidth() >= 0.99 * Math.PI;
  }
}
