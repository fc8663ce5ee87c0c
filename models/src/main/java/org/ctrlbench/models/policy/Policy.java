package org.ctrlbench.models.policy;

import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.IntegralState;

/// A controller: a law about an assumed trim, with the task's angle wrapping and input limits.
///
/// @param frame the design coordinates about that trim
public record Policy(Frame frame, Law law) {
  /// The central-difference step of [#computeGain], as a fraction of each half-range.
  public static final double DIFFERENCE_STEP = 1e-5;

  /// Writes the saturated design input `v` at the design state `y`.
  public void act(double[] y, double[] v) {
    law.act(frame.getCoordinates().wrapAngles(y), y, v);
    frame.saturateInput(v);
  }

  /// Writes `v` for each of the first `count` rows, given errors `e` whose angles are wrapped.
  public void act(double[][] e, double[][] y, double[][] v, int count) {
    law.act(e, y, v, count);
    for (int k = 0; k < count; k++) {
      frame.saturateInput(v[k]);
    }
  }

  /// Returns the physical input at the physical state `x`, given each integrator's value.
  public double[] control(double[] x, double... integrals) {
    List<IntegralState> integrators = frame.getCoordinates().integrators();
    int stateCount = frame.getTrim().getStateCount();
    if (x.length != stateCount || integrals.length != integrators.size()) {
      throw new BadInputException(
          PolicyError.WRONG_ARGUMENT_COUNT,
          stateCount,
          integrators.size(),
          x.length,
          integrals.length);
    }
    double[] y = frame.toDesignState(x);
    for (int k = 0; k < integrals.length; k++) {
      y[integrators.get(k).index()] = integrals[k];
    }
    double[] v = new double[frame.getCoordinates().getInputCount()];
    act(y, v);
    return frame.toPhysicalInput(v);
  }

  /// Returns the law without its state estimator, if it has one.
  public Law getStateFeedback() {
    return law instanceof EstimatorBasedLaw estimatorBased
        ? estimatorBased.getStateFeedback()
        : law;
  }

  /// Returns the critic's cost-to-go from the physical state `x`, if the law has a critic.
  public OptionalDouble estimateValue(double[] x) {
    double[] y = frame.getCoordinates().wrapAngles(frame.toDesignState(x));
    return switch (getStateFeedback()) {
      case ActorLaw actor -> OptionalDouble.of(actor.critic().value(y));
      case GreedyLaw greedy -> OptionalDouble.of(greedy.critic().value(y));
      default -> OptionalDouble.empty();
    };
  }

  /// Returns a new array with the gain K = −∂v/∂ξ at the design state `y`, before saturation.
  ///
  /// @param halfRanges the scale of each design state, for the central differences
  public double[][] computeGain(double[] y, double[] halfRanges) {
    if (getStateFeedback() instanceof LinearLaw linear) {
      return linear.K();
    }
    double[] steps = new double[frame.getCoordinates().feedbackStateCount()];
    Arrays.setAll(steps, i -> DIFFERENCE_STEP * halfRanges[i]);
    return computeSecantGain(y, steps);
  }

  /// Returns −Δv/Δy before saturation, by central differences of ±`steps` about `y`. It has one
  /// column for each of the first `steps.length` design states, which may include hidden states.
  public double[][] computeSecantGain(double[] y, double[] steps) {
    Coordinates coordinates = frame.getCoordinates();
    int n = steps.length;
    int m = coordinates.getInputCount();
    // Rows 2i and 2i + 1 perturb state i upwards and downwards.
    double[][] points = new double[2 * n][];
    for (int k = 0; k < 2 * n; k++) {
      points[k] = coordinates.wrapAngles(y).clone();
      points[k][k / 2] += k % 2 == 0 ? steps[k / 2] : -steps[k / 2];
    }
    double[][] v = new double[2 * n][m];
    getStateFeedback().act(points, points, v, 2 * n);
    double[][] K = new double[m][n];
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < m; j++) {
        K[j][i] = (v[2 * i + 1][j] - v[2 * i][j]) / (points[2 * i][i] - points[2 * i + 1][i]);
      }
    }
    return K;
  }
}
