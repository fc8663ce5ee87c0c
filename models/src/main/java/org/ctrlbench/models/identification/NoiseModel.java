package org.ctrlbench.models.identification;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/// White process noise along fixed directions of dx/dt, and white noise on each sensor. There is
/// one direction for each state, and one for each input that drives several states.
///
/// @param densities the spectral density of the process noise along each direction
/// @param variances the variance of each sensor's noise in one row of the fitted data
@SuppressWarnings("ArrayRecordComponent") // Package-private and never compared.
record NoiseModel(double[][] directions, double[] densities, double[] variances) {
  /// The process noise is at least this fraction of the rates, so that a term with a smaller effect
  /// is never significant, however clean the data are.
  static final double MIN_RELATIVE_NOISE = 1e-3;

  /// With this much process noise the fit is close to a regression on the measured increments,
  /// which converges from a poor initial model.
  private static final double INITIAL_RELATIVE_NOISE = 0.3;

  private static final double MAX_RELATIVE_NOISE = 100;

  /// A sensor's noise variance is at most this multiple of the model-free estimate. Without the
  /// bound, a fit could explain a misfit by ignoring the sensor.
  private static final double MAX_VARIANCE_RATIO = 9;

  static NoiseModel createInitial(NominalPlant nominal, FitData data) {
    var directions = new ArrayList<double[]>();
    for (int i = 0; i < nominal.n; i++) {
      double[] direction = new double[nominal.n];
      direction[i] = 1;
      directions.add(direction);
    }
    for (int l = 0; l < nominal.m; l++) {
      int inputIndex = l;
      double[] column = Arrays.stream(nominal.B).mapToDouble(row -> row[inputIndex]).toArray();
      if (Arrays.stream(column).filter(entry -> entry != 0).count() > 1) {
        directions.add(column);
      }
    }
    double[] variances = data.sensors.noiseVariances.clone();
    Arrays.setAll(variances, j -> variances[j] / data.getAveragedRowCount());
    double[] densities = new double[directions.size()];
    var noise = new NoiseModel(directions.toArray(double[][]::new), densities, variances);
    for (int d = 0; d < densities.length; d++) {
      boolean isUncertain = d < nominal.n && !nominal.isExact[d];
      densities[d] =
          noise.computeDensity(nominal, data, d, INITIAL_RELATIVE_NOISE * (isUncertain ? 1 : 0.1));
    }
    return noise;
  }

  /// Returns the density of a disturbance along `directionIndex` that is `relativeSize` times the
  /// rates in the logs, and lasts for the fast time constant.
  double computeDensity(
      NominalPlant nominal, FitData data, int directionIndex, double relativeSize) {
    double amplitude = Double.POSITIVE_INFINITY;
    for (int i = 0; i < nominal.n; i++) {
      amplitude =
          Math.min(amplitude, data.sensors.rateScales[i] / Math.abs(directions[directionIndex][i]));
    }
    return Math.pow(relativeSize * amplitude, 2) * nominal.getFastTimeConstant();
  }

  /// Returns whether every density is below that of `relativeSize`; see [#computeDensity].
  boolean isProcessNoiseBelow(NominalPlant nominal, FitData data, double relativeSize) {
    return IntStream.range(0, densities.length)
        .allMatch(d -> densities[d] < computeDensity(nominal, data, d, relativeSize));
  }

  /// Returns the densities followed by the variances.
  double[] getLevels() {
    return DoubleStream.concat(Arrays.stream(densities), Arrays.stream(variances)).toArray();
  }

  /// Returns the model with `levels`, in the order of [#getLevels], each clamped to its bounds.
  NoiseModel withLevels(double[] levels, NominalPlant nominal, FitData data) {
    double[] newDensities = new double[densities.length];
    Arrays.setAll(
        newDensities,
        d ->
            Math.clamp(
                levels[d],
                computeDensity(nominal, data, d, MIN_RELATIVE_NOISE),
                computeDensity(nominal, data, d, MAX_RELATIVE_NOISE)));
    double[] newVariances = new double[variances.length];
    Arrays.setAll(
        newVariances,
        j ->
            Math.clamp(
                levels[densities.length + j],
                data.sensors.minNoiseVariances[j] / data.getAveragedRowCount(),
                MAX_VARIANCE_RATIO * data.sensors.noiseVariances[j]));
    return new NoiseModel(directions, newDensities, newVariances);
  }

  NoiseModel withDensities(IntToDoubleFunction density) {
    return new NoiseModel(
        directions, IntStream.range(0, densities.length).mapToDouble(density).toArray(), variances);
  }

  NoiseModel scaleVariances(double factor) {
    return new NoiseModel(
        directions,
        densities,
        Arrays.stream(variances).map(variance -> factor * variance).toArray());
  }
}
