package org.ctrlbench.experiments.study;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.sim.PlantUsage;
import org.ctrlbench.numerics.Internal;

/// Lists of budgets, and their text in tables.
@Internal
public final class Budgets {
  /// Ascending by episodes, then by seconds, then by measurements.
  public static final Comparator<Budget> ORDER =
      Comparator.comparingLong(Budget::maxEpisodeCount)
          .thenComparingDouble(Budget::maxPlantSeconds)
          .thenComparingLong(Budget::maxMeasurementCount);

  private static final int MAX_COUNT = 100;

  private Budgets() {}

  /// Returns one budget for each combination of the limits.
  ///
  /// @throws BadInputException if a key or a limit is invalid, or there are over 100 combinations
  public static List<Budget> combineLimits(Map<String, List<Double>> limitsByKey) {
    double count = CartesianProduct.countCombinations(limitsByKey);
    if (count < 1 || count > MAX_COUNT) {
      throw new BadInputException(StudyError.INVALID_BUDGET_COUNT, MAX_COUNT, count);
    }
    return CartesianProduct.expandValues(limitsByKey).stream()
        .map(Budget::fromMap)
        .distinct()
        .toList();
  }

  /// Returns whether `usage` is within `budget`.
  public static boolean isWithinBudget(PlantUsage usage, Budget budget) {
    return usage.episodes() <= budget.maxEpisodeCount()
        && usage.seconds() <= budget.maxPlantSeconds()
        && usage.measurements() <= budget.maxMeasurementCount();
  }

  /// Returns a text such as `10 episodes and 60 s`, or `none`.
  public static String formatBudget(Budget budget) {
    var limits = new ArrayList<String>();
    budget
        .toMap()
        .forEach((key, limit) ->
            limits.add(
                switch (key) {
                  case Budget.EPISODES -> MessageFormats.formatCount(limit.longValue(), "episode");
                  case Budget.SECONDS -> NumberFormats.formatNumber(limit.doubleValue(), 9) + " s";
                  default -> MessageFormats.formatCount(limit.longValue(), "measurement");
                }));
    return limits.isEmpty() ? "none" : String.join(" and ", limits);
  }
}
