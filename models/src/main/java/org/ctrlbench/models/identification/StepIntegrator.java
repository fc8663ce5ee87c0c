package org.ctrlbench.models.identification;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Advances the model over one step of a log, and linearizes that step. Matrices are row-major.
///
/// The adaptive solvers are not used here: a fit restarts at every row, needs the transition
/// matrix, and must be a smooth function of the unknowns. A step is split into Runge-Kutta
/// substeps, or for a stiff plant into exponential Euler substeps, which are exact if it is linear.
final class StepIntegrator {
  /// The largest product of a Runge-Kutta substep and the spectral radius.
  private static final double MAX_NORMALIZED_STEP = 0.6;

  private static final int MAX_EXPLICIT_SUBSTEP_COUNT = 8;
  private static final int EXPONENTIAL_SUBSTEP_COUNT = 4;
  private static final int MAX_BISECTION_DEPTH = 4;

  /// A substep is bisected if the second difference of its stage derivatives exceeds this fraction
  /// of their first difference, as it does at a steep term or near the stability limit.
  private static final double MAX_RELATIVE_CURVATURE = 0.4;

  /// An error below this fraction of the half-ranges causes no bisection.
  private static final double ABSOLUTE_TOLERANCE = 1e-5;

  /// ∂x⁺/∂x.
  final double[] transition;

  /// ∂x⁺/∂d for a constant term d that is added to dx/dt.
  final double[] integral;

  /// ∂x⁺/∂θ, with one more column for the delay.
  final double[] sensitivity;

  /// ∂F/∂u in the last substep.
  final double[] inputGain;

  private final ModelStructure structure;
  private final int n;
  private final int m;
  private final int columnCount;
  private final double[] inverseHalfRanges;
  private final double[] u;
  private final double[][] stages;
  private final double[] point;
  private final double[] substepStart;
  private final double[] jacobians;
  private final double[] A;
  private final double[] substepTransition;
  private final double[] substepIntegral;
  private final double[] forcing;
  private final double[] workspace;
  private double exponentialSeconds = Double.NaN;
  private final double[] values;
  private final InputSchedule inputs;
  private long evaluationCount;
  private long jacobianEvaluationCount;
  private int inputOffset;
  private double stepSeconds;

  StepIntegrator(ModelStructure structure, double[] values, InputSchedule inputs) {
    this.structure = structure;
    this.values = values;
    this.inputs = inputs;
    this.n = structure.nominal.n;
    this.m = structure.nominal.m;
    this.columnCount = structure.coefficientCount + 1;
    this.inverseHalfRanges = Arrays.stream(structure.nominal.halfRanges).map(r -> 1 / r).toArray();
    this.transition = new double[n * n];
    this.integral = new double[n * n];
    this.sensitivity = new double[n * columnCount];
    this.inputGain = new double[n * m];
    this.u = new double[m];
    this.stages = new double[4][n];
    this.point = new double[n];
    this.substepStart = new double[n];
    this.jacobians = new double[n * (n + m + structure.coefficientCount)];
    this.A = new double[n * n];
    this.substepTransition = new double[n * n];
    this.substepIntegral = new double[n * n];
    this.forcing = new double[n * columnCount];
    this.workspace = new double[n * Math.max(n, columnCount)];
  }

  /// Advances `x` over the step `stepIndex`, which lasts `h` seconds.
  void advanceState(double[] x, int stepIndex, double h) {
    int substepCount = startStep(stepIndex, h);
    for (int k = 0; k < substepCount; k++) {
      advanceSubstep(x, k * h / substepCount, h / substepCount);
    }
  }

