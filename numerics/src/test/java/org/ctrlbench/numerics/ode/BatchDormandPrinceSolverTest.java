package org.ctrlbench.numerics.ode;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class BatchDormandPrinceSolverTest extends AdaptiveOdeSolverContract {
  @Override
  OdeSolver createSolver(double relativeTolerance, long maxStepCount) {
    return new BatchDormandPrinceSolver(relativeTolerance, maxStepCount);
  }

  @Override
  double[] getTolerances() {
    return new double[] {1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8};
  }

  @Override
  int getOrder() {
    return 5;
  }

  @Test
  void continuesStiffTrajectoryThatFitsStepLimit() {
    TrajectoryState trajectory = integrateSystem(createStiffSystem(1e5), 1, 1, 0);
    assertEquals(SolverStatus.ACTIVE, trajectory.getStatus());
    assertEquals(Math.exp(-1), trajectory.getState()[0], 1e-6);
    assertTrue(trajectory.getEvaluationCount() > MAX_STEP_COUNT);
  }

  @Test
  void terminatesEarlyWhenExtrapolatedStepCountExceedsLimit() {
    TrajectoryState trajectory = integrateSystem(createStiffSystem(1e9), 1, 1, 0);
    assertEquals(SolverStatus.STEP_LIMIT_EXCEEDED, trajectory.getStatus());
    assertTrue(trajectory.getEvaluationCount() < MAX_STEP_COUNT / 10);
  }
}
