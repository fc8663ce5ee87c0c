package org.ctrlbench.envs.log;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ctrlbench.envs.BadInputException;

/// Parses the times of one file that are not plain numbers: a duration with a unit, such as `0.02
/// sec`, or a clock time with an optional date and offset. Only their differences are meaningful.
final class TimeParser {
  private static final int MAX_CELL_LENGTH = 64;
  private static final double SECONDS_PER_DAY = 86_400;

  private static final Pattern DURATION = Pattern.compile("(.*[\\d.])\\s*(\\p{L}+)");
  private static final Pattern CLOCK_TIME =
      Pattern.compile(
          "(?:(?<date>.*?),?[T\\s_]+)?(?<hours>\\d{1,6}):(?<minutes>[0-5]\\d):"
              + "(?<seconds>[0-6]\\d(?:[.,]\\d+)?)\\s*(?<half>[AaPp][Mm])?\\s*"
              + "(?:UTC|GMT)?(?<offset>Z|[-+]\\d\\d(?::?\\d\\d)?)?");

  /// The date of a pandas `Timedelta`.
  private static final Pattern DAY_COUNT = Pattern.compile("(\\d{1,6}) days?");

  /// A date that may have the day or the month first.
  private static final Pattern AMBIGUOUS_DATE = Pattern.compile("\\d\\d?([-/.])\\d\\d?\\1\\d{2,4}");

  private static final DateTimeFormatter DATE =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern("[uuuu-M-d][uuuu/M/d][uuuu.M.d][d-MMM-uuuu][d MMM uuuu][MMM d, uuuu]")
          .toFormatter(Locale.ENGLISH)
          .withResolverStyle(ResolverStyle.STRICT);

  private final DecimalParser decimalParser;

  // The unit of the previous duration, since looking one up is slow.
  private String unit = "s";
  private double unitSeconds = 1;

  // The previous clock time. Days count from the first row's, which keeps the fractions exact.
  private boolean hasClockTime;
  private String date = "";
  private long firstEpochDay;
  private long dayIndex;
  private double clockSeconds;

  TimeParser(DecimalParser decimalParser) {
    this.decimalParser = decimalParser;
  }

  /// Returns whether `cell` must be parsed by this class, rather than as a number.
  static boolean isFormattedTime(String cell) {
    String text = cell.strip();
    return text.indexOf(':') > 0
        || (!text.isEmpty()
            && Character.isLetter(text.charAt(text.length() - 1))
            && text.length() <= MAX_CELL_LENGTH
            && DURATION.matcher(text).matches());
  }

  /// Returns the time of the next row, in seconds.
  ///
  /// @throws BadInputException if `cell` has none of the forms
  double parseSeconds(String cell) {
    String text = cell.replace('\u00a0', ' ').replace('\u202f', ' ').strip();
    if (text.length() <= MAX_CELL_LENGTH) {
      boolean isClockTime = text.indexOf(':') >= 0;
      Matcher matcher = (isClockTime ? CLOCK_TIME : DURATION).matcher(text);
      try {
        if (matcher.matches()) {
          return isClockTime ? parseClockTime(matcher) : parseDuration(matcher);
        }
      } catch (DateTimeException e) {
        throw createError(text).withCause(e);
      }
    }
    throw createError(text);
  }

  private double parseDuration(Matcher matcher) {
    if (!matcher.group(2).equals(unit)) {
      unitSeconds =
          MeasurementUnit.findConversionFactor(matcher.group(2), "s")
              .orElseThrow(() -> createError(matcher.group()));
      unit = matcher.group(2);
    }
    return decimalParser.parseCell(matcher.group(1)) * unitSeconds;
  }

  private double parseClockTime(Matcher matcher) {
    long hours = Long.parseLong(matcher.group("hours"));
    String half = matcher.group("half");
    if (half != null) {
      hours = hours % 12 + (half.equalsIgnoreCase("PM") ? 12 : 0);
    }
    double seconds =
        3600.0 * hours
            + 60.0 * Integer.parseInt(matcher.group("minutes"))
            + Double.parseDouble(matcher.group("seconds").replace(',', '.'));
    String offset = matcher.group("offset");
    int offsetSeconds = offset == null ? 0 : ZoneOffset.of(offset).getTotalSeconds();
    String newDate = matcher.group("date") == null ? "" : matcher.group("date");
    updateDayIndex(newDate, hasClockTime && seconds < clockSeconds - SECONDS_PER_DAY / 2, matcher);
    hasClockTime = true;
    date = newDate;
    clockSeconds = seconds;
    return dayIndex * SECONDS_PER_DAY + seconds - offsetSeconds;
  }

  /// A date whose order of day and month is unknown serves only to confirm that midnight passed.
  private void updateDayIndex(String newDate, boolean hasClockWrapped, Matcher matcher) {
    if (hasClockTime && newDate.equals(date)) {
      dayIndex += date.isEmpty() && hasClockWrapped ? 1 : 0;
    } else if (newDate.isEmpty() || AMBIGUOUS_DATE.matcher(newDate).matches()) {
      if (hasClockTime && !hasClockWrapped) {
        throw new BadInputException(LogError.AMBIGUOUS_DATE, matcher.group());
      }
      dayIndex += hasClockTime ? 1 : 0;
    } else {
      Matcher dayCount = DAY_COUNT.matcher(newDate);
      long epochDay =
          dayCount.matches()
              ? Long.parseLong(dayCount.group(1))
              : LocalDate.parse(newDate, DATE).toEpochDay();
      firstEpochDay = hasClockTime ? firstEpochDay : epochDay;
      dayIndex = epochDay - firstEpochDay;
    }
  }

  private static BadInputException createError(String text) {
    return new BadInputException(LogError.INVALID_TIME, text);
  }
}
