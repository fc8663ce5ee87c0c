package org.ctrlbench.envs.sim;

import org.ctrlbench.numerics.Internal;

/// An angle that a controller sees wrapped: y[`stateIndex`] + `offset` − y[`referenceIndex`], for
/// the loop state y. Its switching function is angle / `period` + ½, whose floor counts the turns.
@Internal
public record AngleWrap(int stateIndex, double period, double offset, int referenceIndex) {
  /// The `referenceIndex` of an angle from which no state is subtracted.
  public static final int NO_REFERENCE = -1;

  /// A clamped angle stays this fraction of a turn inside, which exceeds its rounding error.
  private static final double CLAMP_MARGIN = 1e-13;

  double computeSwitchingValue(double[] loopState) {
    double reference = referenceIndex == NO_REFERENCE ? 0 : loopState[referenceIndex];
    return (loopState[stateIndex] + offset - reference) / period + 0.5;
  }

  /// Returns `loopState` if the angle is within the turn `branch`, and otherwise a copy in which it
  /// is clamped to that turn. This extends any controller continuously beyond the wrap.
  double[] clampToBranch(double[] loopState, double branch) {
    double value = computeSwitchingValue(loopState);
    double margin = CLAMP_MARGIN * (1 + Math.abs(branch));
    if (value >= branch + margin && value <= branch + 1 - margin) {
      return loopState;
    }
    double[] clamped = loopState.clone();
    double bound = value < branch + margin ? branch + margin : branch + 1 - margin;
    clamped[stateIndex] += (bound - value) * period;
    return clamped;
  }
}
