package org.ctrlbench.models.score;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.models.linear.CrossoverFinder;
import org.ctrlbench.models.linear.CrossoverFinder.GainCrossover;
import org.ctrlbench.models.linear.DeltaLoop;
import org.ctrlbench.models.linear.FrequencyResponse;
import org.ctrlbench.models.linear.LinearLoop;
import org.ctrlbench.models.linear.SampledDelayMargin;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.data.Complex_F64;
import org.ejml.simple.SimpleMatrix;

/// Computes the [StabilityMargins] of a stable [LinearLoop].
///
/// With input j multiplied by a complex factor g, the loop has a pole on the stability boundary
/// where 1 + (g − 1) T = 0. T is the complementary sensitivity at that input.
final class MarginCalculator {
  /// A lower gain limit below this is the round-off error of a limit of 0.
  private static final double MIN_GAIN_FACTOR = 1e-6;

  private MarginCalculator() {}

  /// Returns the margins with `h` seconds between samples, or for `h` = 0 in continuous time.
  static StabilityMargins computeMargins(LinearLoop loop, double h) {
    DeltaLoop sampled = loop.discretize(h);
    SimpleMatrix M = sampled.computeClosedLoopMatrix();
    List<Complex_F64> poles = Matrices.computeEigenvalues(M);
    double minGain = 0;
    double maxGain = Double.POSITIVE_INFINITY;
    double phase = Double.POSITIVE_INFINITY;
    var delays = new ArrayList<Double>();
    for (int j = 0; j < loop.getInputCount(); j++) {
      var response =
          new FrequencyResponse(M, sampled.B().getColumn(j), sampled.K().getRow(j), poles, h);
      var finder = new CrossoverFinder(response);
      var realFrequencies = new ArrayList<>(finder.findPhaseCrossovers());
      realFrequencies.addAll(h > 0 ? List.of(0.0, Math.PI / h) : List.of(0.0));
      for (double omega : realFrequencies) {
        double T = response.computeResponse(omega).real;
        double factor = 1 - 1 / T;
        if (T < -FrequencyResponse.MIN_MAGNITUDE) {
          maxGain = Math.min(maxGain, factor);
        } else if (T > 1 && factor > MIN_GAIN_FACTOR) {
          minGain = Math.max(minGain, factor);
        }
      }
      double delay = Double.POSITIVE_INFINITY;
      for (GainCrossover crossover : finder.findGainCrossovers()) {
        double lag = crossover.phaseLag();
        phase = Math.min(phase, Math.min(lag, 2 * Math.PI - lag));
        delay = Math.min(delay, crossover.computeDelaySeconds());
      }
      delays.add(delay);
    }
    double delayMargin =
        h > 0
            ? new SampledDelayMargin(loop, h).findMargin(delays)
            : delays.stream().min(Double::compare).orElseThrow();
    return StabilityMargins.of(minGain, maxGain, Math.toDegrees(phase), delayMargin);
  }
}
