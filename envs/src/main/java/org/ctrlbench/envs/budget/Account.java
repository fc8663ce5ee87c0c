package org.ctrlbench.envs.budget;

/// The amounts that were charged against one [Budget]. Not thread-safe.
final class Account {
  /// Lets 600 intervals of 0.1 s fit into 60 s, although 0.1 is rounded up.
  private static final double SECONDS_TOLERANCE = 1e-12;

  private final Budget budget;
  private long episodeCount;
  private long measurementCount;

  // A compensated sum, whose value does not depend on the order of the terms.
  private double seconds;
  private double secondsError;

  Account(Budget budget) {
    this.budget = budget;
  }

  long getEpisodeCount() {
    return episodeCount;
  }

  long getMeasurementCount() {
    return measurementCount;
  }

  double getSeconds() {
    return Math.clamp(seconds + secondsError, 0, budget.maxPlantSeconds());
  }

  Budget getRemainingBudget() {
    return new Budget(
        subtractCount(budget.maxEpisodeCount(), episodeCount),
        budget.maxPlantSeconds() - getSeconds(),
        subtractCount(budget.maxMeasurementCount(), measurementCount));
  }

  /// Throws [BudgetExhaustedException] unless these amounts are left.
  void requireAvailable(long episodes, double plantSeconds, long measurements) {
    long episodesLeft = subtractCount(budget.maxEpisodeCount(), episodeCount);
    if (episodes > episodesLeft) {
      throw new BudgetExhaustedException(Budget.EPISODES, (double) episodes, (double) episodesLeft);
    }
    double limit = budget.maxPlantSeconds();
    if (seconds + secondsError + plantSeconds > limit * (1 + SECONDS_TOLERANCE)) {
      throw new BudgetExhaustedException(Budget.SECONDS, plantSeconds, limit - getSeconds());
    }
    long measurementsLeft = subtractCount(budget.maxMeasurementCount(), measurementCount);
    if (measurements > measurementsLeft) {
      throw new BudgetExhaustedException(
          Budget.MEASUREMENTS, (double) measurements, (double) measurementsLeft);
    }
  }

  /// Adds the amounts. A negative one returns the unused part of an advance charge.
  void addAmounts(long episodes, double plantSeconds, long measurements) {
    episodeCount += episodes;
    measurementCount += measurements;
    double sum = seconds + plantSeconds;
    double addedPart = sum - seconds;
    secondsError += (seconds - (sum - addedPart)) + (plantSeconds - addedPart);
    seconds = sum;
  }

  private static long subtractCount(long limit, long count) {
    return limit == Long.MAX_VALUE ? limit : limit - count;
  }
}
