package org.ctrlbench.models.score;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.ctrlbench.envs.NumberFormats;
import org.jspecify.annotations.Nullable;

/// The margins of a stable linearized loop. Each is the worst over the physical inputs, with the
/// loop broken at one input and closed at the others. Null stands for no limit.
///
/// @param gain the lowest and the highest factor on an input between which the loop is stable. The
///   lowest is 0 if no reduction destabilizes the loop
/// @param phaseDegrees the smallest phase lag or lead that destabilizes the loop
/// @param delaySeconds the shortest input delay that destabilizes the loop
public record StabilityMargins(
    List<@Nullable Double> gain, @Nullable Double phaseDegrees, @Nullable Double delaySeconds) {
  private static final int DIGIT_COUNT = 3;

  /// Copies `gain`, which must have two entries.
  public StabilityMargins {
    if (gain.size() != 2) {
      throw new IllegalArgumentException("gain must have 2 entries, but has " + gain.size());
    }
    gain = Collections.unmodifiableList(new ArrayList<@Nullable Double>(gain));
  }

  /// Creates the margins from values that are infinite where there is no limit.
  static StabilityMargins of(
      double minGain, double maxGain, double phaseDegrees, double delaySeconds) {
    return new StabilityMargins(
        Arrays.<@Nullable Double>asList(minGain, toFiniteOrNull(maxGain)),
        toFiniteOrNull(phaseDegrees),
        toFiniteOrNull(delaySeconds));
  }

  /// Formats `margins` as one line. Null stands for an unstable loop.
  public static String formatMargins(@Nullable StabilityMargins margins) {
    if (margins == null) {
      return "none: the linearized loop is unstable";
    }
    return "gain %s to %s, phase %s, delay %s"
        .formatted(
            formatLimit(margins.gain.getFirst(), ""),
            formatLimit(margins.gain.getLast(), ""),
            formatLimit(margins.phaseDegrees, " degrees"),
            formatLimit(margins.delaySeconds, " s"));
  }

  private static String formatLimit(@Nullable Double value, String unit) {
    return value == null ? "unlimited" : NumberFormats.formatNumber(value, DIGIT_COUNT) + unit;
  }

  private static @Nullable Double toFiniteOrNull(double value) {
    return Double.isFinite(value) ? value : null;
  }
}
