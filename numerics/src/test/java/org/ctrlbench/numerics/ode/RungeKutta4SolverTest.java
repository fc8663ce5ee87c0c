package org.ctrlbench.numerics.ode;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class RungeKutta4SolverTest extends OdeSolverContract {
  @Override
  OdeSolver createSolver(long maxStepCount) {
    return new RungeKutta4Solver(0.01, maxStepCount);
  }

  @Override
  OdeSolver createSingleStepSolver() {
    return new RungeKutta4Solver(1, 1);
  }

  @Override
  int getOrder() {
    return 4;
  }

  @Test
  void appliesStabilityPolynomialOnEqualSteps() {
    // Three steps of h = 1/3 on y' = −y multiply y by (1 − h + h²/2 − h³/6 + h⁴/24)³.
    TrajectoryState trajectory = createTrajectory(1, 1);
    new RungeKutta4Solver(0.4, 3).integrateTrajectory(DECAY, trajectory, 1, StepObserver.NONE);
    double factor = 1 - 1.0 / 3 + 1.0 / 18 - 1.0 / 162 + 1.0 / 1944;
    assertEquals(Math.pow(factor, 3), trajectory.getState()[0], 1e-15);
    assertEquals(12, trajectory.getEvaluationCount());
  }
}
