package org.ctrlbench.envs.log;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import java.util.regex.Pattern;
import org.ctrlbench.envs.BadInputException;

/// Parses the numbers of one file. The decimal mark must be a point or a comma throughout, so that
/// a thousands separator is never parsed as one.
final class DecimalParser {
  private static final Pattern GROUPED_DIGITS =
      Pattern.compile("[-+]?\\d{1,3}([.,' \u00a0\u202f]\\d{3})+[.,]?\\d*");

  /// Bounds the recursion of [#GROUPED_DIGITS].
  private static final int MAX_GROUPED_LENGTH = 40;

  private String firstCellWithPoint = "";
  private String firstCellWithComma = "";

  /// Returns the finite value of `cell`.
  ///
  /// @throws BadInputException if it has none, or its decimal mark differs from an earlier cell's
  double parseCell(String cell) {
    boolean hasComma = cell.indexOf(',') >= 0;
    double value = parseDoubleOrNaN(hasComma ? cell.replace(',', '.') : cell);
    if (!Double.isFinite(value)) {
      throw createError(cell);
    }
    if (hasComma && firstCellWithComma.isEmpty()) {
      firstCellWithComma = cell;
    } else if (!hasComma && firstCellWithPoint.isEmpty() && cell.indexOf('.') >= 0) {
      firstCellWithPoint = cell;
    }
    if (!firstCellWithComma.isEmpty() && !firstCellWithPoint.isEmpty()) {
      throw new BadInputException(
          LogError.MIXED_DECIMAL_MARKS, firstCellWithPoint, firstCellWithComma);
    }
    return value;
  }

  /// Returns whether `cell` is a finite number, with either decimal mark.
  static boolean isNumber(String cell) {
    return Double.isFinite(parseDoubleOrNaN(cell.replace(',', '.')));
  }

  private static BadInputException createError(String cell) {
    String text = cell.strip();
    if (text.isEmpty()) {
      return new BadInputException(LogError.EMPTY_CELL);
    }
    if (text.length() < MAX_GROUPED_LENGTH && GROUPED_DIGITS.matcher(text).matches()) {
      return new BadInputException(LogError.THOUSANDS_SEPARATOR, text);
    }
    return new BadInputException(LogError.NOT_FINITE_NUMBER, text);
  }

  private static double parseDoubleOrNaN(String cell) {
    String text = cell.replace('\u2212', '-').replace('\u00a0', ' ').strip();
    // Java's syntax would accept the suffixes of 5d and 5f.
    if (text.isEmpty() || Character.isLetter(text.charAt(text.length() - 1))) {
      return Double.NaN;
    }
    try {
      return JavaDoubleParser.parseDouble(text);
    } catch (NumberFormatException _) {
      return Double.NaN;
    }
  }
}
