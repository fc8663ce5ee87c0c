package org.ctrlbench.models.identification;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.numerics.linalg.Matrices;
import org.jspecify.annotations.Nullable;

/// One pass of an extended Kalman filter over the data. Beside the state it propagates X = ∂x̂/∂θ
/// for fixed gains, which gives the gradient of each prediction. That gradient depends on past rows
/// only, so the estimate is consistent under feedback.
final class FilterPass {
  /// The deviance of each sensor in a step at which the model is not finite.
  private static final double FAILURE_COST = 100;

  private final FitData data;
  private final Predictor predictor;
  private final NominalPlant nominal;
  private final FilterTrace trace;
  private final InputSchedule inputs;
  private final @Nullable InputSchedule delayDerivatives;
  private final StepIntegrator integrator;
  private final NormalEquations sums;
  private final int n;
  private final int size;
  private final int delayColumn;
  private final double[] offsets;

  /// For each sensor, the column of its offset, or −1.
  private final int[] offsetColumns;

  /// The terms that are not in the equations yet: their columns, targets and features.
  private final int[] termColumns;

  private final int[] termTargets;
  private final int[] termFeatures;
  private final double[] x;
  private final double[] P;

  /// These have one array for each row, so that loops over a row are vectorized.
  private double[][] X;

  private double[][] nextX;
  private final double[] psi;
  private final double[] gain;
  private final double[] workspace;
  private final double[] midpoint;
  private final double[] meanInput;
  private final double[] featureValues;
  private final double[] targetResponses;

  /// Creates a pass that accumulates `sums`, whose unknowns are those of `predictor` followed by
  /// any candidates, which have their prior means as values.
  FilterPass(
      FitData data,
      Predictor predictor,
      NormalEquations sums,
      FilterTrace trace,
      InputSchedule inputs,
      @Nullable InputSchedule delayDerivatives) {
    ModelStructure structure = predictor.structure();
    this.data = data;
    this.predictor = predictor;
    this.nominal = structure.nominal;
    this.trace = trace;
    this.inputs = inputs;
    this.delayDerivatives = delayDerivatives;
    this.integrator = new StepIntegrator(structure, predictor.values(), inputs);
    this.sums = sums;
    this.n = nominal.n;
    this.size = sums.unknowns.size();
    List<Unknown.Role> roles = sums.unknowns.stream().map(Unknown::role).toList();
    this.delayColumn = roles.indexOf(new Unknown.Delay());
    this.offsets = structure.extractOffsets(predictor.values(), trace.sensorCount);
    this.offsetColumns =
        IntStream.range(0, offsets.length).map(j -> roles.indexOf(new Unknown.Offset(j))).toArray();
    this.termColumns =
        IntStream.range(structure.size(), size)
            .filter(c -> roles.get(c) instanceof Unknown.Term)
            .toArray();
    this.termTargets =
        Arrays.stream(termColumns).map(c -> ((Unknown.Term) roles.get(c)).targetIndex()).toArray();
    this.termFeatures =
        Arrays.stream(termColumns).map(c -> ((Unknown.Term) roles.get(c)).featureIndex()).toArray();
    this.x = new double[n];
    this.P = new double[n * n];
    this.X = new double[n][size];
    this.nextX = new double[n][size];
    this.psi = new double[size];
    this.gain = new double[n];
    this.workspace = new double[n * n];
    this.midpoint = new double[n];
    this.meanInput = new double[nominal.m];
    this.featureValues = new double[structure.library.getFeatureCount()];
    this.targetResponses = new double[n + nominal.m];
  }

  void filterData() {
    trace.failedSteps.clear();
    int firstStep = 0;
    for (Series series : data.series) {
      restartFilter(series, 0);
      for (int k = 0; k < series.getStepCount(); k++) {
        filterStep(series, k, firstStep + k);
      }
      firstStep += series.getStepCount();
    }
    integrator.reportUsage();
  }

  private void filterStep(Series series, int offset, int step) {
    System.arraycopy(x, 0, trace.states, step * n, n);
    System.arraycopy(P, 0, trace.covariances, step * n * n, n * n);
    double h = series.getStepSeconds(offset);
    integrator.advanceLinearized(x, step, h, delayDerivatives);
    predictCovariance(step, h);
    if (!Matrices.isFinite(x) || !Matrices.isFinite(P)) {
      trace.failedSteps.set(step);
      sums.failedStepCount++;
      sums.logVarianceSum += FAILURE_COST * offsets.length;
      restartFilter(series, offset + 1);
      return;
    }
    predictSensitivities(step);
    int foldIndex = sums.getFoldCount() == 1 ? 0 : data.getFoldIndex(step);
    for (int j = 0; j < offsets.length; j++) {
      applyMeasurement(j, series.getMeasurement(j, offset + 1), step, foldIndex);
    }
  }

