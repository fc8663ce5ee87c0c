package org.ctrlbench.numerics.ode;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RosenbrockSolverTest extends AdaptiveOdeSolverContract {
  /// Standard stiff problems. The expected end states are from SciPy's Radau at rtol = 1e-10.
  enum StiffProblem {
    ROBERTSON,
    VAN_DER_POL,
    OREGONATOR;

    void computeDerivative(double[] y, double[] f) {
      switch (this) {
        case ROBERTSON -> {
          f[0] = -0.04 * y[0] + 1e4 * y[1] * y[2];
          f[2] = 3e7 * y[1] * y[1];
          f[1] = -f[0] - f[2];
        }
        case VAN_DER_POL -> {
          f[0] = y[1];
          f[1] = 1e6 * ((1 - y[0] * y[0]) * y[1] - y[0]);
        }
        case OREGONATOR -> {
          f[0] = 77.27 * (y[1] + y[0] * (1 - 8.375e-6 * y[0] - y[1]));
          f[1] = (y[2] - (1 + y[0]) * y[1]) / 77.27;
          f[2] = 0.161 * (y[0] - y[2]);
        }
      }
    }

    /// Returns the initial state, the end time and the expected end state.
    double[][] getReference() {
      return switch (this) {
        case ROBERTSON ->
            new double[][] {{1, 0, 0}, {1e5}, {0.0178659211422, 7.27475146849e-8, 0.982134006110}};
        case VAN_DER_POL -> new double[][] {{2, 0}, {2}, {1.70616773217, -0.892809701025}};
        case OREGONATOR ->
            new double[][] {{1, 2, 3}, {360}, {1.00081487032, 1228.17852155, 132.055494285}};
      };
    }
  }

  @Override
  OdeSolver createSolver(double relativeTolerance, long maxStepCount) {
    return new RosenbrockSolver(relativeTolerance, maxStepCount);
  }

  @Override
  double[] getTolerances() {
    return new double[] {1e-3, 1e-5, 1e-7, 1e-9};
  }

  /// The contract measures the order on a linear problem, where the leading error term of Rodas5P
  /// is negligible. The order on other problems is 5.
  @Override
  int getOrder() {
    return 6;
  }

  @Test
  @Override
  void terminatesOnStiffProblem() {
    for (double rate : new double[] {1e6, 1e9, 1e15}) {
      TrajectoryState trajectory = createTrajectory(1e-9, 1, 0);
      createSolver(400)
          .integrateTrajectory(createStiffSystem(rate), trajectory, 1, StepObserver.NONE);
      assertEquals(SolverStatus.ACTIVE, trajectory.getStatus());
      assertArrayEquals(
          new double[] {Math.exp(-1), Math.exp(-1) * rate / (rate - 1)},
          trajectory.getState(),
          1e-8);
    }
  }

  @ParameterizedTest
  @EnumSource
  void matchesRadauOnStandardProblem(StiffProblem problem) {
    double[][] reference = problem.getReference();
    TrajectoryState trajectory = createTrajectory(1e-11, reference[0]);
    OdeSystem system =
        OdeSystem.of(reference[0].length, (_, y, f) -> problem.computeDerivative(y, f));
    createSolver(1e-7, 10_000)
        .integrateTrajectory(system, trajectory, reference[1][0], StepObserver.NONE);
    assertEquals(SolverStatus.ACTIVE, trajectory.getStatus());
    for (int i = 0; i < reference[2].length; i++) {
      assertEquals(1, trajectory.getState()[i] / reference[2][i], 1e-5);
    }
  }

  /// Prothero and Robinson: y' = −λ (y − cos t) − sin t from 2 gives y = cos t + exp(−λ t).
  @ParameterizedTest
  @ValueSource(doubles = {1e3, 1e6, 1e10})
  void interpolatesFastTransientAndSlowSolution(double rate) {
    OdeSystem system =
        OdeSystem.of(1, (t, y, f) -> f[0] = -rate * (y[0] - Math.cos(t)) - Math.sin(t));
    TrajectoryState trajectory = createTrajectory(1e-7, 2);
    StepObserver observer =
        (_, step) -> {
          for (double theta = 0.1; theta < 1; theta += 0.2) {
            double time = step.startTime() + theta * (step.endTime() - step.startTime());
            assertEquals(
                Math.cos(time) + Math.exp(-rate * time), step.interpolateState(time)[0], 1e-5);
          }
          return true;
        };
    createSolver(1e-7, MAX_STEP_COUNT).integrateTrajectory(system, trajectory, 5, observer);
    assertEquals(5, trajectory.getTime());
    assertTrue(trajectory.getStepCount() < 300, () -> trajectory.getStepCount() + " steps");
  }
}
