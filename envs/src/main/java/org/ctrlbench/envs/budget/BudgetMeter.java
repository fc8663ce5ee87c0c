package org.ctrlbench.envs.budget;

import org.ctrlbench.envs.sim.PlantUsage;

/// Counts the use of a plant against a [Budget], for any number of environments. No public method
/// reduces a count. Threads may share it.
public final class BudgetMeter {
  private final Budget budget;

  // This object's lock also guards the account of every reservation.
  private final Account total;
  private long sampleCount;
  private long nextEpisodeIndex;

  public BudgetMeter(Budget budget) {
    this.budget = budget;
    this.total = new Account(budget);
  }

  public Budget getBudget() {
    return budget;
  }

  public synchronized Budget getRemainingBudget() {
    return total.getRemainingBudget();
  }

  public synchronized PlantUsage getUsage() {
    // Rounding to single precision prints 3.3 for 1.1 + 2.2.
    double seconds = Double.parseDouble(Float.toString((float) total.getSeconds()));
    return new PlantUsage(
        total.getEpisodeCount(),
        sampleCount,
        Math.min(seconds, budget.maxPlantSeconds()),
        total.getMeasurementCount());
  }

  /// Charges nothing.
  ///
  /// @throws BudgetExhaustedException if the remaining budget does not cover `usage`
  public synchronized void requireAvailable(PlantUsage usage) {
    total.requireAvailable(usage.episodes(), usage.seconds(), usage.measurements());
  }

  /// Charges all of `usage`, or nothing.
  ///
  /// @throws BudgetExhaustedException if the remaining budget does not cover it
  /// @throws IllegalArgumentException if an amount is negative or not finite
  public synchronized void chargeUsage(PlantUsage usage) {
    if (usage.episodes() < 0
        || usage.samples() < 0
        || usage.measurements() < 0
        || !(usage.seconds() >= 0 && Double.isFinite(usage.seconds()))) {
      throw new IllegalArgumentException("Every amount must be finite and at least 0: " + usage);
    }
    total.requireAvailable(usage.episodes(), usage.seconds(), usage.measurements());
    total.addAmounts(usage.episodes(), usage.seconds(), usage.measurements());
    sampleCount += usage.samples();
  }

  /// Charges `usage` to both the budget and a reservation's `share`, or to neither.
  synchronized void chargeUsage(PlantUsage usage, Account share) {
    share.requireAvailable(usage.episodes(), usage.seconds(), usage.measurements());
    chargeUsage(usage);
    share.addAmounts(usage.episodes(), usage.seconds(), usage.measurements());
  }

  /// Returns the part of an advance charge that the plant did not use.
  synchronized void refundUsage(PlantUsage usage, Account share) {
    share.addAmounts(-usage.episodes(), -usage.seconds(), -usage.measurements());
    total.addAmounts(-usage.episodes(), -usage.seconds(), -usage.measurements());
  }

  /// The first of consecutive episode indices, and the budget that was left when they were taken.
  record Allocation(long firstIndex, Budget remaining) {}

  /// Takes the indices of `usage.episodes()` episodes, provided that the budget covers `usage`.
  synchronized Allocation allocateEpisodes(PlantUsage usage) {
    total.requireAvailable(usage.episodes(), usage.seconds(), usage.measurements());
    var allocation = new Allocation(nextEpisodeIndex, total.getRemainingBudget());
    nextEpisodeIndex += usage.episodes();
    return allocation;
  }
}
