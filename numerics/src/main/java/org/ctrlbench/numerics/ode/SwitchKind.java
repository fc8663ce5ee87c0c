package org.ctrlbench.numerics.ode;

/// How a right-hand side depends on a switching function g. A branch is an interval of g on which
/// the right-hand side is smooth, and is identified by an integer that is stored as a double.
public enum SwitchKind {
  /// A jump at g = 0. The branch is sign g, so branch 0 is the surface itself.
  SIGN,
  /// A jump at each integer. The branch is ⌊g⌋.
  FLOOR,
  /// A jump of the slope at g = 0, as in `abs`, `min` and `max`. The branch is −1 or 1.
  KINK,
  /// A kink that the right-hand side evaluates from the state alone, ignoring the branch, as an
  /// input limit. Error control resolves a single crossing, so only a step that returns to its
  /// initial branch is cut.
  SATURATION;

  /// Returns whether the right-hand side is discontinuous, so that a solution may slide.
  public boolean isJump() {
    return this == SIGN || this == FLOOR;
  }

  /// Returns the branch that contains g = `value`.
  public double findBranch(double value) {
    return switch (this) {
      case SIGN -> Math.signum(value) + 0.0;
      case FLOOR -> Math.floor(value);
      case KINK, SATURATION -> value < 0 ? -1 : 1;
    };
  }

  double getLowerBound(double branch) {
    return this == FLOOR ? branch : branch < 0 ? Double.NEGATIVE_INFINITY : 0;
  }

  double getUpperBound(double branch) {
    return this == FLOOR ? branch + 1 : branch > 0 ? Double.POSITIVE_INFINITY : 0;
  }

  /// Returns the value of g on the surface that is nearest to `value`.
  double findNearestSurface(double value) {
    return this == FLOOR ? Math.rint(value) : 0;
  }

  double getBranchBelow(double surface) {
    return surface - 1;
  }

  double getBranchAbove(double surface) {
    return this == FLOOR ? surface : 1;
  }
}
