package org.ctrlbench.envs.log;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import org.ctrlbench.envs.BadInputException;

/// The properties of a log file that its content does not determine. A column is selected by its
/// heading, or by its number from 1. A unit in brackets may follow either.
///
/// @param columns the column of a state or input, by its name in the task. Any other is found by
///   that name
/// @param timeColumn empty to find it by its usual names
/// @param sampleTimeSeconds the spacing of the rows, which replaces a time column
/// @param charset applies unless the file starts with a byte-order mark
public record LogFormat(
    Map<String, String> columns,
    Optional<String> timeColumn,
    OptionalDouble sampleTimeSeconds,
    Charset charset) {
  public static final LogFormat DEFAULT =
      new LogFormat(Map.of(), Optional.empty(), OptionalDouble.empty(), StandardCharsets.UTF_8);

  private static final double MIN_SAMPLE_SECONDS = 1e-12;
  private static final double MAX_SAMPLE_SECONDS = 1e12;

  /// Copies `columns`.
  ///
  /// @throws BadInputException if a heading is blank, or the time is given in both ways
  public LogFormat {
    columns = Collections.unmodifiableMap(new TreeMap<>(columns));
    columns.forEach((name, heading) -> requireHeading("log.columns." + name, heading));
    timeColumn.ifPresent(heading -> requireHeading("log.time", heading));
    if (sampleTimeSeconds.isPresent()) {
      double seconds = sampleTimeSeconds.getAsDouble();
      if (!(seconds >= MIN_SAMPLE_SECONDS && seconds <= MAX_SAMPLE_SECONDS)) {
        throw new BadInputException(
            LogError.INVALID_SAMPLE_TIME, MIN_SAMPLE_SECONDS, MAX_SAMPLE_SECONDS, seconds);
      }
      if (timeColumn.isPresent()) {
        throw new BadInputException(LogError.CONFLICTING_TIME_SETTINGS);
      }
    }
  }

  /// Returns the character set of the setting `log.encoding`.
  ///
  /// @throws BadInputException if Java has none of that name
  public static Charset findCharset(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw new BadInputException(LogError.UNKNOWN_ENCODING, name).withCause(e);
    }
  }

  private static void requireHeading(String key, String heading) {
    if (heading.isBlank()) {
      throw new BadInputException(LogError.BLANK_HEADING, key);
    }
  }
}
