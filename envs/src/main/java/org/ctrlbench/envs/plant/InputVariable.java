package org.ctrlbench.envs.plant;

import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.math.Range;

/// A physical input.
///
/// @param limit the saturation limits
/// @param range the advisory range: reports list excursions beyond it, but it is not enforced
public record InputVariable(String name, String unit, Range limit, Range range) {
  /// Returns whether this input can move in both directions from `value`.
  boolean isInsideLimit(double value) {
    return limit.low() < value && value < limit.high();
  }

  /// Rejects a `trimValue` from which this input could not move in both directions.
  public void requireTrimInsideLimit(double trimValue) {
    if (!isInsideLimit(trimValue)) {
      throw new BadInputException(
          PlantError.TRIM_OUTSIDE_LIMIT, name, trimValue, limit.low(), limit.high());
    }
  }
}
