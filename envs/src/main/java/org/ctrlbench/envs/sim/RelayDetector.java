package org.ctrlbench.envs.sim;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// Finds a plane near one state across which a controller's input jumps, from its values alone.
///
/// Over a doubled distance a smooth input changes twice as much, and a jump does not. Bisection
/// then locates the jump on n parallel lines, which determine the plane. Distances are in units of
/// the states' scales.
final class RelayDetector {
  /// The search radius, which exceeds the amplitude of a solver's chatter.
  private static final double SEARCH_RADIUS = 1e-3;

  /// A jump is at least this fraction of the input's change over the doubled distance.
  private static final double MIN_JUMP_FRACTION = 0.75;

  /// A smaller displacement of the jump is rounding error.
  private static final double MIN_SHIFT = 1e-14;

  private static final int BISECTION_COUNT = 50;

  private final UnaryOperator<double[]> controller;
  private final double[] scales;
  private final int inputIndex;

  private RelayDetector(UnaryOperator<double[]> controller, double[] scales, int inputIndex) {
    this.controller = controller;
    this.scales = scales;
    this.inputIndex = inputIndex;
  }

  /// Returns the plane; null if the input is continuous near `state` or jumps on a curved surface.
  ///
  /// @param controller returns a new array with the applied input at a loop state
  static @Nullable RelaySurface findSurface(
      UnaryOperator<double[]> controller, double[] state, double[] scales) {
    for (int axis = 0; axis < state.length; axis++) {
      double[] near = computeChange(controller, state, axis, SEARCH_RADIUS * scales[axis]);
      double[] far = computeChange(controller, state, axis, 2 * SEARCH_RADIUS * scales[axis]);
      for (int j = 0; j < near.length; j++) {
        if (near[j] > MIN_JUMP_FRACTION * far[j]) {
          RelaySurface surface =
              new RelayDetector(controller, scales, j).fitPlane(state, axis, near[j]);
          if (surface != null) {
            return surface;
          }
        }
      }
    }
    return null;
  }

  /// Returns |u(y + h eₖ) − u(y − h eₖ)| for k = `axis`.
  private static double[] computeChange(
      UnaryOperator<double[]> controller, double[] state, int axis, double h) {
    double[] above = controller.apply(shiftState(state, axis, h));
    double[] below = controller.apply(shiftState(state, axis, -h));
    Arrays.setAll(above, j -> Math.abs(above[j] - below[j]));
    return above;
  }

  /// Returns the plane through the jump on `axis`, if a further point confirms it. The parallel
  /// lines find it only if no other axis is much closer to its normal.
  private @Nullable RelaySurface fitPlane(double[] state, int axis, double jump) {
    int n = state.length;
    double[] point = shiftState(state, axis, locateJump(state, axis, SEARCH_RADIUS));
    double[] normal = new double[n];
    double squaredNorm = 0;
    for (int k = 0; k < n; k++) {
      double h = SEARCH_RADIUS * scales[k];
      double shift = k == axis ? h : -locateJump(shiftState(point, k, h), axis, 2 * SEARCH_RADIUS);
      // A state on which the jump does not depend gets exactly 0, because it may grow without
      // bound.
      normal[k] = Math.abs(shift) < MIN_SHIFT * scales[axis] ? 0 : shift / (h * scales[axis]);
      squaredNorm += normal[k] * scales[k] * normal[k] * scales[k];
    }
    double[] direction = new double[n];
    double[] testPoint = new double[n];
    double offset = 0;
    for (int k = 0; k < n; k++) {
      direction[k] = normal[k] * scales[k] * scales[k] / squaredNorm;
      offset += normal[k] * point[k];
      // The weights are irrational, so that the displacement is along no special direction.
      testPoint[k] = point[k] + 3 * SEARCH_RADIUS * scales[k] * Math.cos(1 + 2 * k);
    }
    var surface = new RelaySurface(normal, offset, direction);
    double[] below = surface.clampToBranch(surface.clampToBranch(testPoint, 1), -1);
    double[] above = surface.clampToBranch(below, 1);
    return Math.abs(computeInput(above) - computeInput(below)) > jump / 2 ? surface : null;
  }

  /// Returns the displacement along `axis`, within `radius`, at which the input changes most.
  private double locateJump(double[] state, int axis, double radius) {
    double low = -radius * scales[axis];
    double high = -low;
    double lowInput = computeInput(shiftState(state, axis, low));
    double highInput = computeInput(shiftState(state, axis, high));
    for (int k = 0; k < BISECTION_COUNT; k++) {
      double middle = (low + high) / 2;
      double middleInput = computeInput(shiftState(state, axis, middle));
      if (Math.abs(middleInput - lowInput) > Math.abs(highInput - middleInput)) {
        high = middle;
        highInput = middleInput;
      } else {
        low = middle;
        lowInput = middleInput;
      }
    }
    return (low + high) / 2;
  }

  private double computeInput(double[] state) {
    return controller.apply(state)[inputIndex];
  }

  private static double[] shiftState(double[] state, int axis, double distance) {
    double[] shifted = state.clone();
    shifted[axis] += distance;
    return shifted;
  }
}
