package org.ctrlbench.models.identification;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.models.identification.IdentificationSummary.Estimate;
import org.ctrlbench.models.identification.IdentificationSummary.ExcludedStretch;
import org.ctrlbench.models.identification.IdentificationSummary.ParameterEstimate;
import org.ctrlbench.models.identification.IdentificationSummary.SensorEstimate;
import org.ctrlbench.models.identification.IdentificationSummary.Validation;
import org.ejml.simple.SimpleMatrix;

/// Converts a fit to an [IdentificationSummary].
final class FitSummarizer {
  /// A parameter is undetermined if the data leave this fraction of its prior deviation.
  private static final double UNDETERMINED_FRACTION = 0.3;

  /// A delay within this many standard errors, plus `ROUNDING_FRACTION` of a row, of a whole number
  /// of rows is rounded to it.
  private static final double ROUNDING_STANDARD_ERRORS = 2;

  private static final double ROUNDING_FRACTION = 0.03;

  private final FitData data;
  private final Predictor predictor;
  private final ModelStructure structure;
  private final NominalPlant nominal;
  private final SimpleMatrix covarianceFactor;

  /// Creates a summarizer for `fit`, which it passes through `filter`.
  FitSummarizer(PredictionFilter filter, Fit fit, List<Unknown> candidates) {
    this.data = fit.data();
    this.predictor = fit.predictor();
    this.structure = predictor.structure();
    this.nominal = structure.nominal;
    List<Unknown> undetectedDelay =
        candidates.stream()
            .filter(
                candidate -> candidate.role() instanceof Unknown.Delay && structure.delayIndex < 0)
            .toList();
    this.covarianceFactor =
        computeCovarianceFactor(
            new QuadraticModel(filter.runFilter(predictor, undetectedDelay), predictor.values()));
  }

  /// A delay that is too small to detect can still shift the parameters. Their errors allow for it,
  /// unless the data rule out half a row. It is the last unknown of `model`.
  private SimpleMatrix computeCovarianceFactor(QuadraticModel model) {
    int fittedCount = structure.size();
    if (model.unknowns.size() > fittedCount) {
      QuadraticModel.Solution solution =
          model.minimize(model.getAllIndices(), model.currentPoint, 0);
      SimpleMatrix factor = model.computeCovarianceFactor(solution);
      double bound =
          Math.abs(solution.point()[fittedCount]) + 2 * factor.getRow(fittedCount).normF();
      if (bound * model.unknowns.get(fittedCount).priorDeviation() > data.getRowSeconds() / 2) {
        return factor;
      }
    }
    return model.computeCovarianceFactor(
        new QuadraticModel.Solution(
            IntStream.range(0, fittedCount).toArray(), model.currentPoint, 0));
  }

  IdentificationSummary createSummary(List<Series> excludedSeries, HeldOutSimulation simulation) {
    List<SensorEstimate> sensors =
        IntStream.range(0, data.sensors.measuredStates.length)
            .mapToObj(this::summarizeSensor)
            .toList();
    var unexplained = new LinkedHashMap<String, Double>();
    for (int j = 0; j < sensors.size(); j++) {
      unexplained.put(sensors.get(j).state(), simulation.computeUnexplainedFraction(j));
    }
    return new IdentificationSummary(
        IntStream.range(0, nominal.parameterValues.length)
            .mapToObj(this::summarizeParameter)
            .toList(),
        structure.getTerms().stream()
            .map(term -> structure.library.describeTerm(term, getEstimate(term, 0)))
            .toList(),
        sensors,
        summarizeDelay(),
        predictor.actuator().interpolation(),
        getRowSeconds(),
        IntStream.range(0, nominal.n).mapToObj(this::computeProcessNoise).toList(),
        excludedSeries.stream()
            .map(series ->
                new ExcludedStretch(
                    series.block().logIndex(),
                    series.getTime(0),
                    series.getTime(series.getStepCount())))
            .toList(),
        (long) data.stepCount * data.getAveragedRowCount(),
        new Validation(simulation.horizonSeconds, unexplained));
  }

  private Estimate getEstimate(Unknown.Role role, double defaultValue) {
    int index = structure.findIndex(role);
    return index < 0
        ? new Estimate(defaultValue, 0)
        : new Estimate(
            predictor.values()[index],
            covarianceFactor.getRow(index).normF()
                * structure.unknowns.get(index).priorDeviation());
  }

  private ParameterEstimate summarizeParameter(int parameterIndex) {
    var role = new Unknown.Parameter(parameterIndex);
    Estimate estimate = getEstimate(role, nominal.parameterValues[parameterIndex]);
    int index = structure.findIndex(role);
    return new ParameterEstimate(
        nominal.equations.getParameterNames().get(parameterIndex),
        estimate.value(),
        estimate.standardError(),
        index >= 0 && covarianceFactor.getRow(index).normF() < UNDETERMINED_FRACTION);
  }

  private SensorEstimate summarizeSensor(int sensorIndex) {
    return new SensorEstimate(
        nominal.equations.getStateNames().get(data.sensors.measuredStates[sensorIndex]),
        Math.sqrt(predictor.noise().variances()[sensorIndex] * data.getAveragedRowCount()),
        getEstimate(new Unknown.Offset(sensorIndex), 0));
  }

  /// The times in a file are rounded, so their differences have spurious digits.
  private double getRowSeconds() {
    return new BigDecimal(data.getRowSeconds(), new MathContext(6)).doubleValue();
  }

  private Estimate summarizeDelay() {
    Estimate delay = getEstimate(new Unknown.Delay(), predictor.actuator().delaySeconds());
    double h = getRowSeconds();
    double rounded = Math.round(delay.value() / h) * h;
    double tolerance = ROUNDING_STANDARD_ERRORS * delay.standardError() + ROUNDING_FRACTION * h;
    // Where the error spans several rows, no whole number is more plausible than the estimate.
    return structure.delayIndex >= 0
            && Math.abs(delay.value() - rounded) < tolerance
            && tolerance < h / 2
        ? new Estimate(rounded, delay.standardError())
        : delay;
  }

  private double computeProcessNoise(int stateIndex) {
    NoiseModel noise = predictor.noise();
    return Math.sqrt(
        IntStream.range(0, noise.densities().length)
            .mapToDouble(d -> noise.densities()[d] * Math.pow(noise.directions()[d][stateIndex], 2))
            .sum());
  }
}