  /// Advances `x` likewise, and sets the step's matrices.
  ///
  /// @param delayDerivatives the derivative of the inputs with respect to the delay, or null
  void advanceLinearized(
      double[] x, int stepIndex, double h, @Nullable InputSchedule delayDerivatives) {
    int substepCount = startStep(stepIndex, h);
    double substepSeconds = h / substepCount;
    for (int k = 0; k < substepCount; k++) {
      System.arraycopy(x, 0, substepStart, 0, n);
      advanceSubstep(x, k * substepSeconds, substepSeconds);
      for (int i = 0; i < n; i++) {
        point[i] = (substepStart[i] + x[i]) / 2;
      }
      double middle = (k + 0.5) * substepSeconds;
      linearizeAt(point, middle, substepSeconds);
      computeForcing(middle, substepSeconds, delayDerivatives);
      if (k == 0) {
        System.arraycopy(substepTransition, 0, transition, 0, n * n);
        System.arraycopy(substepIntegral, 0, integral, 0, n * n);
        FlatMatrices.multiply(n, columnCount, substepIntegral, forcing, sensitivity);
      } else {
        applySubstepTransition(transition, n);
        applySubstepTransition(integral, n);
        FlatMatrices.addScaled(1, substepIntegral, integral);
        applySubstepTransition(sensitivity, columnCount);
        FlatMatrices.addProduct(n, columnCount, substepIntegral, forcing, sensitivity);
      }
    }
  }

  /// Adds the evaluations of F and of its Jacobians to the model's usage counts.
  void reportUsage() {
    structure.nominal.problem.model().countEvaluations(evaluationCount, jacobianEvaluationCount);
  }

  /// Returns the number of substeps.
  private int startStep(int stepIndex, double h) {
    inputOffset = stepIndex * m;
    stepSeconds = h;
    return isStiff()
        ? EXPONENTIAL_SUBSTEP_COUNT
        : 1 + (int) (structure.nominal.spectralRadius * h / MAX_NORMALIZED_STEP);
  }

  private boolean isStiff() {
    return structure.nominal.spectralRadius * stepSeconds
        >= MAX_EXPLICIT_SUBSTEP_COUNT * MAX_NORMALIZED_STEP;
  }

  private void advanceSubstep(double[] x, double start, double h) {
    if (!isStiff()) {
      advanceRungeKutta(x, start, h, 0);
      return;
    }
    // x⁺ = x + ∫ exp(A s) ds F(x)
    linearizeAt(x, start + h / 2, h);
    evaluateDerivative(x, start + h / 2, stages[0]);
    FlatMatrices.addProduct(n, 1, substepIntegral, stages[0], x);
  }

  private void advanceRungeKutta(double[] x, double start, double h, int depth) {
    evaluateDerivative(x, start, stages[0]);
    for (int stage = 1; stage < 4; stage++) {
      double offset = stage < 3 ? h / 2 : h;
      for (int i = 0; i < n; i++) {
        point[i] = x[i] + offset * stages[stage - 1][i];
      }
      evaluateDerivative(point, start + offset, stages[stage]);
    }
    double curvature = 0;
    double change = 0;
    for (int i = 0; i < n; i++) {
      double secondDifference = stages[0][i] - stages[1][i] - stages[2][i] + stages[3][i];
      curvature += Math.abs(secondDifference) * inverseHalfRanges[i];
      change += Math.abs(stages[3][i] - stages[0][i]) * inverseHalfRanges[i];
    }
    if (depth < MAX_BISECTION_DEPTH
        && curvature > MAX_RELATIVE_CURVATURE * change
        && h * curvature > 6 * ABSOLUTE_TOLERANCE) {
      advanceRungeKutta(x, start, h / 2, depth + 1);
      advanceRungeKutta(x, start + h / 2, h / 2, depth + 1);
      return;
    }
    for (int i = 0; i < n; i++) {
      x[i] += h / 6 * (stages[0][i] + 2 * (stages[1][i] + stages[2][i]) + stages[3][i]);
    }
  }

  private void evaluateDerivative(double[] x, double time, double[] derivative) {
    setInput(time);
    structure.derivativeFunction.evaluate(x, u, values, derivative);
    evaluationCount++;
  }

  private void setInput(double time) {
    for (int l = 0; l < m; l++) {
      u[l] =
          inputs.means[inputOffset + l] + inputs.slopes[inputOffset + l] * (time - stepSeconds / 2);
    }
  }