  /// Sets the measured states to one row. The others are at the trim, uncertain by a half-range.
  private void restartFilter(Series series, int offset) {
    Arrays.fill(P, 0);
    for (int i = 0; i < n; i++) {
      Arrays.fill(X[i], 0);
      int j = data.sensors.findSensorIndex(i);
      x[i] = j < 0 ? nominal.trim.getState(i) : series.getMeasurement(j, offset) - offsets[j];
      P[i * n + i] = j < 0 ? Math.pow(nominal.halfRanges[i], 2) : predictor.noise().variances()[j];
      if (j >= 0 && offsetColumns[j] >= 0) {
        X[i][offsetColumns[j]] = -1;
      }
    }
  }

  /// P ← Φ P Φᵀ + Σ density · v vᵀ, where v = W direction / √h is the effect of held noise.
  private void predictCovariance(int step, double h) {
    System.arraycopy(integrator.transition, 0, trace.transitions, step * n * n, n * n);
    FlatMatrices.transformSymmetric(n, integrator.transition, P, workspace);
    NoiseModel noise = predictor.noise();
    double[] vectors = trace.noiseVectors;
    double scale = 1 / Math.sqrt(h);
    for (int d = 0; d < trace.directionCount; d++) {
      int start = (step * trace.directionCount + d) * n;
      for (int i = 0; i < n; i++) {
        double sum = d < n ? integrator.integral[i * n + d] : 0;
        for (int k = 0; d >= n && k < n; k++) {
          sum += integrator.integral[i * n + k] * noise.directions()[d][k];
        }
        vectors[start + i] = scale * sum;
      }
      for (int i = 0; i < n; i++) {
        double factor = noise.densities()[d] * vectors[start + i];
        for (int k = 0; factor != 0 && k < n; k++) {
          P[i * n + k] += factor * vectors[start + k];
        }
      }
    }
  }

  /// X ← Φ X + ∂x⁺/∂θ
  private void predictSensitivities(int step) {
    for (int i = 0; i < n; i++) {
      Arrays.fill(nextX[i], 0);
      for (int k = 0; k < n; k++) {
        FlatMatrices.addScaled(integrator.transition[i * n + k], X[k], nextX[i]);
      }
    }
    double[][] previous = X;
    X = nextX;
    nextX = previous;
    int q = predictor.structure().coefficientCount;
    for (int i = 0; i < n; i++) {
      for (int c = 0; c < q; c++) {
        X[i][c] += integrator.sensitivity[i * (q + 1) + c];
      }
      if (delayColumn >= 0) {
        X[i][delayColumn] += integrator.sensitivity[i * (q + 1) + q];
      }
    }
    if (termColumns.length > 0) {
      addCandidateTerms(step);
    }
  }

  private void addCandidateTerms(int step) {
    int m = nominal.m;
    for (int i = 0; i < n; i++) {
      midpoint[i] = (trace.states[step * n + i] + x[i]) / 2;
    }
    System.arraycopy(inputs.means, step * m, meanInput, 0, m);
    predictor.structure().library.evaluateFeatures(midpoint, meanInput, featureValues);
    for (int k = 0; k < featureValues.length; k++) {
      featureValues[k] = Double.isFinite(featureValues[k]) ? featureValues[k] : 0;
    }
    for (int i = 0; i < n; i++) {
      // The row i of [W, W g]
      System.arraycopy(integrator.integral, i * n, targetResponses, 0, n);
      for (int l = 0; l < m; l++) {
        double sum = 0;
        for (int k = 0; k < n; k++) {
          sum += targetResponses[k] * integrator.inputGain[k * m + l];
        }
        targetResponses[n + l] = sum;
      }
      for (int t = 0; t < termColumns.length; t++) {
        X[i][termColumns[t]] += targetResponses[termTargets[t]] * featureValues[termFeatures[t]];
      }
    }
  }

  /// The sensors' noises are independent, so their readings are applied one at a time.
  private void applyMeasurement(int sensorIndex, double reading, int step, int foldIndex) {
    int j = data.sensors.measuredStates[sensorIndex];
    double R = predictor.noise().variances()[sensorIndex];
    double s = Math.max(0, P[j * n + j]) + R;
    double error = reading - offsets[sensorIndex] - x[j];
    System.arraycopy(X[j], 0, psi, 0, size);
    if (offsetColumns[sensorIndex] >= 0) {
      psi[offsetColumns[sensorIndex]] += 1;
    }
    sums.addPrediction(foldIndex, psi, error, 1 / s);
    sums.logVarianceSum += Math.log(s);
    for (int i = 0; i < n; i++) {
      gain[i] = P[i * n + j] / s;
    }
    for (int i = 0; i < n; i++) {
      double K = gain[i];
      x[i] += K * error;
      FlatMatrices.addScaled(-K, psi, X[i]);
      for (int k = 0; K != 0 && k < n; k++) {
        P[i * n + k] -= K * gain[k] * s;
      }
    }
    // The subtraction cancels in the sensor's own row and column, where the result is K R.
    for (int i = 0; i < n; i++) {
      P[i * n + j] = gain[i] * R;
      P[j * n + i] = gain[i] * R;
    }
    int index = step * trace.sensorCount + sensorIndex;
    System.arraycopy(gain, 0, trace.gains, index * n, n);
    trace.errors[index] = error;
    trace.weights[index] = 1 / s;
  }
}
