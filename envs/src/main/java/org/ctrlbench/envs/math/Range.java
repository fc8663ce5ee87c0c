package org.ctrlbench.envs.math;

/// The closed interval from `low` to `high`. Either bound may be infinite.
public record Range(double low, double high) {
  /// The whole real line.
  public static final Range UNLIMITED =
      new Range(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);

  /// Returns the interval `center` ± `halfWidth`.
  public static Range fromCenter(double center, double halfWidth) {
    return new Range(center - halfWidth, center + halfWidth);
  }

  /// Returns (high − low) / 2.
  public double getHalfWidth() {
    return (high - low) / 2;
  }

  /// Maps `unitValue` linearly, so that −1 gives `low` and 1 gives `high`.
  public double mapUnitPoint(double unitValue) {
    return (low + high) / 2 + unitValue * getHalfWidth();
  }

  /// Returns whether low ≤ `value` ≤ high.
  public boolean contains(double value) {
    return low <= value && value <= high;
  }

  /// Returns whether at least one bound is finite.
  public boolean hasFiniteBound() {
    return Double.isFinite(low) || Double.isFinite(high);
  }

  /// Returns the point of the interval nearest to `value`, or NaN if `value` is NaN.
  ///
  /// @throws IllegalArgumentException if low > high, or if a bound is NaN
  public double clamp(double value) {
    return Math.clamp(value, low, high);
  }
}
