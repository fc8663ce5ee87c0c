package org.ctrlbench.envs.scenario;

import java.nio.file.Path;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.Nullable;

/// Writes Java values as inline TOML, so that they pass through the same reader as a file.
@Internal
public final class TomlValueWriter {
  private TomlValueWriter() {}

  /// Formats a number, Boolean, string, path, enum constant, collection or map on one line.
  public static String formatValue(@Nullable Object value) {
    return switch (value) {
      case Number number -> formatNumber(number.doubleValue());
      case Boolean flag -> flag.toString();
      case String text -> quoteString(text);
      case Path path -> quoteString(path.toString());
      case Enum<?> constant -> quoteString(constant.name().toLowerCase(Locale.ROOT));
      case Collection<?> items ->
          items.stream()
              .map(TomlValueWriter::formatValue)
              .collect(Collectors.joining(", ", "[", "]"));
      case Map<?, ?> table ->
          table.entrySet().stream()
              .map(entry -> formatEntry(String.valueOf(entry.getKey()), entry.getValue()))
              .collect(Collectors.joining(", ", "{ ", " }"));
      case null, default ->
          throw new BadInputException(
              ScenarioError.UNSUPPORTED_SCENARIO_VALUE, String.valueOf(value));
    };
  }

  /// Formats `key = value`.
  public static String formatEntry(String key, @Nullable Object value) {
    return (key.matches("[\\w-]+") ? key : quoteString(key)) + " = " + formatValue(value);
  }

  private static String formatNumber(double value) {
    if (Double.isNaN(value)) {
      return "nan";
    }
    return Double.toString(value).replace("Infinity", "inf");
  }

  private static String quoteString(String text) {
    var quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '"', '\\' -> quoted.append('\\').append(c);
        case '\n' -> quoted.append("\\n");
        default -> quoted.append(c < ' ' || c == 0x7f ? "\\u%04x".formatted((int) c) : c);
      }
    }
    return quoted.append('"').toString();
  }
}
