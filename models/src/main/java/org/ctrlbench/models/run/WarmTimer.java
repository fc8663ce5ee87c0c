package org.ctrlbench.models.run;

import java.util.ArrayList;
import java.util.Collections;
import java.util.function.DoubleSupplier;

/// Measures the training time of a short run, whose first execution is dominated by class loading
/// and JIT compilation, as the median of repeats in the same process.
///
/// @param minRepeatCount the number of repeats that run regardless of the budget
/// @param budgetSeconds no further repeat starts once the repeats have taken this long in total
public record WarmTimer(int minRepeatCount, double budgetSeconds) {
  /// Repeats nothing, and reports the time of the first execution.
  public static final WarmTimer DISABLED = new WarmTimer(0, 0);

  /// For a single run whose caller is waiting for the result.
  public static final WarmTimer QUICK = new WarmTimer(1, 0.05);

  /// For comparisons of training time between methods.
  public static final WarmTimer PRECISE = new WarmTimer(3, 0.3);

  /// A run that takes at least this long is not repeated.
  private static final double MAX_SHORT_RUN_SECONDS = 0.5;

  private static final int MAX_REPEAT_COUNT = 25;

  /// A training time.
  ///
  /// @param repeatCount the number of repeats of which `seconds` is the median; 0 if it is the time
  ///   of the first execution
  record Timing(double seconds, int repeatCount) {}

  /// Returns the training time of a run.
  ///
  /// @param firstRunSeconds the time of the first execution; 0 if learning never began
  /// @param repeat executes the run again, and returns its time in seconds
  Timing measureTime(double firstRunSeconds, DoubleSupplier repeat) {
    var repeatSeconds = new ArrayList<Double>();
    double totalSeconds = 0;
    boolean isShort = firstRunSeconds > 0 && firstRunSeconds < MAX_SHORT_RUN_SECONDS;
    while (isShort
        && (repeatSeconds.size() < minRepeatCount
            || (repeatSeconds.size() < MAX_REPEAT_COUNT && totalSeconds < budgetSeconds))) {
      repeatSeconds.add(repeat.getAsDouble());
      totalSeconds += repeatSeconds.getLast();
    }
    if (repeatSeconds.isEmpty()) {
      return new Timing(firstRunSeconds, 0);
    }
    Collections.sort(repeatSeconds);
    return new Timing(repeatSeconds.get(repeatSeconds.size() / 2), repeatSeconds.size());
  }
}
