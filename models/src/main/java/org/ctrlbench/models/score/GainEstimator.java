package org.ctrlbench.models.score;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;

/// Linearizes a policy with respect to every design state, including the hidden ones.
///
/// For an [InexactLaw], each input's gain is fitted at a series of amplitudes. Noise and rounding
/// dominate the residual at small amplitudes and nonlinearity at large ones, so the fit with the
/// smallest relative residual is used. Amplitudes are in half-ranges.
final class GainEstimator {
  private static final double AMPLITUDE_FACTOR = 3;
  private static final double MAX_AMPLITUDE = 0.2;

  /// The steps of one fit, as fractions of its amplitude. They are not multiples of one number, so
  /// their rounding errors differ.
  private static final double[] STEP_FRACTIONS = {1, 0.887, 0.761, 0.643, 0.509, 0.373};

  /// A larger amplitude is preferred only if it divides the residual by this. The residual of a
  /// relay or a cubic law is the same at every amplitude.
  private static final double MIN_IMPROVEMENT = 2;

  /// A fit with at most this relative residual describes a linear range of the law.
  private static final double LINEAR_RESIDUAL = 0.02;

  /// Two fits disagree if they differ by this multiple of the sum of their residuals.
  private static final double DISAGREEMENT_FACTOR = 10;

  /// Near the trim, a solver may meet its tolerance before it has converged, and be linear with a
  /// wrong gain. A linear range that ends below this amplitude yields to the next one.
  private static final double MIN_LINEAR_AMPLITUDE = 0.01;

  /// @param K −∂v/∂y, with one column for each design state
  /// @param noiseDistance the deviation of the state, in half-ranges, that changes the input by as
  ///   much as its noise does; 0 unless the law is an [InexactLaw]
  record GainEstimate(double[][] K, double noiseDistance) {}

  /// The least-squares gain of one input, per half-range of each state.
  ///
  /// @param residual the RMS deviation of the secant gains from `gain`, relative to its norm;
  ///   infinite if the input is constant
  private record GainFit(double amplitude, double[] gain, double residual) {
    boolean disagreesWith(GainFit other) {
      double squaredDistance = 0;
      double squaredNorm = 0;
      for (int i = 0; i < gain.length; i++) {
        squaredDistance += (gain[i] - other.gain[i]) * (gain[i] - other.gain[i]);
        squaredNorm += gain[i] * gain[i];
      }
      return Math.sqrt(squaredDistance / squaredNorm)
          > DISAGREEMENT_FACTOR * (residual + other.residual);
    }
  }

  private GainEstimator() {}

  /// Linearizes `policy` at the design state `y`, whose entries have the scales `halfRanges`.
  static GainEstimate estimateGain(Policy policy, double[] y, double[] halfRanges) {
    if (policy.law() instanceof LinearLaw linear) {
      return new GainEstimate(
          Arrays.stream(linear.K())
              .map(row -> Arrays.copyOf(row, halfRanges.length))
              .toArray(double[][]::new),
          0);
    }
    if (!(policy.law() instanceof InexactLaw)) {
      return new GainEstimate(
          policy.computeSecantGain(y, scaleVector(halfRanges, Policy.DIFFERENCE_STEP)), 0);
    }
    double[][] K = new double[policy.frame().getCoordinates().getInputCount()][halfRanges.length];
    List<List<GainFit>> fitsByInput =
        Arrays.stream(K).<List<GainFit>>map(_ -> new ArrayList<>()).toList();
    for (double amplitude = Policy.DIFFERENCE_STEP;
        amplitude <= MAX_AMPLITUDE;
        amplitude *= AMPLITUDE_FACTOR) {
      var secants = new ArrayList<double[][]>();
      for (double fraction : STEP_FRACTIONS) {
        secants.add(policy.computeSecantGain(y, scaleVector(halfRanges, fraction * amplitude)));
      }
      for (int j = 0; j < K.length; j++) {
        fitsByInput.get(j).add(fitGain(amplitude, secants, j, halfRanges));
      }
    }
    double noiseDistance = 0;
    for (int j = 0; j < K.length; j++) {
      GainFit fit = selectFit(fitsByInput.get(j));
      Arrays.setAll(K[j], i -> fit.gain()[i] / halfRanges[i]);
      if (Double.isFinite(fit.residual())) {
        noiseDistance = Math.max(noiseDistance, fit.residual() * fit.amplitude());
      }
    }
    return new GainEstimate(K, noiseDistance);
  }

  /// The least-squares slope through the trim weights each secant by the square of its step.
  private static GainFit fitGain(
      double amplitude, List<double[][]> secants, int inputIndex, double[] halfRanges) {
    double weightSum = Arrays.stream(STEP_FRACTIONS).map(fraction -> fraction * fraction).sum();
    double[] gain = new double[halfRanges.length];
    double squaredNorm = 0;
    double variance = 0;
    for (int i = 0; i < gain.length; i++) {
      for (int k = 0; k < STEP_FRACTIONS.length; k++) {
        double weight = STEP_FRACTIONS[k] * STEP_FRACTIONS[k] / weightSum;
        gain[i] += weight * secants.get(k)[inputIndex][i] * halfRanges[i];
      }
      for (int k = 0; k < STEP_FRACTIONS.length; k++) {
        double deviation = secants.get(k)[inputIndex][i] * halfRanges[i] - gain[i];
        variance += STEP_FRACTIONS[k] * STEP_FRACTIONS[k] / weightSum * deviation * deviation;
      }
      squaredNorm += gain[i] * gain[i];
    }
    return new GainFit(
        amplitude,
        gain,
        squaredNorm > 0 ? Math.sqrt(variance / squaredNorm) : Double.POSITIVE_INFINITY);
  }

  /// Selects from `fits`, which are in ascending order of amplitude.
  private static GainFit selectFit(List<GainFit> fits) {
    GainFit selected = fits.getFirst();
    double linearAmplitude = selected.amplitude();
    for (GainFit fit : fits) {
      boolean isLinear = fit.residual() <= LINEAR_RESIDUAL;
      boolean disagrees = fit.disagreesWith(selected);
      boolean isSelectedLinear =
          selected.residual() <= LINEAR_RESIDUAL && linearAmplitude >= MIN_LINEAR_AMPLITUDE;
      if (disagrees && isSelectedLinear) {
        break;
      }
      if (MIN_IMPROVEMENT * fit.residual() < selected.residual() || (isLinear && disagrees)) {
        selected = fit;
      }
      if (isLinear) {
        linearAmplitude = fit.amplitude();
      }
    }
    return selected;
  }

  private static double[] scaleVector(double[] values, double factor) {
    return Arrays.stream(values).map(value -> factor * value).toArray();
  }
}
