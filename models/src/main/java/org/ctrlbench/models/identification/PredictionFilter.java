package org.ctrlbench.models.identification;

import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Runs predictors over one set of data, and keeps the trace of the latest pass.
final class PredictionFilter {
  /// The step of the forward difference with respect to the delay, as a fraction of a row.
  private static final double DELAY_DIFFERENCE_FRACTION = 0.01;

  final FitData data;
  final FilterTrace trace;

  private final NominalPlant nominal;
  private @Nullable ActuatorModel cachedActuator;
  private @Nullable InputSchedule cachedInputs;

  PredictionFilter(FitData data, Predictor predictor) {
    this.data = data;
    this.nominal = predictor.structure().nominal;
    this.trace =
        new FilterTrace(
            data.stepCount,
            nominal.n,
            data.sensors.measuredStates.length,
            predictor.noise().densities().length);
  }

  /// Returns the sums for the unknowns of `predictor`.
  NormalEquations runFilter(Predictor predictor) {
    return runFilter(predictor, List.of());
  }

  /// Returns the sums for the unknowns of `predictor`, followed by `candidates`.
  NormalEquations runFilter(Predictor predictor, List<Unknown> candidates) {
    List<Unknown> unknowns = concatenate(predictor, candidates);
    return runPass(predictor, new NormalEquations(unknowns, unknowns.size(), data.foldCount));
  }

  /// Returns the same sums in one fold, and without the products of two different candidates.
  NormalEquations screenCandidates(Predictor predictor, List<Unknown> candidates) {
    return runPass(
        predictor,
        new NormalEquations(concatenate(predictor, candidates), predictor.structure().size(), 1));
  }

  private static List<Unknown> concatenate(Predictor predictor, List<Unknown> candidates) {
    return Stream.concat(predictor.structure().unknowns.stream(), candidates.stream()).toList();
  }

  private NormalEquations runPass(Predictor predictor, NormalEquations sums) {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("Identification was interrupted.");
    }
    ActuatorModel actuator = predictor.actuator();
    InputSchedule inputs = getInputs(actuator);
    InputSchedule delayDerivatives = null;
    if (sums.unknowns.stream().anyMatch(unknown -> unknown.role() instanceof Unknown.Delay)) {
      double step = DELAY_DIFFERENCE_FRACTION * data.stepSeconds;
      delayDerivatives =
          new InputSchedule(nominal, data, actuator.withDelay(actuator.delaySeconds() + step));
      for (int k = 0; k < inputs.means.length; k++) {
        delayDerivatives.means[k] = (delayDerivatives.means[k] - inputs.means[k]) / step;
        delayDerivatives.slopes[k] = (delayDerivatives.slopes[k] - inputs.slopes[k]) / step;
      }
    }
    new FilterPass(data, predictor, sums, trace, inputs, delayDerivatives).filterData();
    return sums;
  }

  InputSchedule getInputs(ActuatorModel actuator) {
    if (cachedInputs == null || !actuator.equals(cachedActuator)) {
      cachedInputs = new InputSchedule(nominal, data, actuator);
      cachedActuator = actuator;
    }
    return cachedInputs;
  }

  /// Returns Σ e² / s for `predictor` under the gains and variances of the latest pass. This is the
  /// function that the pass's normal equations approximate. It is infinite if the model fails.
  double computeFixedGainError(Predictor predictor) {
    var integrator =
        new StepIntegrator(
            predictor.structure(), predictor.values(), getInputs(predictor.actuator()));
    int[] measuredStates = data.sensors.measuredStates;
    double[] offsets =
        predictor.structure().extractOffsets(predictor.values(), measuredStates.length);
    int n = nominal.n;
    double[] x = new double[n];
    double sum = 0;
    int step = 0;
    for (Series series : data.series) {
      for (int k = 0; k < series.getStepCount() && Double.isFinite(sum); k++, step++) {
        if (k == 0 || trace.failedSteps.get(step - 1)) {
          System.arraycopy(trace.states, step * n, x, 0, n);
          for (int j = 0; j < offsets.length; j++) {
            x[measuredStates[j]] = series.getMeasurement(j, k) - offsets[j];
          }
        }
        integrator.advanceState(x, step, series.getStepSeconds(k));
        for (int j = 0; j < offsets.length && !trace.failedSteps.get(step); j++) {
          int index = step * offsets.length + j;
          double error = series.getMeasurement(j, k + 1) - offsets[j] - x[measuredStates[j]];
          sum += error * error * trace.weights[index];
          for (int i = 0; i < n; i++) {
            x[i] += trace.gains[index * n + i] * error;
          }
        }
      }
    }
    integrator.reportUsage();
    return Double.isFinite(sum) ? sum : Double.POSITIVE_INFINITY;
  }
}
