package org.ctrlbench.experiments.study;

import java.util.Map;
import java.util.stream.Collectors;
import org.ctrlbench.numerics.Internal;
import tools.jackson.databind.JsonNode;

/// Formats resolved settings as TOML that a task file parses to the same values.
@Internal
public final class SettingsTomlWriter {
  private static final int MAX_LINE_LENGTH = 88;

  private SettingsTomlWriter() {}

  /// Formats `settings` as the table `sectionName`. TOML has no null, so a null is a comment.
  public static String formatTable(String sectionName, JsonNode settings) {
    var text = new StringBuilder("[" + sectionName + "]\n");
    for (Map.Entry<String, JsonNode> setting : settings.properties()) {
      JsonNode value = setting.getValue();
      String line =
          value.isNull() ? "# " + setting.getKey() + " is not set" : formatAssignment(setting);
      if (line.length() > MAX_LINE_LENGTH && value.isArray()) {
        line =
            value
                .valueStream()
                .map(element -> "  " + formatValue(element) + ",\n")
                .collect(Collectors.joining("", setting.getKey() + " = [\n", "]"));
      }
      text.append(line).append('\n');
    }
    return text.toString();
  }

  /// Formats one value. Finite numbers, booleans and strings have the same syntax as in JSON.
  public static String formatValue(JsonNode value) {
    if (value.isArray()) {
      return value
          .valueStream()
          .map(SettingsTomlWriter::formatValue)
          .collect(Collectors.joining(", ", "[", "]"));
    }
    if (value.isObject()) {
      return value
          .propertyStream()
          .filter(entry -> !entry.getValue().isNull())
          .map(SettingsTomlWriter::formatAssignment)
          .collect(Collectors.joining(", ", "{ ", " }"));
    }
    if (value.isFloatingPointNumber() && Double.isInfinite(value.doubleValue())) {
      return value.doubleValue() > 0 ? "inf" : "-inf";
    }
    return value.toString();
  }

  private static String formatAssignment(Map.Entry<String, JsonNode> entry) {
    return entry.getKey() + " = " + formatValue(entry.getValue());
  }
}
