package org.ctrlbench.envs.sim;

import org.ctrlbench.numerics.linalg.Matrices;

/// A plane in the loop state across which an opaque controller's input jumps. Its switching
/// function is g = `normal` · y − `offset`, in units of the states' scales.
///
/// @param direction the shortest scaled displacement that increases g by 1
record RelaySurface(double[] normal, double offset, double[] direction) {
  /// The controller is evaluated at least this far from the plane, which exceeds the plane's error.
  static final double MARGIN = 1e-9;

  double computeSwitchingValue(double[] loopState) {
    return Matrices.dot(normal, loopState) - offset;
  }

  /// Returns `loopState` if it is on the side `branch` of the plane, and otherwise its projection
  /// onto that side. This extends the controller continuously beyond the plane.
  double[] clampToBranch(double[] loopState, double branch) {
    double value = computeSwitchingValue(loopState);
    if (branch == 0 || branch * value >= MARGIN / 2) {
      return loopState;
    }
    double[] clamped = new double[loopState.length];
    for (int i = 0; i < clamped.length; i++) {
      clamped[i] = loopState[i] + (branch * MARGIN - value) * direction[i];
    }
    return clamped;
  }
}
