package org.ctrlbench.envs.budget;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.envs.NumberFormats;

/// Limits on the use of a plant. `Long.MAX_VALUE` and infinity mean no limit.
public record Budget(long maxEpisodeCount, double maxPlantSeconds, long maxMeasurementCount) {
  public static final String EPISODES = "episodes";
  public static final String SECONDS = "seconds";
  public static final String MEASUREMENTS = "measurements";
  public static final List<String> KEYS = List.of(EPISODES, SECONDS, MEASUREMENTS);

  public static final Budget UNLIMITED =
      new Budget(Long.MAX_VALUE, Double.POSITIVE_INFINITY, Long.MAX_VALUE);

  /// Every whole number up to this is exact as a `double`.
  private static final double MAX_COUNT = 0x1p53;

  /// Rejects a limit that is negative or NaN.
  public Budget {
    requireNonNegative(EPISODES, (double) maxEpisodeCount);
    requireNonNegative(SECONDS, maxPlantSeconds);
    requireNonNegative(MEASUREMENTS, (double) maxMeasurementCount);
  }

  /// Reads the result of [#toMap].
  public static Budget fromMap(Map<String, ? extends Number> limits) {
    Budget budget = UNLIMITED;
    for (var entry : limits.entrySet()) {
      budget = budget.with(entry.getKey(), entry.getValue().doubleValue());
    }
    return budget;
  }

  /// Returns a copy with the limit `key`, one of [#KEYS], set to `value`.
  ///
  /// @throws BadInputException if `key` is unknown, `value` is negative or not finite, or a count
  ///   is not a whole number
  public Budget with(String key, double value) {
    if (!KEYS.contains(key)) {
      throw NameSuggester.createUnknownNameError("budget", key, KEYS);
    }
    if (!(value >= 0 && value <= MAX_COUNT)) {
      throw new BadInputException(BudgetError.INVALID_BUDGET, key, value);
    }
    if (!key.equals(SECONDS) && value != Math.rint(value)) {
      throw new BadInputException(BudgetError.FRACTIONAL_BUDGET, key, value);
    }
    return new Budget(
        key.equals(EPISODES) ? (long) value : maxEpisodeCount,
        key.equals(SECONDS) ? value + 0.0 : maxPlantSeconds,
        key.equals(MEASUREMENTS) ? (long) value : maxMeasurementCount);
  }

  /// Returns the finite limits, in the order of [#KEYS].
  public Map<String, Number> toMap() {
    var limits = new LinkedHashMap<String, Number>();
    if (maxEpisodeCount != Long.MAX_VALUE) {
      limits.put(EPISODES, maxEpisodeCount);
    }
    if (Double.isFinite(maxPlantSeconds)) {
      limits.put(SECONDS, maxPlantSeconds);
    }
    if (maxMeasurementCount != Long.MAX_VALUE) {
      limits.put(MEASUREMENTS, maxMeasurementCount);
    }
    return Collections.unmodifiableMap(limits);
  }

  public boolean isUnlimited() {
    return equals(UNLIMITED);
  }

  /// Returns a description such as `episodes=10, seconds=60`, or `unlimited`.
  @Override
  public String toString() {
    return isUnlimited()
        ? "unlimited"
        : toMap().entrySet().stream()
            .map(entry -> entry.getKey() + "=" + formatLimit(entry.getValue()))
            .collect(Collectors.joining(", "));
  }

  private static String formatLimit(Number limit) {
    return limit instanceof Double seconds
        ? NumberFormats.formatNumber(seconds, 9)
        : limit.toString();
  }

  private static void requireNonNegative(String key, double value) {
    if (!(value >= 0)) {
      throw new BadInputException(BudgetError.INVALID_BUDGET, key, value);
    }
  }
}
