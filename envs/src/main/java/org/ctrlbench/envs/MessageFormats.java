package org.ctrlbench.envs;

import java.util.Map;
import java.util.stream.Collectors;
import org.ctrlbench.numerics.Internal;

/// Formats the phrases that recur in messages.
@Internal
public final class MessageFormats {
  private static final int MAX_QUOTE_LENGTH = 80;
  private static final int ASSIGNMENT_DIGIT_COUNT = 9;

  private MessageFormats() {}

  /// Formats `values` as `nu = 0.75, mass = 2`.
  public static String formatAssignments(Map<String, Double> values) {
    return values.entrySet().stream()
        .map(entry ->
            entry.getKey()
                + " = "
                + NumberFormats.formatNumber(entry.getValue(), ASSIGNMENT_DIGIT_COUNT))
        .collect(Collectors.joining(", "));
  }

  /// Formats a plant's name as `hsv`, or as `hsv with nu = 0.75` if parameters are overridden.
  public static String formatPlantName(String taskName, Map<String, Double> overrides) {
    return overrides.isEmpty() ? taskName : taskName + " with " + formatAssignments(overrides);
  }

  /// Truncates `text` to 80 characters and an ellipsis, for quoting user input.
  public static String truncateText(String text) {
    return text.length() <= MAX_QUOTE_LENGTH ? text : text.substring(0, MAX_QUOTE_LENGTH) + "...";
  }

  /// Formats a count with its noun: `1 state`, `2 states`.
  public static String formatCount(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
