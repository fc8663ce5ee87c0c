package org.ctrlbench.models.linear;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.models.linear.CrossoverFinder.GainCrossover;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.data.Complex_F64;
import org.ejml.simple.SimpleMatrix;

/// The delay margin of a stable loop under a zero-order hold of h seconds.
///
/// A delay τ = d h + f multiplies the loop gain by z⁻ᵈ, but the fraction f also changes its
/// magnitude and rotates an aliased mode by its true frequency. So f is discretized exactly, and
/// the gain crossovers of that loop give the limit on d.
public final class SampledDelayMargin {
  private static final int MIN_FRACTION_COUNT = 8;
  private static final int MAX_FRACTION_COUNT = 256;

  /// The rotation in radians of the plant's fastest oscillation between two tested fractions.
  private static final double MAX_ROTATION = 0.125;

  private static final double RELATIVE_TOLERANCE = 1e-8;

  private final LinearLoop loop;
  private final double h;

  /// The number of equally spaced fractions f in [0, h) that are tested.
  private final int fractionCount;

  public SampledDelayMargin(LinearLoop loop, double h) {
    this.loop = loop;
    this.h = h;
    double maxFrequency =
        Matrices.computeEigenvalues(loop.extractPlantMatrix()).stream()
            .mapToDouble(pole -> pole.imaginary)
            .max()
            .orElseThrow();
    this.fractionCount =
        Math.clamp(
            (long) Math.ceil(maxFrequency * h / MAX_ROTATION),
            MIN_FRACTION_COUNT,
            MAX_FRACTION_COUNT);
  }

  /// Returns the shortest delay of one input that destabilizes the loop, or infinity.
  ///
  /// @param estimates for each input, the smallest phase lag over frequency at a gain crossover
  public double findMargin(List<Double> estimates) {
    List<Integer> inputIndices =
        IntStream.range(0, estimates.size())
            .boxed()
            .sorted(Comparator.comparing(estimates::get))
            .toList();
    double margin = Double.POSITIVE_INFINITY;
    for (int inputIndex : inputIndices) {
      // Without a mode near the Nyquist frequency, one test shows that an input is not the worst.
      if (Double.isInfinite(margin)
          || fractionCount > MIN_FRACTION_COUNT
          || estimates.get(inputIndex) < margin
          || exceedsMargin(inputIndex, margin)) {
        margin = findInputMargin(inputIndex, margin);
      }
    }
    return margin;
  }

  /// Returns the smaller of `bound` and the margin of one input.
  private double findInputMargin(int inputIndex, double bound) {
    double spacing = h / fractionCount;
    double unstable = Double.POSITIVE_INFINITY;
    for (int k = 0; k < fractionCount && (k - 1) * spacing < Math.min(bound, unstable); k++) {
      double fraction = k * spacing;
      unstable = Math.min(unstable, fraction + h * computeSampleCountLimit(inputIndex, fraction));
    }
    if (Double.isInfinite(unstable)) {
      return bound;
    }
    double stable = Math.max(0, unstable - spacing);
    while (stable < bound && unstable - stable > RELATIVE_TOLERANCE * Math.max(stable, spacing)) {
      double midpoint = (stable + unstable) / 2;
      if (exceedsMargin(inputIndex, midpoint)) {
        unstable = midpoint;
      } else {
        stable = midpoint;
      }
    }
    return Math.min(stable, bound);
  }

  private boolean exceedsMargin(int inputIndex, double delay) {
    double sampleCount = Math.floor(delay / h);
    double fraction = Math.clamp(delay - sampleCount * h, 0, h);
    return sampleCount >= computeSampleCountLimit(inputIndex, fraction);
  }

  /// Returns the smallest whole d for which d h + `fraction` is beyond the margin, or infinity.
  private double computeSampleCountLimit(int inputIndex, double fraction) {
    DeltaLoop sampled = loop.discretize(h, inputIndex, fraction);
    SimpleMatrix M = sampled.computeClosedLoopMatrix();
    List<Complex_F64> poles = Matrices.computeEigenvalues(M);
    // |1 + h λ| < 1
    if (!poles.stream().allMatch(pole -> 2 * pole.real + h * pole.getMagnitude2() < 0)) {
      return 0;
    }
    var response =
        new FrequencyResponse(
            M, sampled.B().getColumn(inputIndex), sampled.K().getRow(inputIndex), poles, h);
    // If |L(−1)| ≥ 1, one more sample changes the sign of 1 + L(−1), so a pole passes z = −1.
    if (response.computeResponse(Math.PI / h).real >= 0.5) {
      return 1;
    }
    return new CrossoverFinder(response)
        .findGainCrossovers().stream()
            .mapToDouble(GainCrossover::computeDelaySeconds)
            .map(delay -> Math.ceil(delay / h))
            .min()
            .orElse(Double.POSITIVE_INFINITY);
  }
}
