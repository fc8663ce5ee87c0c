package org.ctrlbench.models.identification;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import org.ctrlbench.envs.log.InputInterpolation;
import org.ctrlbench.envs.math.Range;

/// Finds the dead time, which a local fit can miss, and the interpolation of the input.
final class TimingSearch {
  /// The longest delay is at most this fraction of a typical series.
  private static final double MAX_SERIES_FRACTION = 0.15;

  private static final int MAX_DELAY_STEP_COUNT = 400;
  private static final int MAX_LEAD_STEP_COUNT = 20;

  /// Beyond a few rows, each delay of the grid is this multiple of the previous one.
  private static final double GRID_RATIO = 1.3;

  /// A fit whose process noise is below this fraction of the rates cannot be missing a long delay.
  private static final double MIN_RELATIVE_MISFIT = 0.02;

  private static final double DELAY_PENALTY = 14;

  /// The outcome of the choice between a held and a smooth input.
  ///
  /// @param scoreMargin the difference between the scores of the two fits
  record InterpolationChoice(Fit selected, double scoreMargin) {}

  private final NominalPlant nominal;
  private final double minDelay;
  private final double maxDelay;
  private final Unknown delay;

  /// Creates a search about `declaredDelay`.
  ///
  /// @param allowsLead whether the delay may be negative
  TimingSearch(NominalPlant nominal, FitData data, double declaredDelay, boolean allowsLead) {
    this.nominal = nominal;
    double h = data.stepSeconds;
    double span =
        Math.min(
            MAX_SERIES_FRACTION * data.computeTypicalSeriesSeconds(),
            Math.clamp(2 * nominal.getSlowTimeConstant(), 20 * h, MAX_DELAY_STEP_COUNT * h));
    this.maxDelay = declaredDelay + Math.max(h, span);
    this.minDelay = allowsLead ? -Math.clamp(span, h, MAX_LEAD_STEP_COUNT * h) : 0;
    this.delay =
        new Unknown(
            new Unknown.Delay(),
            declaredDelay,
            maxDelay - minDelay,
            new Range(minDelay, maxDelay),
            DELAY_PENALTY);
  }

  Unknown getDelayUnknown() {
    return delay;
  }

  /// Returns `data` without the rows whose input is unknown for a delay near `delaySeconds`.
  static FitData trimData(FitData data, double delaySeconds) {
    double margin = data.stepSeconds + 0.1 * Math.abs(delaySeconds);
    return data.trimForDelays(
        delaySeconds < -data.stepSeconds ? delaySeconds - margin : 0, delaySeconds + margin);
  }

  /// Returns a fit with the best delay of a grid, refined; `initial` if that is no better.
  Fit searchDelay(Fit initial) {
    Predictor predictor = initial.predictor();
    if (predictor.noise().isProcessNoiseBelow(nominal, initial.data(), MIN_RELATIVE_MISFIT)) {
      return initial;
    }
    FitData gridData = initial.data().trimForDelays(minDelay, maxDelay);
    if (gridData.stepCount < initial.data().stepCount / 4) {
      return initial;
    }
    var gridFilter = new PredictionFilter(gridData, predictor);
    Predictor gridPredictor = predictor.includeUnknown(delay, delay.priorMean());
    Predictor best = gridPredictor;
    double bestCost = Double.POSITIVE_INFINITY;
    for (double seconds : createGrid(gridData.stepSeconds)) {
      double[] values = gridPredictor.values().clone();
      int delayIndex = gridPredictor.structure().delayIndex;
      values[delayIndex] = seconds;
      NormalEquations sums = gridFilter.runFilter(gridPredictor.withValues(values));
      // The other unknowns are refitted on the quadratic model.
      var model = new QuadraticModel(sums, values);
      int[] indices = Arrays.stream(model.getAllIndices()).filter(k -> k != delayIndex).toArray();
      double cost = sums.getDeviance() + model.minimizeWithinBounds(indices).cost();
      if (cost < bestCost - 1) {
        best = gridPredictor.withValues(values);
        bestCost = cost;
      }
    }
    double bestDelay = best.actuator().delaySeconds();
    if (bestDelay == delay.priorMean()) {
      return initial;
    }
    var filter = new PredictionFilter(trimData(initial.data(), bestDelay), predictor);
    double initialScore =
        new Fit(filter.data, predictor, filter.runFilter(predictor)).computeScore();
    Fit delayed = PredictionErrorFitter.fitPredictor(filter, restartParameters(best));
    return delayed.computeScore() < initialScore ? delayed : initial;
  }

  /// A fit with the wrong delay may have driven a gain to its bound, where the delay has no effect.
  private Predictor restartParameters(Predictor predictor) {
    double[] values = predictor.values().clone();
    for (int k = 0; k < values.length; k++) {
      Unknown unknown = predictor.structure().unknowns.get(k);
      if (unknown.role() instanceof Unknown.Parameter(int index)) {
        values[k] = nominal.parameterValues[index];
      }
    }
    return predictor.withValues(values);
  }

  /// Returns the declared delay, and then whole numbers of rows on both sides of it.
  private double[] createGrid(double h) {
    DoubleStream.Builder grid = DoubleStream.builder().add(delay.priorMean());
    for (long count = 1; count * h <= maxDelay - minDelay; ) {
      grid.add(delay.priorMean() + count * h).add(delay.priorMean() - count * h);
      count = Math.max(count + 1, Math.round(GRID_RATIO * count));
    }
    return grid.build().filter(delay.bounds()::contains).toArray();
  }

  /// Fits both interpolations, each with a delay if that is significant. A held input acts half a
  /// row later than a smooth one through the same values.
  InterpolationChoice chooseInterpolation(Fit fit) {
    var filter = new PredictionFilter(fit.data(), fit.predictor());
    boolean isHeld = fit.predictor().actuator().interpolation() == InputInterpolation.HELD;
    Predictor other =
        fit.predictor()
            .withInterpolation(isHeld ? InputInterpolation.SMOOTH : InputInterpolation.HELD);
    int delayIndex = other.structure().delayIndex;
    if (delayIndex >= 0) {
      double[] values = other.values().clone();
      double shift = (isHeld ? 1 : -1) * fit.data().getRowSeconds() / 2;
      values[delayIndex] = delay.bounds().clamp(values[delayIndex] + shift);
      other = other.withValues(values);
    }
    Fit otherFit = PredictionErrorFitter.fitPredictor(filter, other);
    Fit heldFit = selectDelay(filter, isHeld ? fit : otherFit);
    Fit smoothFit = selectDelay(filter, isHeld ? otherFit : fit);
    double margin = smoothFit.computeScore() - heldFit.computeScore();
    // Two fits with a delay differ only within a row, so a whole number of rows decides a tie.
    boolean isTie =
        Math.abs(margin) < DELAY_PENALTY
            && smoothFit.predictor().structure().delayIndex >= 0
            && heldFit.predictor().structure().delayIndex >= 0;
    boolean prefersHeld = isTie ? computeRowFraction(heldFit) < 0.3 : margin >= 0;
    return prefersHeld
        ? new InterpolationChoice(heldFit, Math.abs(margin))
        : new InterpolationChoice(smoothFit, Math.abs(margin));
  }

  /// Returns the distance of the delay from a whole number of rows, in rows.
  private static double computeRowFraction(Fit fit) {
    return Math.abs(
        Math.IEEEremainder(
            fit.predictor().actuator().delaySeconds() / fit.data().getRowSeconds(), 1));
  }

  private Fit selectDelay(PredictionFilter filter, Fit fit) {
    return TermSelector.selectUnknowns(filter, fit, List.of(delay));
  }
}
