package org.ctrlbench.models.identification;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.expr.ExprPrinter;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;
import org.ejml.simple.SimpleMatrix;

/// Rejects logs that contradict an equation without parameters, as a sensor with the wrong sign or
/// unit does. It compares Δxᵢ with ∫ Fᵢ dt over windows, where every variable of Fᵢ is measured.
final class ExactEquationCheck {
  /// The ratio of the two sides may differ from 1 by this factor.
  private static final double MAX_RATIO = 1.3;

  /// Below this squared correlation of the two sides, the ratio is not determined.
  private static final double MIN_SQUARED_CORRELATION = 0.5;

  private static final int MIN_WINDOW_COUNT = 12;

  private ExactEquationCheck() {}

  /// Checks each exact equation, given the applied `inputs`.
  ///
  /// @throws LearningFailure if the data contradict one
  static void requireConsistent(NominalPlant nominal, FitData data, InputSchedule inputs) {
    Equations equations = nominal.equations;
    var available = new HashSet<>(equations.getInputNames());
    for (int i : data.sensors.measuredStates) {
      available.add(equations.getStateNames().get(i));
    }
    for (int i : data.sensors.measuredStates) {
      Expr derivative = equations.getDerivatives().get(i);
      if (nominal.isExact[i] && available.containsAll(ExprAnalysis.collectVariables(derivative))) {
        CompiledFunction function =
            CompiledFunction.compile(
                List.of(derivative), List.of(equations.getStateNames(), equations.getInputNames()));
        checkEquation(nominal, i, integrateWindows(nominal, data, inputs, i, function));
      }
    }
  }

  /// Returns the pairs (∫ Fᵢ dt, Δxᵢ).
  private static List<double[]> integrateWindows(
      NominalPlant nominal,
      FitData data,
      InputSchedule inputs,
      int stateIndex,
      CompiledFunction function) {
    int windowStepCount =
        Math.clamp(
            Math.round(nominal.getFastTimeConstant() / data.stepSeconds),
            Series.MIN_STEP_COUNT,
            Math.max(Series.MIN_STEP_COUNT, data.stepCount / (2 * MIN_WINDOW_COUNT)));
    int[] measuredStates = data.sensors.measuredStates;
    int sensorIndex = data.sensors.findSensorIndex(stateIndex);
    double[] x = new double[nominal.n];
    double[] u = new double[nominal.m];
    double[] rate = new double[1];
    var windows = new ArrayList<double[]>();
    int step = 0;
    for (Series series : data.series) {
      double integral = 0;
      for (int k = 0; k < series.getStepCount(); k++, step++) {
        for (int j = 0; j < measuredStates.length; j++) {
          x[measuredStates[j]] =
              (series.getMeasurement(j, k) + series.getMeasurement(j, k + 1)) / 2;
        }
        System.arraycopy(inputs.means, step * u.length, u, 0, u.length);
        function.evaluate(x, u, CompiledFunction.UNUSED, rate);
        integral += rate[0] * series.getStepSeconds(k);
        if ((k + 1) % windowStepCount == 0) {
          double increment =
              series.getMeasurement(sensorIndex, k + 1)
                  - series.getMeasurement(sensorIndex, k + 1 - windowStepCount);
          windows.add(new double[] {integral, increment});
          integral = 0;
        }
      }
    }
    return windows;
  }

  private static void checkEquation(NominalPlant nominal, int stateIndex, List<double[]> windows) {
    if (windows.size() < MIN_WINDOW_COUNT) {
      return;
    }
    var pairs = new SimpleMatrix(windows.toArray(double[][]::new));
    SimpleMatrix ones = SimpleMatrix.ones(windows.size(), 1);
    SimpleMatrix centered =
        pairs.minus(ones.mult(ones.transpose().mult(pairs)).divide(windows.size()));
    SimpleMatrix moments = centered.transpose().mult(centered);
    double slope = moments.get(0, 1) / moments.get(0, 0);
    double squaredCorrelation = slope * moments.get(0, 1) / moments.get(1, 1);
    // With noise on both sides, the true ratio lies between the slopes of the two regressions.
    double reverseSlope = slope / squaredCorrelation;
    boolean isStiff =
        Math.abs(nominal.A[stateIndex][stateIndex]) * nominal.getFastTimeConstant() > 1;
    if (!isStiff
        && squaredCorrelation > MIN_SQUARED_CORRELATION
        && (slope > MAX_RATIO || reverseSlope < 1 / MAX_RATIO)) {
      throw new LearningFailure(
          Status.INSUFFICIENT_DATA,
          IdentificationError.EXACT_EQUATION_CONTRADICTED,
          nominal.equations.getStateNames().get(stateIndex),
          ExprPrinter.printPrefix(nominal.equations.getDerivatives().get(stateIndex)),
          Math.copySign(Math.sqrt(slope * reverseSlope), slope));
    }
  }
}
