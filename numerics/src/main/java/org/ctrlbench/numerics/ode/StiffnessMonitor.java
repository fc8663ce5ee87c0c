package org.ctrlbench.numerics.ode;

/// The evidence on which a [StiffnessSwitchingSolver] selects the method for one trajectory. It
/// compares the step size h with the spectral radius ρ of the Jacobian. Not thread-safe.
public final class StiffnessMonitor {
  /// An explicit step with h ρ above this is limited by stability rather than by accuracy.
  private static final double MIN_STABILITY_LIMITED_STEP = 1;

  /// An implicit step with h ρ below this is one that the explicit method takes at less cost.
  private static final double MAX_NON_STIFF_STEP = 0.2;

  /// Any decayed solution has steps that are limited by stability. The problem is stiff only if
  /// there are this many, counting those that remain.
  private static final long MIN_LIMITED_STEP_COUNT = 1000;

  /// The same count where implicit steps are relatively expensive.
  private static final long MIN_LIMITED_STEP_COUNT_IF_EXPLICIT_PREFERRED = 50_000;

  /// Up to this relative tolerance, the implicit method of order 5 needs more steps than the
  /// explicit one of order 8 on a mildly stiff problem.
  private static final double TIGHT_TOLERANCE = 1e-9;

  // The number of steps between two estimates of ρ. It doubles while the problem is not stiff.
  private static final int MIN_CHECK_INTERVAL = 16;
  private static final int MAX_CHECK_INTERVAL = 128;

  /// An estimate of ρ evaluates one trajectory at a time, which costs as much as many batched
  /// steps.
  private static final int CHECK_INTERVAL_IF_EXPLICIT_PREFERRED = 256;

  private static final int NON_STIFF_CHECK_COUNT = 3;

  private boolean stiff;
  boolean explicitPreferred;
  private long limitedStepCount;
  private int uncheckedStepCount;
  private int checkInterval = MIN_CHECK_INTERVAL;
  private int nonStiffCheckCount;

  /// Returns whether the next step is implicit.
  public boolean isStiff() {
    return stiff;
  }

  /// Counts an accepted step, and returns whether a new estimate of ρ is due.
  boolean countStep() {
    return ++uncheckedStepCount
        >= (explicitPreferred && !stiff ? CHECK_INTERVAL_IF_EXPLICIT_PREFERRED : checkInterval);
  }

  /// Records the estimate `scaledStep` = h ρ after an explicit step.
  ///
  /// @param remainingStepCount the steps of this size to the end time
  /// @param maxStepCount the solver's step limit
  void recordExplicitStep(
      double scaledStep, double remainingStepCount, long maxStepCount, double relativeTolerance) {
    boolean limited = scaledStep > MIN_STABILITY_LIMITED_STEP;
    limitedStepCount += limited ? uncheckedStepCount : 0;
    uncheckedStepCount = 0;
    // The steps of a fast transient are small for accuracy, and stiffness follows at its end.
    checkInterval =
        remainingStepCount > 100 * MIN_LIMITED_STEP_COUNT
            ? MIN_CHECK_INTERVAL
            : Math.min(2 * checkInterval, MAX_CHECK_INTERVAL);
    long minStepCount =
        explicitPreferred || relativeTolerance <= TIGHT_TOLERANCE
            ? MIN_LIMITED_STEP_COUNT_IF_EXPLICIT_PREFERRED
            : MIN_LIMITED_STEP_COUNT;
    if (limited && limitedStepCount + remainingStepCount > Math.min(minStepCount, maxStepCount)) {
      selectImplicitMethod();
    }
  }

  /// Records the estimate `scaledStep` = h ρ after an implicit step.
  void recordImplicitStep(double scaledStep) {
    uncheckedStepCount = 0;
    nonStiffCheckCount = scaledStep < MAX_NON_STIFF_STEP ? nonStiffCheckCount + 1 : 0;
    stiff = nonStiffCheckCount < NON_STIFF_CHECK_COUNT;
  }

  void selectImplicitMethod() {
    stiff = true;
    limitedStepCount = MIN_LIMITED_STEP_COUNT;
    checkInterval = MIN_CHECK_INTERVAL;
    nonStiffCheckCount = 0;
  }
}
