package org.ctrlbench.experiments.table;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import org.ctrlbench.envs.NumberFormats;
import org.jspecify.annotations.Nullable;

/// One entry of a table.
///
/// @param text the displayed text
/// @param exact the CSV value: a number at full precision, or the text
/// @param numeric whether the cell may be right-aligned and is exempt from CSV formula escaping
public record Cell(String text, String exact, boolean numeric) {
  /// A number that is undefined, such as the cost of a diverged run.
  public static final Cell NONE = new Cell("-", "", true);

  /// A number that was not measured, such as the sample count of an external controller.
  public static final Cell UNKNOWN = new Cell("unknown", "", true);

  public static Cell of(Object text) {
    return new Cell(text.toString(), text.toString(), false);
  }

  /// An integer with thousands separators.
  public static Cell ofCount(long count) {
    return new Cell(String.format(Locale.ROOT, "%,d", count), Long.toString(count), true);
  }

  /// A number with trailing zeros, in scientific notation unless 1e-3 ≤ |value| < 1e6.
  public static Cell ofNumber(@Nullable Double value, int significantDigits) {
    if (value == null || value.isNaN()) {
      return NONE;
    }
    double magnitude = Math.abs(value);
    String text;
    if (magnitude == 0 || value.isInfinite()) {
      text = NumberFormats.formatNumber(value);
    } else if (magnitude < 1e-3 || magnitude >= 1e6) {
      text = formatScientific(value, significantDigits);
    } else {
      BigDecimal rounded = new BigDecimal(value).round(new MathContext(significantDigits));
      int scale = Math.max(0, rounded.scale() + significantDigits - rounded.precision());
      text = rounded.setScale(scale).toPlainString();
    }
    return new Cell(text, value.toString(), true);
  }

  /// An amount of data: three significant digits below 100, and otherwise a whole number.
  public static Cell ofAmount(double value) {
    return value >= 100 && value < 1e15
        ? new Cell(ofCount(Math.round(value)).text(), Double.toString(value), true)
        : ofNumber(value, 3);
  }

  /// A number at full precision.
  public static Cell ofExact(@Nullable Double value) {
    return value == null || value.isNaN()
        ? NONE
        : new Cell(value.toString(), value.toString(), true);
  }

  public static Cell ofFixed(double value, int decimalCount) {
    String text = String.format(Locale.ROOT, "%." + decimalCount + "f", value);
    return new Cell(text, Double.toString(value), true);
  }

  /// Displays 100 × `fraction` in percent. The CSV value is the fraction.
  public static Cell ofPercent(double fraction) {
    return new Cell(ofFixed(100 * fraction, 1).text() + " %", Double.toString(fraction), true);
  }

  /// A fraction of episodes in percent. Only 0 and 1 are displayed as "0 %" and "100 %".
  public static Cell ofRate(double fraction) {
    if (Double.isNaN(fraction)) {
      return NONE;
    }
    String percent =
        fraction == 0 || fraction == 1
            ? ofFixed(100 * fraction, 0).text()
            : ofFixed(Math.clamp(100 * fraction, 0.1, 99.9), 1).text();
    return new Cell(percent + " %", Double.toString(fraction), true);
  }

  /// Displays "3 of 5", or "5" if `count` equals `totalCount`. The CSV value is `count`.
  public static Cell ofPart(long count, long totalCount) {
    return ofCount(count)
        .withSuffix(count == totalCount ? "" : " of " + ofCount(totalCount).text());
  }

  /// Three decimals, or three significant digits if |value| ≥ 100.
  public static Cell ofRatio(double value) {
    return Math.abs(value) < 100 ? ofFixed(value, 3) : ofNumber(value, 3);
  }

  /// Displays a duration below 1 s in milliseconds. The CSV value is always in seconds.
  public static Cell ofSeconds(double seconds) {
    String text =
        seconds < 0.9995
            ? ofNumber(seconds * 1e3, seconds < 1e-3 ? 2 : 3).text() + " ms"
            : ofNumber(seconds, 3).text() + " s";
    return new Cell(text, Double.toString(seconds), true);
  }

  /// Formats a number without trailing zeros, and without a plus sign or padding in the exponent.
  public static String formatCompact(double value, int significantDigits) {
    return shortenExponent(NumberFormats.formatNumber(value, significantDigits));
  }

  /// Appends to the displayed text only.
  public Cell withSuffix(String suffix) {
    return new Cell(text + suffix, exact, numeric);
  }

  private static String formatScientific(double value, int significantDigits) {
    return shortenExponent(String.format(Locale.ROOT, "%." + (significantDigits - 1) + "e", value));
  }

  private static String shortenExponent(String number) {
    return number.replaceFirst("e\\+?(-?)0?", "e$1");
  }
}
