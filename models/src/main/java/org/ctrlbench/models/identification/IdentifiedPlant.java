package org.ctrlbench.models.identification;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.LinkedHashMap;
import java.util.List;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.plant.TrimNotFoundException;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.PlantEstimate;
import org.ctrlbench.models.method.Status;

/// A plant that [PlantIdentifier] fitted to data.
public final class IdentifiedPlant {
  /// Sensor noise below this fraction of the half-range is rounding or integration error.
  private static final double NEGLIGIBLE_NOISE_FRACTION = 5e-5;

  /// A derived sample time is a multiple of the rows' spacing that keeps the delay within this many
  /// samples.
  private static final int MAX_DELAY_SAMPLE_COUNT = 32;

  private final Fit fit;
  private final List<Unknown> candidates;
  private final NominalPlant nominal;
  private final IdentificationSummary summary;
  private final DesignModel model;
  private final List<SimulatedSeries> simulatedSeries;
  private final double interpolationScoreMargin;

  /// Validates and summarizes `fit`.
  ///
  /// @throws LearningFailure if its model has no trim
  IdentifiedPlant(
      Fit fit,
      List<Unknown> candidates,
      List<Series> excludedSeries,
      double interpolationScoreMargin) {
    this.fit = fit;
    this.candidates = candidates;
    this.nominal = fit.predictor().structure().nominal;
    this.interpolationScoreMargin = interpolationScoreMargin;
    var filter = new PredictionFilter(fit.data(), fit.predictor());
    var summarizer = new FitSummarizer(filter, fit, candidates);
    var simulation = new HeldOutSimulation(filter, fit);
    this.simulatedSeries = List.copyOf(simulation.series);
    this.summary = summarizer.createSummary(excludedSeries, simulation);
    try {
      this.model = summary.applyToModel(nominal.problem.model()).withEquilibriumTrim();
    } catch (TrimNotFoundException e) {
      throw new LearningFailure(Status.INSUFFICIENT_DATA, IdentificationError.NO_TRIM, e);
    }
  }

  /// Returns the plant about its own trim. Its equations include the correction, and its states are
  /// the sensors' readings. It shares the access guard of the nominal model.
  public DesignModel model() {
    return model;
  }

  public IdentificationSummary summary() {
    return summary;
  }

  /// Returns the held-out simulation of each fitted series.
  public List<SimulatedSeries> getSimulatedSeries() {
    return simulatedSeries;
  }

  /// Returns by how much twice the log-likelihood favors the inferred interpolation of the input
  /// over the other; infinite if there was no choice.
  public double getInterpolationScoreMargin() {
    return interpolationScoreMargin;
  }

  /// Returns the model with its dead time and sensor noise, for the design of a state estimator.
  public PlantEstimate toPlantEstimate() {
    ScenarioSpec scenario = createTimingScenario(summary.inputDelay().value());
    var noise = new LinkedHashMap<String, Double>();
    for (IdentificationSummary.SensorEstimate sensor : summary.sensors()) {
      double halfRange =
          nominal.halfRanges[nominal.equations.getStateNames().indexOf(sensor.state())];
      if (sensor.noise() > NEGLIGIBLE_NOISE_FRACTION * halfRange) {
        noise.put(sensor.state(), roundToDigits(sensor.noise(), 2));
      }
    }
    return new PlantEstimate(
        model, noise.isEmpty() ? scenario : scenario.with(ScenarioSpec.MEASUREMENT_NOISE, noise));
  }

  /// Returns the scenario keys that replace the declared ones if the dead time is `delaySeconds`. A
  /// delay needs a sample time, which by default is that of the data.
  public ScenarioSpec createTimingScenario(double delaySeconds) {
    Scenario declared = nominal.problem.scenario();
    // A negative delay is a fault of the log, and not of the plant.
    double delay = Math.max(0, delaySeconds);
    boolean isSampled = declared.isSampled() || summary.inputDelay().value() > 0;
    if (!isSampled || delay == declared.getInputDelay() + declared.getMeasurementDelay()) {
      return ScenarioSpec.EMPTY;
    }
    ScenarioSpec timing =
        ScenarioSpec.EMPTY.with(
            ScenarioSpec.INPUT_DELAY,
            roundToDigits(Math.max(0, delay - declared.getMeasurementDelay()), 4));
    if (delay < declared.getMeasurementDelay()) {
      timing = timing.with(ScenarioSpec.MEASUREMENT_DELAY, delay);
    }
    double sampleTime =
        summary.rowSeconds()
            * Math.ceil(
                summary.inputDelay().value() / summary.rowSeconds() / MAX_DELAY_SAMPLE_COUNT);
    return declared.isSampled()
        ? timing
        : timing.with(ScenarioSpec.SAMPLE_TIME, roundToDigits(sampleTime, 3));
  }

  /// Creates the models that the data still allow.
  public List<PlausibleModel> createPlausibleModels() {
    return new PlausibleModelFactory(fit, candidates, summary, model.getFrame().getTrim())
        .createModels();
  }

  /// Returns whether the logs hold the whole state and the applied input of [#model] as they are.
  public boolean explainsRawLogs() {
    ActuatorModel actuator = fit.predictor().actuator();
    return summary.sensors().size() == nominal.n
        && summary.excludedStretches().isEmpty()
        && actuator.delaySeconds() == 0
        && actuator.timeConstant() == 0
        && actuator.gain() == 1;
  }

  /// Returns the fitted rows as a log of the whole state and the applied input, which is held
  /// between rows. A state without a sensor has its smoothed estimate. Each series is an episode.
  public Log reconstructLog() {
    PredictionFilter filter = runFilter();
    double[] states = new DisturbanceSmoother(filter).states;
    double[] inputs = filter.getInputs(fit.predictor().actuator()).means;
    int[] measuredStates = fit.data().sensors.measuredStates;
    int n = nominal.n;
    var builder = new Log.Builder("reconstructed log", n + nominal.m);
    double[] row = new double[n + nominal.m];
    int step = 0;
    for (Series series : fit.data().series) {
      builder.startEpisode();
      for (int k = 0; k < series.getStepCount(); k++, step++) {
        System.arraycopy(states, step * n, row, 0, n);
        System.arraycopy(inputs, step * nominal.m, row, n, nominal.m);
        for (int j = 0; j < measuredStates.length; j++) {
          row[measuredStates[j]] = series.getMeasurement(j, k);
        }
        builder.addRow(series.getTime(k), row);
      }
    }
    return builder.build(List.of());
  }

  /// A scenario is printed in the name of a plant, so it has only the digits that matter.
  private static double roundToDigits(double value, int digitCount) {
    return new BigDecimal(value, new MathContext(digitCount)).doubleValue();
  }

  /// The trace is not kept, because it is far larger than the data.
  private PredictionFilter runFilter() {
    var filter = new PredictionFilter(fit.data(), fit.predictor());
    filter.runFilter(fit.predictor());
    return filter;
  }
}
