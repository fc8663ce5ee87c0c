package org.ctrlbench.models.linear;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;
import org.ejml.data.Complex_F64;

/// Finds every crossover of a loop gain L from its complementary sensitivity T = L / (1 + L). T has
/// the poles of the stable closed loop, so it is smooth even where L has integrators, undamped
/// modes or unstable poles.
public final class CrossoverFinder {
  private static final int BISECTION_COUNT = 52;
  private static final int TERNARY_SEARCH_COUNT = 40;

  private final FrequencyResponse response;
  private final double[] frequencies;
  private final Complex_F64[] values;

  /// A frequency in rad/s at which |L| = 1.
  ///
  /// @param phaseLag the lag in radians, in (0, 2π), that moves L to −1
  public record GainCrossover(double frequency, double phaseLag) {
    public double computeDelaySeconds() {
      return phaseLag / frequency;
    }
  }

  public CrossoverFinder(FrequencyResponse response) {
    this.response = response;
    this.frequencies = response.createFrequencyGrid();
    this.values =
        Arrays.stream(frequencies).mapToObj(response::computeResponse).toArray(Complex_F64[]::new);
  }

  /// |L| = 1 where T = ½ + jy, and there L = exp(2j atan 2y).
  public List<GainCrossover> findGainCrossovers() {
    return findRoots(T -> T.real - 0.5).stream()
        .map(omega ->
            new GainCrossover(
                omega, Math.PI + 2 * Math.atan(2 * response.computeResponse(omega).imaginary)))
        .toList();
  }

  /// Returns the frequencies at which L is real, except 0 and the Nyquist frequency.
  public List<Double> findPhaseCrossovers() {
    return findRoots(T -> T.imaginary);
  }

  /// Refines each sign change on the grid, and each local extremum that may hide two roots.
  private List<Double> findRoots(ToDoubleFunction<Complex_F64> condition) {
    DoubleUnaryOperator f = omega -> condition.applyAsDouble(response.computeResponse(omega));
    double[] samples = Arrays.stream(values).mapToDouble(condition).toArray();
    var roots = new ArrayList<Double>();
    for (int i = 1; i < samples.length; i++) {
      if (samples[i - 1] > 0 != samples[i] > 0) {
        roots.add(bisectInterval(f, frequencies[i - 1], frequencies[i]));
      } else if (i + 1 < samples.length && isNearTangency(samples, i)) {
        double sign = samples[i] > 0 ? 1 : -1;
        double extremum =
            findMinimum(
                omega -> sign * f.applyAsDouble(omega), frequencies[i - 1], frequencies[i + 1]);
        if (sign * f.applyAsDouble(extremum) < 0) {
          roots.add(bisectInterval(f, frequencies[i - 1], extremum));
          roots.add(bisectInterval(f, extremum, frequencies[i + 1]));
        }
      }
    }
    return roots;
  }

  /// Returns whether |f| has a local minimum at index `i` that is small beside its neighbors.
  private static boolean isNearTangency(double[] samples, int i) {
    double left = Math.abs(samples[i - 1]);
    double middle = Math.abs(samples[i]);
    double right = Math.abs(samples[i + 1]);
    return samples[i + 1] > 0 == samples[i] > 0
        && middle < left
        && middle <= right
        && 3 * middle < left + right;
  }

  private static double bisectInterval(DoubleUnaryOperator f, double start, double end) {
    boolean isStartPositive = f.applyAsDouble(start) > 0;
    double low = start;
    double high = end;
    for (int bisection = 0; bisection < BISECTION_COUNT; bisection++) {
      double midpoint = (low + high) / 2;
      if (f.applyAsDouble(midpoint) > 0 == isStartPositive) {
        low = midpoint;
      } else {
        high = midpoint;
      }
    }
    return (low + high) / 2;
  }

  private static double findMinimum(DoubleUnaryOperator f, double start, double end) {
    double low = start;
    double high = end;
    for (int iteration = 0; iteration < TERNARY_SEARCH_COUNT; iteration++) {
      double third = (high - low) / 3;
      if (f.applyAsDouble(low + third) < f.applyAsDouble(high - third)) {
        high -= third;
      } else {
        low += third;
      }
    }
    return (low + high) / 2;
  }
}
