package org.ctrlbench.models.method;

import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.numerics.linalg.Matrices;

/// Precondition checks for settings. Each throws [BadInputException] with a [SettingError] code,
/// and names the setting `key`, the allowed values and, for a scalar, the actual value.

public final class Require {
  private Require() {}

  /// Requires `min` ≤ `value` ≤ `max`.
  public static void between(String key, double value, double min, double max) {
    if (!(value >= min && value <= max)) {
      throw new BadInputException(SettingError.OUT_OF_RANGE, key, min, max, value);
    }
  }

  /// Requires `value` to be finite and above 0.
  public static void positive(String key, double value) {
    if (!(value > 0 && Double.isFinite(value))) {
      throw new BadInputException(SettingError.NOT_POSITIVE, key, value);
    }
  }

  /// Requires a list to have one entry for each `elementName`, such as "input".
  public static void length(String key, int length, int expectedLength, String elementName) {
    if (length != expectedLength) {
      throw new BadInputException(
          SettingError.WRONG_LENGTH, key, expectedLength, elementName, length);
    }
  }

  /// Requires `vector` to hold `length` finite numbers.
  public static void vector(String key, double[] vector, int length) {
    if (vector.length != length || !Matrices.isFinite(vector)) {
      throw new BadInputException(SettingError.INVALID_VECTOR, key, length);
    }
  }

  /// Requires `matrix` to have `rowCount` rows of `columnCount` finite numbers.
  public static void shape(String key, double[][] matrix, int rowCount, int columnCount) {
    boolean isValid = matrix.length == rowCount;
    for (double[] row : matrix) {
      isValid &= row.length == columnCount && Matrices.isFinite(row);
    }
    if (!isValid) {
      throw new BadInputException(SettingError.INVALID_MATRIX, key, rowCount, columnCount);
    }
  }
}
