package org.ctrlbench.models.identification;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.ctrlbench.envs.expr.CompiledFunction;

/// Finds the stretches in which an unrecorded force acted on the plant.
///
/// The smoother estimates the term w that must be added to dx/dt for the model to follow the data.
/// A stretch is disturbed if w is far outside its usual scatter, and too large to be a modest error
/// of the terms that the model has.
final class DisturbanceDetector {
  /// The process noise of the smoother, relative to the rates. It sets the time resolution.
  private static final double RELATIVE_NOISE = 0.1;

  /// A stretch reaches this many robust standard deviations.
  private static final double PEAK_THRESHOLD = 5.5;

  /// It extends on both sides until w is below this many, or below this fraction of its peak.
  private static final double EDGE_THRESHOLD = 2;

  private static final double EDGE_PEAK_FRACTION = 0.03;

  /// Its peak exceeds this fraction of the model's terms at that time, and of their typical size.
  private static final double MIN_LOCAL_FRACTION = 0.15;

  private static final double MIN_TYPICAL_FRACTION = 0.05;

  /// If more of the data would be excluded, the model is at fault and nothing is.
  private static final double MAX_EXCLUDED_FRACTION = 0.5;

  /// The median absolute value of a standard normal variable.
  private static final double NORMAL_MEDIAN_DEVIATION = 0.6745;

  private final PredictionFilter filter;
  private final FitData data;
  private final Predictor predictor;
  private final NominalPlant nominal;
  private final DisturbanceSmoother smoother;
  private final int halfWindow;

  private DisturbanceDetector(PredictionFilter filter, Predictor fitted) {
    this.filter = filter;
    this.data = filter.data;
    this.nominal = fitted.structure().nominal;
    NoiseModel noise = fitted.noise();
    this.predictor =
        fitted.withNoise(
            noise.withDensities(d ->
                d < nominal.n && nominal.isExact[d]
                    ? noise.densities()[d]
                    : noise.computeDensity(nominal, data, d, RELATIVE_NOISE)));
    filter.runFilter(predictor);
    this.smoother = new DisturbanceSmoother(filter);
    this.halfWindow =
        Math.clamp(
            Math.round(nominal.getFastTimeConstant() / data.stepSeconds / 2),
            2,
            Math.max(2, data.stepCount / 200));
  }

  /// Returns the indices of the steps of the data of `filter` that `predictor` cannot follow.
  static BitSet findDisturbedSteps(PredictionFilter filter, Predictor predictor) {
    return markSteps(filter, predictor, false);
  }

  /// Returns the runs of `excludedSteps` that are worth reporting: those that are not explained by
  /// the plant sticking, which smoothed friction cannot do.
  static List<Series> findReportedRuns(FitData data, Predictor predictor, BitSet excludedSteps) {
    if (excludedSteps.isEmpty()) {
      return List.of();
    }
    var filter = new PredictionFilter(data, predictor);
    BitSet sticking = markSteps(filter, predictor, false);
    BitSet forced = markSteps(filter, predictor, true);
    var reported = (BitSet) excludedSteps.clone();
    for (int first = excludedSteps.nextSetBit(0); first >= 0; ) {
      int end = excludedSteps.nextClearBit(first);
      if (forced.get(first, end).isEmpty() && !sticking.get(first, end).isEmpty()) {
        reported.clear(first, end);
      }
      first = excludedSteps.nextSetBit(end);
    }
    return data.findRuns(reported, true);
  }

  private static BitSet markSteps(
      PredictionFilter filter, Predictor predictor, boolean ignoresSticking) {
    var detector = new DisturbanceDetector(filter, predictor);
    double[][] magnitudes = detector.computeTermMagnitudes();
    var steps = new BitSet();
    for (int i = 0; i < detector.nominal.n; i++) {
      if (!detector.nominal.isExact[i]) {
        detector.markEquation(i, detector.averageLocally(magnitudes[i]), ignoresSticking, steps);
      }
    }
    return steps.cardinality() > MAX_EXCLUDED_FRACTION * filter.data.stepCount
        ? new BitSet()
        : steps;
  }

