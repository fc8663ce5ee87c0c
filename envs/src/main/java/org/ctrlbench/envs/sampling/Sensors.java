package org.ctrlbench.envs.sampling;

import java.util.Arrays;
import org.ctrlbench.envs.scenario.Scenario;

/// The sensors of one trajectory. Measurement k is
///
/// ```
/// q round((x(k h − delay) + σ wₖ) / q),    with x(t) = x(0) for t < 0,
/// ```
///
/// or NaN for a state without a sensor. The simulation supplies x at each [#getCaptureTime] as it
/// passes, and reads the measurement later. Not thread-safe.
public final class Sensors {
  private final double sampleTime;
  private final SampleDelay delay;
  private final NoiseStream noise;
  private final double[] noiseLevels;
  private final double[] resolutions;
  private final boolean[] isUnmeasured;

  /// The true states of the measurements that are in transit, in a ring of `capacity` rows.
  private final double[] states;

  private final int capacity;
  private long nextCaptureIndex;
  private int nextCaptureRow;
  private double captureTime;

  /// Creates sensors for the task's `stateCount` states, which come first in the plant's x.
  public Sensors(Scenario scenario, int stateCount, NoiseStream noise) {
    this.sampleTime = scenario.getSampleTime();
    this.delay = SampleDelay.of(scenario.getMeasurementDelay(), sampleTime);
    this.noise = noise;
    this.noiseLevels = new double[stateCount];
    this.resolutions = new double[stateCount];
    this.isUnmeasured = new boolean[stateCount];
    Arrays.setAll(noiseLevels, scenario::getMeasurementNoise);
    Arrays.setAll(resolutions, scenario::getQuantization);
    scenario.getUnmeasuredStates().forEach(i -> isUnmeasured[i] = true);
    // The fractional parts of the two delays each keep one more measurement in transit.
    this.capacity = delay.sampleCount() + 3;
    this.states = new double[capacity * stateCount];
    this.captureTime = computeCaptureTime();
  }

  /// Returns the time of the next true state that is needed; it may be negative.
  public double getCaptureTime() {
    return captureTime;
  }

  /// Stores the physical state `x` at [#getCaptureTime].
  public void captureState(double[] x) {
    int n = noiseLevels.length;
    for (int i = 0; i < n; i++) {
      states[nextCaptureRow * n + i] = x[i];
    }
    nextCaptureRow = nextCaptureRow + 1 == capacity ? 0 : nextCaptureRow + 1;
    nextCaptureIndex++;
    captureTime = computeCaptureTime();
  }

  /// Writes measurement `sampleIndex`, whose true state is one of those in transit.
  public void readMeasurement(long sampleIndex, double[] measurement) {
    long age = nextCaptureIndex - sampleIndex;
    if (age < 1 || age > capacity) {
      throw new IllegalStateException(
          "Measurement %d is not stored; the next is %d.".formatted(sampleIndex, nextCaptureIndex));
    }
    int row = nextCaptureRow - (int) age;
    int offset = (row < 0 ? row + capacity : row) * noiseLevels.length;
    for (int i = 0; i < noiseLevels.length; i++) {
      double value = isUnmeasured[i] ? Double.NaN : states[offset + i];
      if (noiseLevels[i] > 0 && !isUnmeasured[i]) {
        value += noiseLevels[i] * noise.drawMeasurementNoise(sampleIndex, i);
      }
      // A resolution below the spacing of doubles has no effect, and the quotient could overflow.
      if (resolutions[i] > 0x1p-53 * Math.abs(value)) {
        value = resolutions[i] * Math.rint(value / resolutions[i]) + 0.0;
      }
      measurement[i] = value;
    }
  }

  private double computeCaptureTime() {
    return (nextCaptureIndex - delay.sampleCount()) * sampleTime - delay.remainderSeconds();
  }
}
