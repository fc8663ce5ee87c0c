package org.ctrlbench.experiments.study;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;

/// The values from which a random search draws one setting: an interval, or a list of choices.
///
/// @param key the setting's dotted key
/// @param logarithmic whether the logarithm of the value is uniform, instead of the value
/// @param integral whether only whole numbers are drawn
/// @param choices each as TOML text; if there are any, the interval is unused
public record SettingRange(
    String key,
    double low,
    double high,
    boolean logarithmic,
    boolean integral,
    List<String> choices) {
  private static final MathContext ROUNDING = new MathContext(4);

  public SettingRange {
    choices = List.copyOf(choices);
  }

  /// Returns `key=value` for the value at the quantile `fraction`, from 0 to 1. A real value has
  /// four significant digits, unless rounding would move it out of the interval.
  public String formatAssignment(double fraction) {
    if (!choices.isEmpty()) {
      return key
          + "="
          + choices.get(Math.min(choices.size() - 1, (int) (fraction * choices.size())));
    }
    if (integral) {
      // The integer k stands for [k, k + 1), so the bounds are as likely as their neighbors.
      return key + "=" + (long) Math.clamp(Math.floor(interpolate(high + 1, fraction)), low, high);
    }
    double value = Math.clamp(interpolate(high, fraction), low, high);
    double rounded = new BigDecimal(value).round(ROUNDING).doubleValue();
    return key + "=" + (low <= rounded && rounded <= high ? rounded : value);
  }

  /// Returns the assignments of both bounds, or of every choice.
  List<String> listBoundaryAssignments() {
    return choices.isEmpty()
        ? List.of(formatAssignment(0), formatAssignment(1))
        : choices.stream().map(choice -> key + "=" + choice).toList();
  }

  private double interpolate(double end, double fraction) {
    return logarithmic
        ? Math.exp((1 - fraction) * Math.log(low) + fraction * Math.log(end))
        : (1 - fraction) * low + fraction * end;
  }
}
