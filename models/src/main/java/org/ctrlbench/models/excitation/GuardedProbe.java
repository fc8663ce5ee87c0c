package org.ctrlbench.models.excitation;

import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.numerics.linalg.Matrices;

/// A multisine that gives way to the envelope. It fades out as the state approaches a bound, and
/// after each approach it continues with a smaller gain. One instance serves one episode.
final class GuardedProbe implements SampledEpisode.Probe {
  /// The utilization at which the probe is off.
  private static final double CUTOFF_UTILIZATION = 0.95;

  private static final double GAIN_REDUCTION = 0.7;

  private final Multisine multisine;
  private final double timeOffsetSeconds;
  private final double rampSeconds;
  private final double fadeUtilization;
  private final OperatingEnvelope envelope;
  private final double[][] SuInverse;
  private double gain;
  private boolean isNearBound;

  /// @param timeOffsetSeconds the multisine's time at the start of the episode
  /// @param rampSeconds the time over which the probe rises, while the initial transient decays
  /// @param fadeUtilization the utilization at which the probe starts to fade
  GuardedProbe(
      Multisine multisine,
      double timeOffsetSeconds,
      double rampSeconds,
      double gain,
      double fadeUtilization,
      OperatingEnvelope envelope,
      Frame frame) {
    this.multisine = multisine;
    this.timeOffsetSeconds = timeOffsetSeconds;
    this.rampSeconds = rampSeconds;
    this.gain = gain;
    this.fadeUtilization = fadeUtilization;
    this.envelope = envelope;
    this.SuInverse = frame.getCoordinates().SuInverse();
  }

  @Override
  public void addExcitation(double timeSeconds, double[] state, double[] command) {
    if (gain == 0) {
      return;
    }
    double utilization = envelope.computeUtilization(state, command);
    double fade =
        Math.clamp(
            (CUTOFF_UTILIZATION - utilization) / (CUTOFF_UTILIZATION - fadeUtilization), 0, 1);
    if (fade < 0.5 && !isNearBound) {
      gain *= GAIN_REDUCTION;
    }
    isNearBound = fade < (isNearBound ? 1 : 0.5);
    double[] excitation = new double[command.length];
    Matrices.multiply(
        SuInverse, multisine.computeInput(timeOffsetSeconds + timeSeconds), excitation);
    double factor = gain * fade * Math.min(1, timeSeconds / rampSeconds);
    // A bound on an input reacts at once, so the sum is checked before it is sent.
    double[] sum = new double[command.length];
    for (int attempt = 0; attempt < 3 && factor > 0; attempt++, factor /= 2) {
      for (int j = 0; j < sum.length; j++) {
        sum[j] = command[j] + factor * excitation[j];
      }
      if (envelope.computeUtilization(state, sum) < CUTOFF_UTILIZATION) {
        System.arraycopy(sum, 0, command, 0, sum.length);
        return;
      }
    }
  }
}