  private void markEquation(
      int stateIndex, double[] termMagnitudes, boolean ignoresSticking, BitSet steps) {
    double[] w = averageLocally(computeDisturbances(stateIndex));
    double median = computeMedian(w);
    Arrays.setAll(w, k -> Math.abs(w[k] - median));
    double deviation = computeMedian(w) / NORMAL_MEDIAN_DEVIATION;
    double minPeak =
        Math.max(
            PEAK_THRESHOLD * deviation, MIN_TYPICAL_FRACTION * data.sensors.rateScales[stateIndex]);
    minPeak = ignoresSticking ? Math.max(minPeak, computeFrictionBound(stateIndex)) : minPeak;
    int firstStep = 0;
    for (Series series : data.series) {
      int endStep = firstStep + series.getStepCount();
      for (int k = firstStep; k < endStep; k++) {
        if (w[k] > minPeak && w[k] > MIN_LOCAL_FRACTION * termMagnitudes[k]) {
          int first = k;
          double peak = w[k];
          for (; k + 1 < endStep && w[k + 1] > computeEdge(deviation, peak); k++) {
            peak = Math.max(peak, w[k + 1]);
          }
          while (first > firstStep && w[first - 1] > computeEdge(deviation, peak)) {
            first--;
          }
          steps.set(Math.max(firstStep, first - halfWindow), Math.min(endStep, k + 1 + halfWindow));
        }
      }
      firstStep = endStep;
    }
  }

  /// Returns the size of the fitted friction in one equation. While the plant sticks, the smoothed
  /// friction is wrong by up to that, which is no disturbance.
  private double computeFrictionBound(int stateIndex) {
    ModelStructure structure = predictor.structure();
    double bound = 0;
    for (Unknown.Term term : structure.getTerms()) {
      if (structure.library.getFeature(term).frictionStateIndex() >= 0) {
        int target = term.targetIndex();
        double gain =
            target < nominal.n
                ? (target == stateIndex ? 1 : 0)
                : nominal.B[stateIndex][target - nominal.n];
        bound += Math.abs(gain * predictor.values()[structure.findIndex(term)]);
      }
    }
    return bound;
  }

  private static double computeEdge(double deviation, double peak) {
    return Math.max(EDGE_THRESHOLD * deviation, EDGE_PEAK_FRACTION * peak);
  }

  private double[] computeDisturbances(int stateIndex) {
    NoiseModel noise = predictor.noise();
    int directionCount = noise.densities().length;
    double[] w = new double[data.stepCount];
    int step = 0;
    for (Series series : data.series) {
      for (int k = 0; k < series.getStepCount(); k++, step++) {
        for (int d = 0; d < directionCount; d++) {
          w[step] +=
              noise.directions()[d][stateIndex]
                  * noise.densities()[d]
                  * smoother.directionScores[step * directionCount + d];
        }
        w[step] /= Math.sqrt(series.getStepSeconds(k));
      }
    }
    return w;
  }

  /// Returns |F(x, ue)| + |F(x, u) − F(x, ue)| for each equation and step.
  private double[][] computeTermMagnitudes() {
    int n = nominal.n;
    double[][] magnitudes = new double[n][data.stepCount];
    double[] means = filter.getInputs(predictor.actuator()).means;
    double[] x = new double[n];
    double[] u = new double[nominal.m];
    double[] trimInput = nominal.trim.u();
    double[] drift = new double[n];
    double[] derivative = new double[n];
    CompiledFunction function = predictor.structure().derivativeFunction;
    for (int step = 0; step < data.stepCount; step++) {
      System.arraycopy(smoother.states, step * n, x, 0, n);
      System.arraycopy(means, step * u.length, u, 0, u.length);
      function.evaluate(x, trimInput, predictor.values(), drift);
      function.evaluate(x, u, predictor.values(), derivative);
      for (int i = 0; i < n; i++) {
        double magnitude = Math.abs(drift[i]) + Math.abs(derivative[i] - drift[i]);
        magnitudes[i][step] = Double.isFinite(magnitude) ? magnitude : 0;
      }
    }
    return magnitudes;
  }

  /// Returns the centered moving average within each series.
  private double[] averageLocally(double[] values) {
    double[] cumulative = new double[values.length + 1];
    for (int k = 0; k < values.length; k++) {
      cumulative[k + 1] = cumulative[k] + values[k];
    }
    double[] averages = new double[values.length];
    int firstStep = 0;
    for (Series series : data.series) {
      int endStep = firstStep + series.getStepCount();
      for (int k = firstStep; k < endStep; k++) {
        int from = Math.max(firstStep, k - halfWindow);
        int to = Math.min(endStep, k + 1 + halfWindow);
        averages[k] = (cumulative[to] - cumulative[from]) / (2 * halfWindow + 1);
      }
      firstStep = endStep;
    }
    return averages;
  }

  private static double computeMedian(double[] values) {
    double[] sorted = values.clone();
    Arrays.sort(sorted);
    return sorted[sorted.length / 2];
  }
}
