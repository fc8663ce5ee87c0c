package org.ctrlbench.models.identification;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.ctrlbench.numerics.linalg.Matrices;

/// Validates a fit by simulation over many steps. Each fold is simulated with the values that fit
/// the other folds.
final class HeldOutSimulation {
  /// The horizon is this many slow time constants of the nominal loop, unless the plant is
  /// unstable.
  private static final double SLOW_TIME_CONSTANT_COUNT = 3;

  /// An unstable mode grows by at most e to this power within the horizon.
  private static final double MAX_GROWTH_EXPONENT = 2;

  private static final int MIN_HORIZON_STEP_COUNT = 5;

  /// The error of a simulation that is not finite, in standard deviations of the signal.
  private static final double MAX_NORMALIZED_ERROR = 10;

  final double horizonSeconds;
  final List<SimulatedSeries> series = new ArrayList<>();

  private final FitData data;
  private final FilterTrace trace;
  private final List<StepIntegrator> foldIntegrators = new ArrayList<>();
  private final List<double[]> foldOffsets = new ArrayList<>();

  /// Simulates the data of `filter`, whose latest pass must be that of `fit`.
  HeldOutSimulation(PredictionFilter filter, Fit fit) {
    this(filter, fit.predictor(), createFoldFits(fit.createQuadraticModel()));
  }

  /// Simulates each fold with the values that `foldValues` gives for its index.
  HeldOutSimulation(
      PredictionFilter filter, Predictor predictor, IntFunction<double[]> foldValues) {
    this.data = filter.data;
    this.trace = filter.trace;
    ModelStructure structure = predictor.structure();
    NominalPlant nominal = structure.nominal;
    double growthRate = Matrices.computeSpectralAbscissa(Matrices.fromRows(nominal.A));
    double seconds =
        Math.min(
            SLOW_TIME_CONSTANT_COUNT * nominal.getSlowTimeConstant(),
            data.computeTypicalSeriesSeconds());
    this.horizonSeconds =
        Math.max(
            MIN_HORIZON_STEP_COUNT * data.stepSeconds,
            growthRate > 0 ? Math.min(seconds, MAX_GROWTH_EXPONENT / growthRate) : seconds);
    InputSchedule inputs = filter.getInputs(predictor.actuator());
    for (int f = 0; f < data.foldCount; f++) {
      double[] values = foldValues.apply(f);
      foldIntegrators.add(new StepIntegrator(structure, values, inputs));
      foldOffsets.add(structure.extractOffsets(values, trace.sensorCount));
    }
    int firstStep = 0;
    for (Series rows : data.series) {
      series.add(simulateSeries(rows, firstStep));
      firstStep += rows.getStepCount();
    }
  }

  private static IntFunction<double[]> createFoldFits(QuadraticModel model) {
    return foldIndex ->
        model.toValues(model.minimizeWithoutFold(model.getCurrentSolution(), foldIndex));
  }

  private SimulatedSeries simulateSeries(Series rows, int firstStep) {
    int n = trace.n;
    int rowCount = rows.getStepCount() + 1;
    double[][] measured = new double[trace.sensorCount][rowCount];
    double[][] simulated = new double[trace.sensorCount][rowCount];
    for (int j = 0; j < measured.length; j++) {
      System.arraycopy(rows.block().measurements()[j], rows.firstRow(), measured[j], 0, rowCount);
      Arrays.fill(simulated[j], Double.NaN);
    }
    // The filter needs some rows to find the states without a sensor.
    int startRow = trace.sensorCount < n ? Math.min(rowCount / 2, 8 * n) : 0;
    IntStream.Builder restartRows = IntStream.builder();
    double[] x = new double[n];
    double endTime = Double.NEGATIVE_INFINITY;
    for (int k = startRow; k + 1 < rowCount; k++) {
      int step = firstStep + k;
      if (rows.getTime(k) >= endTime) {
        System.arraycopy(trace.states, step * n, x, 0, n);
        endTime = rows.getTime(k) + horizonSeconds - data.stepSeconds / 2;
        restartRows.add(k);
      }
      int foldIndex = data.getFoldIndex(step);
      foldIntegrators.get(foldIndex).advanceState(x, step, rows.getStepSeconds(k));
      for (int j = 0; j < measured.length; j++) {
        double reading = x[data.sensors.measuredStates[j]] + foldOffsets.get(foldIndex)[j];
        simulated[j][k + 1] = Double.isFinite(reading) ? reading : Double.NaN;
      }
    }
    return new SimulatedSeries(
        rows.block().logIndex(),
        IntStream.range(0, rowCount).mapToDouble(rows::getTime).toArray(),
        measured,
        simulated,
        restartRows.build().toArray());
  }

  /// Returns the norm of the unexplained fractions of all sensors.
  double computeOverallError() {
    return IntStream.range(0, trace.sensorCount)
        .mapToDouble(this::computeUnexplainedFraction)
        .reduce(0, Math::hypot);
  }

  /// Returns the root mean square error of one sensor, divided by its signal's standard deviation.
  double computeUnexplainedFraction(int sensorIndex) {
    double deviation = data.sensors.stateDeviations[data.sensors.measuredStates[sensorIndex]];
    double sumOfSquares = 0;
    int count = 0;
    for (SimulatedSeries rows : series) {
      for (int k = rows.restartRows()[0] + 1; k < rows.times().length; k++, count++) {
        double error =
            Math.abs(rows.simulated()[sensorIndex][k] - rows.measured()[sensorIndex][k])
                / deviation;
        sumOfSquares += Math.pow(error < MAX_NORMALIZED_ERROR ? error : MAX_NORMALIZED_ERROR, 2);
      }
    }
    return Math.sqrt(sumOfSquares / count);
  }
}