  /// Sets A, the input gain and the substep's matrices. A derivative that does not exist is 0.
  private void linearizeAt(double[] x, double time, double h) {
    setInput(time);
    structure.jacobianFunction.evaluate(x, u, values, jacobians);
    jacobianEvaluationCount++;
    for (int k = 0; k < jacobians.length; k++) {
      jacobians[k] = Double.isFinite(jacobians[k]) ? jacobians[k] : 0;
    }
    System.arraycopy(jacobians, n * n, inputGain, 0, n * m);
    if (!(Math.abs(h - exponentialSeconds) <= 1e-9 * h)
        || !Arrays.equals(jacobians, 0, n * n, A, 0, n * n)) {
      System.arraycopy(jacobians, 0, A, 0, n * n);
      exponentialSeconds = h;
      computeExponential(h);
    }
  }

  /// Sets Φ = exp(A h) and W = ∫ exp(A s) ds, by a Taylor series with scaling and squaring.
  private void computeExponential(double h) {
    double[] halfRanges = structure.nominal.halfRanges;
    double norm = 0;
    for (int i = 0; i < n; i++) {
      double rowSum = 0;
      for (int j = 0; j < n; j++) {
        rowSum += Math.abs(A[i * n + j]) * halfRanges[j];
      }
      norm = Math.max(norm, h * rowSum * inverseHalfRanges[i]);
    }
    int squaringCount = Math.clamp(Math.getExponent(norm) + 2, 0, 60);
    double scaledStep = Math.scalb(h, -squaringCount);
    // W = h (I + A h/2 (I + A h/3 (…)))
    FlatMatrices.setIdentity(n, scaledStep, substepIntegral);
    for (int order = isStiff() ? 7 : norm < 0.05 ? 2 : 4; order >= 2; order--) {
      FlatMatrices.multiply(n, n, A, substepIntegral, workspace);
      FlatMatrices.setIdentity(n, scaledStep, substepIntegral);
      FlatMatrices.addScaled(scaledStep / order, workspace, substepIntegral);
    }
    FlatMatrices.setIdentity(n, 1, substepTransition);
    FlatMatrices.addProduct(n, n, A, substepIntegral, substepTransition);
    for (int k = 0; k < squaringCount; k++) {
      FlatMatrices.multiply(n, n, substepTransition, substepIntegral, workspace);
      FlatMatrices.addScaled(1, workspace, substepIntegral);
      applySubstepTransition(substepTransition, n);
    }
  }

  private void applySubstepTransition(double[] matrix, int matrixColumnCount) {
    FlatMatrices.multiply(n, matrixColumnCount, substepTransition, matrix, workspace);
    System.arraycopy(workspace, 0, matrix, 0, n * matrixColumnCount);
  }

  /// Sets ∂F/∂θ, and the mean of g ∂u/∂τ, to which the input's slope adds −(h²/12) A g ∂slope/∂τ.
  private void computeForcing(double time, double h, @Nullable InputSchedule delayDerivatives) {
    int q = columnCount - 1;
    for (int i = 0; i < n; i++) {
      System.arraycopy(jacobians, n * (n + m) + i * q, forcing, i * columnCount, q);
    }
    if (delayDerivatives == null) {
      return;
    }
    for (int i = 0; i < n; i++) {
      double mean = 0;
      point[i] = 0;
      for (int l = 0; l < m; l++) {
        double slope = delayDerivatives.slopes[inputOffset + l];
        double gain = inputGain[i * m + l];
        mean += gain * (delayDerivatives.means[inputOffset + l] + slope * (time - stepSeconds / 2));
        point[i] += gain * slope;
      }
      forcing[i * columnCount + q] = mean;
    }
    for (int i = 0; i < n && !isStiff(); i++) {
      for (int j = 0; j < n; j++) {
        forcing[i * columnCount + q] -= h * h / 12 * A[i * n + j] * point[j];
      }
    }
  }
}
