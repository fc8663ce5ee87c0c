package org.ctrlbench.envs;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import org.ctrlbench.numerics.Internal;

/// Formats numbers for messages and tables, identically in every locale.
@Internal
public final class NumberFormats {
  private static final int DEFAULT_DIGIT_COUNT = 4;
  private static final int VECTOR_DIGIT_COUNT = 6;

  private NumberFormats() {}

  /// Formats `value` with at most four significant digits.
  public static String formatNumber(double value) {
    return formatNumber(value, DEFAULT_DIGIT_COUNT);
  }

  /// Formats `value` with at most `digitCount` significant digits. Magnitudes outside [1e-4, 1e7)
  /// use scientific notation.
  public static String formatNumber(double value, int digitCount) {
    if (!Double.isFinite(value)) {
      return Double.toString(value);
    }
    var rounded = new BigDecimal(value).round(new MathContext(digitCount)).stripTrailingZeros();
    double magnitude = Math.abs(value);
    if (magnitude == 0 || (magnitude >= 1e-4 && magnitude < 1e7)) {
      return rounded.toPlainString();
    }
    return String.format(Locale.ROOT, "%." + (rounded.precision() - 1) + "e", rounded);
  }

  /// Formats a vector as `(1, 0.5)`, with at most six significant digits.
  public static String formatVector(double[] values) {
    return Arrays.stream(values)
        .mapToObj(value -> formatNumber(value, VECTOR_DIGIT_COUNT))
        .collect(Collectors.joining(", ", "(", ")"));
  }

  /// Returns the number that [#formatNumber(double, int)] prints.
  public static double roundToDigits(double value, int digitCount) {
    return Double.isFinite(value)
        ? new BigDecimal(value).round(new MathContext(digitCount)).doubleValue()
        : value;
  }
}
