package org.ctrlbench.models.identification;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.plant.Trim;

/// Records logs of a plant under digital state feedback and a random binary probe. It has its own
/// integrator, delay and sensors, so it is independent of the code under test.
final class SimulatedRig {
  private static final int MAX_PROBE_HOLD_COUNT = 20;

  private final Plant plant;
  private final Trim trim;
  private final double[] gain;
  private final int n;

  double sampleTime = 0.01;
  int substepCount = 4;
  int rowCount = 1000;
  double probeAmplitude = 1;

  /// In substeps.
  int delaySubstepCount;

  double actuatorTimeConstant;
  double inputGain = 1;
  double inputNoise;

  /// For each state; NaN if it has no sensor. The feedback then differences the preceding state.
  final double[] noise;

  final double[] resolutions;
  final double[] offsets;

  /// An unrecorded input, as a function of time.
  DoubleUnaryOperator disturbance = _ -> 0;

  /// Creates a rig for `actual`, which has one input, with the feedback u = ue − `gain` (y − xe).
  SimulatedRig(DesignModel actual, double... gain) {
    this.plant = actual.getPlant();
    this.trim = actual.getFrame().getTrim();
    this.gain = gain;
    this.n = gain.length;
    this.noise = new double[n];
    this.resolutions = new double[n];
    this.offsets = new double[n];
  }

  Log recordLog(long seed) {
    var random = new SplittableRandom(seed);
    var builder = new Log.Builder("rig", n + 1);
    var pending = new ArrayDeque<>(Collections.nCopies(delaySubstepCount, 0.0));
    double[] x = trim.x();
    double[] row = new double[n + 1];
    double probe = 0;
    double lagged = 0;
    double h = sampleTime / substepCount;
    for (int k = 0, holdCount = 0; k < rowCount; k++, holdCount--) {
      if (holdCount == 0) {
        holdCount = random.nextInt(1, MAX_PROBE_HOLD_COUNT);
        probe = probeAmplitude * (random.nextBoolean() ? 1 : -1);
      }
      double command = probe;
      double[] previous = row.clone();
      for (int i = 0; i < n; i++) {
        double reading = x[i] + offsets[i] + noise[i] * random.nextGaussian();
        row[i] =
            resolutions[i] > 0 ? resolutions[i] * Math.rint(reading / resolutions[i]) : reading;
        if (!Double.isNaN(row[i])) {
          command -= gain[i] * (row[i] - trim.getState(i));
        } else if (i > 0 && k > 0 && gain[i] != 0) {
          command -= gain[i] * (row[i - 1] - previous[i - 1]) / sampleTime;
        }
      }
      row[n] = trim.getInput(0) + command;
      builder.addRow(k * sampleTime, row);
      double unrecorded =
          inputNoise * random.nextGaussian() + disturbance.applyAsDouble(k * sampleTime);
      for (int substep = 0; substep < substepCount; substep++) {
        pending.add(command);
        double delayed = pending.remove();
        // The mean of the lag's output over the substep, and then its final value.
        double decay = -Math.expm1(-h / actuatorTimeConstant);
        double mean = delayed + (lagged - delayed) * decay * actuatorTimeConstant / h;
        lagged += (delayed - lagged) * decay;
        advanceState(x, trim.getInput(0) + inputGain * mean + unrecorded, h);
      }
    }
    return builder.build(List.of());
  }

  private void advanceState(double[] x, double input, double h) {
    double[][] stages = new double[4][n];
    for (int stage = 0; stage < 4; stage++) {
      double[] point = x.clone();
      for (int i = 0; stage > 0 && i < n; i++) {
        point[i] += (stage < 3 ? h / 2 : h) * stages[stage - 1][i];
      }
      plant.computeDerivative(point, new double[] {input}, stages[stage]);
    }
    for (int i = 0; i < n; i++) {
      x[i] += h / 6 * (stages[0][i] + 2 * stages[1][i] + 2 * stages[2][i] + stages[3][i]);
    }
  }
}
