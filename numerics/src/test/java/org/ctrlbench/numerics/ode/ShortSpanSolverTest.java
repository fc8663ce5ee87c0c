package org.ctrlbench.numerics.ode;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShortSpanSolverTest {
  private static final long MAX_STEP_COUNT = 100_000;

  /// The logistic equation with a growth rate cos t, whose solution from ½ is 1 / (1 + exp(−sin
  /// t)).
  private static final OdeSystem LOGISTIC =
      OdeSystem.of(1, (time, y, derivative) -> derivative[0] = Math.cos(time) * y[0] * (1 - y[0]));

  private static TrajectoryState integrateSpans(
      OdeSystem system, double tolerance, int spanCount, double seconds, StepObserver observer) {
    var solver =
        new ShortSpanSolver(
            new EventLocatingSolver(
                new StiffnessSwitchingSolver(
                    new BatchDormandPrinceSolver(tolerance, MAX_STEP_COUNT),
                    tolerance,
                    MAX_STEP_COUNT),
                tolerance));
    var trajectory = new TrajectoryState(0, new double[] {0.5}, new double[] {0.1 * tolerance});
    for (int k = 1; k <= spanCount; k++) {
      solver.integrateTrajectory(system, trajectory, k * seconds / spanCount, observer);
    }
    return trajectory;
  }

  private static double[] computeLogistic(double time) {
    return new double[] {1 / (1 + Math.exp(-Math.sin(time)))};
  }

  @ParameterizedTest
  @CsvSource({"1e-5, 1", "1e-5, 10", "1e-5, 30", "1e-5, 200", "1e-9, 1", "1e-9, 30", "1e-9, 200"})
  void keepsStatesAndDenseOutputWithinTolerance(double tolerance, int spanCount) {
    StepObserver observer =
        (_, step) -> {
          double time = 0.6 * step.startTime() + 0.4 * step.endTime();
          assertArrayEquals(computeLogistic(time), step.interpolateState(time), 50 * tolerance);
          return true;
        };
    TrajectoryState trajectory = integrateSpans(LOGISTIC, tolerance, spanCount, 10, observer);
    assertEquals(10, trajectory.getTime());
    assertArrayEquals(computeLogistic(10), trajectory.getState(), 20 * tolerance);
  }

  @ParameterizedTest
  @CsvSource({"1e-5, 5", "1e-7, 7"})
  void takesOneStepForEachShortSpan(double tolerance, int stageCount) {
    TrajectoryState trajectory = integrateSpans(LOGISTIC, tolerance, 200, 10, StepObserver.NONE);
    assertEquals(200, trajectory.getStepCount());
    assertEquals(200L * stageCount, trajectory.getEvaluationCount());
  }

  @Test
  void convergesWithFourthOrderAtLooseTolerance() {
    double[] errors = new double[2];
    for (int k = 0; k < 2; k++) {
      double y = integrateSpans(LOGISTIC, 1e-3, 20 << k, 2, StepObserver.NONE).getStateEntry(0);
      errors[k] = y - computeLogistic(2)[0];
    }
    assertEquals(16, errors[0] / errors[1], 2);
  }

  @Test
  void leavesStiffSpansToImplicitMethod() {
    OdeSystem system =
        OdeSystem.of(1, (time, y, derivative) -> derivative[0] = 1e8 * (time - y[0]));
    TrajectoryState trajectory = integrateSpans(system, 1e-5, 100, 1, StepObserver.NONE);
    assertEquals(1, trajectory.getStateEntry(0), 1e-5);
    assertTrue(trajectory.getStepCount() < 2000);
  }

  @Test
  void classifiesUndefinedDerivative() {
    OdeSystem system =
        OdeSystem.of(1, (_, y, derivative) -> derivative[0] = 0 * Math.sqrt(y[0]) - 1);
    TrajectoryState trajectory = integrateSpans(system, 1e-5, 7, 1, StepObserver.NONE);
    assertEquals(SolverStatus.UNDEFINED_DERIVATIVE, trajectory.getStatus());
    assertEquals(0.5, trajectory.getTime(), 1e-6);
  }
}
