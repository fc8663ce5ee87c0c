package org.ctrlbench.models.score;

import java.util.Arrays;
import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.Nullable;

/// The characteristics of a step response. Times are in seconds and linearly interpolated between
/// samples; a time is null if its event does not occur.
///
/// @param riseTime from 10 % to 90 % of the step
/// @param timeTo90Percent from t = 0 to 90 % of the step
/// @param settlingTime10Percent the last entry into ±10 % of the step about the target; likewise
///   for 2 % and 1 %
/// @param overshootPercent the largest excursion beyond the target, relative to the step
/// @param undershootPercent the largest excursion opposite to the step, relative to the step
@Internal
public record StepMetrics(
    @Nullable Double riseTime,
    @Nullable Double timeTo90Percent,
    @Nullable Double settlingTime10Percent,
    @Nullable Double settlingTime2Percent,
    @Nullable Double settlingTime1Percent,
    double overshootPercent,
    double undershootPercent) {

  /// An entry into the band after this fraction of the record is not counted as settling, because
  /// the output may be crossing the band.
  private static final double MAX_SETTLING_FRACTION = 0.95;

  /// Measures a response from `output[0]` to `target`. `output` is shorter than `times` if it
  /// diverged.
  public static StepMetrics of(double[] times, double[] output, double target) {
    double[] normalized =
        Arrays.stream(output).map(y -> (y - output[0]) / (target - output[0])).toArray();
    Double timeTo10Percent = findFirstCrossing(times, normalized, 0.1);
    Double timeTo90Percent = findFirstCrossing(times, normalized, 0.9);
    return new StepMetrics(
        timeTo10Percent == null || timeTo90Percent == null
            ? null
            : timeTo90Percent - timeTo10Percent,
        timeTo90Percent,
        findSettlingTime(times, normalized, 0.1),
        findSettlingTime(times, normalized, 0.02),
        findSettlingTime(times, normalized, 0.01),
        100 * Math.max(0, Arrays.stream(normalized).max().orElse(0) - 1),
        100 * Math.max(0, -Arrays.stream(normalized).min().orElse(0)));
  }

  private static @Nullable Double findFirstCrossing(
      double[] times, double[] normalized, double level) {
    for (int k = 1; k < normalized.length; k++) {
      if (normalized[k] >= level) {
        return interpolateCrossing(times, normalized, k - 1, level);
      }
    }
    return null;
  }

  private static @Nullable Double findSettlingTime(
      double[] times, double[] normalized, double band) {
    int lastOutsideIndex = normalized.length - 1;
    while (lastOutsideIndex > 0 && Math.abs(normalized[lastOutsideIndex] - 1) <= band) {
      lastOutsideIndex--;
    }
    if (normalized.length < times.length
        || times[lastOutsideIndex] > MAX_SETTLING_FRACTION * times[times.length - 1]) {
      return null;
    }
    double bandEdge = 1 + Math.copySign(band, normalized[lastOutsideIndex] - 1);
    return interpolateCrossing(times, normalized, lastOutsideIndex, bandEdge);
  }

  /// Returns the time at which the line through samples `k` and `k + 1` has the value `level`.
  private static double interpolateCrossing(
      double[] times, double[] normalized, int k, double level) {
    return times[k]
        + (times[k + 1] - times[k]) * (level - normalized[k]) / (normalized[k + 1] - normalized[k]);
  }
}
