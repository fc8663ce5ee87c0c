package org.ctrlbench.numerics.ode;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// The additional contract of a solver with step size control.
abstract class AdaptiveOdeSolverContract extends OdeSolverContract {
  abstract OdeSolver createSolver(double relativeTolerance, long maxStepCount);

  /// Returns the relative tolerances to test, largest first.
  abstract double[] getTolerances();

  @Override
  final OdeSolver createSolver(long maxStepCount) {
    return createSolver(getTolerances()[getTolerances().length - 1], maxStepCount);
  }

  @Override
  final OdeSolver createSingleStepSolver() {
    return createSolver(getTolerances()[0], 1);
  }

  @ParameterizedTest
  @EnumSource
  void keepsErrorProportionalToTolerance(ExactProblem problem) {
    for (double tolerance : getTolerances()) {
      TrajectoryState trajectory = createTrajectory(tolerance, problem.computeSolution(0));
      createSolver(tolerance, MAX_STEP_COUNT)
          .integrateTrajectory(problem.createSystem(), trajectory, 5, StepObserver.NONE);
      assertArrayEquals(problem.computeSolution(5), trajectory.getState(), 20 * tolerance);
    }
  }

  @Test
  void retriesTrialStepThatMeetsNaN() {
    // y' = −(√y)² from 1 gives y = exp(−t). A first step of 6 s has stages with negative y.
    var nanCount = new AtomicLong();
    OdeSystem system =
        OdeSystem.of(
            1,
            (_, y, derivative) -> {
              derivative[0] = -Math.pow(Math.sqrt(y[0]), 2);
              nanCount.addAndGet(Double.isNaN(derivative[0]) ? 1 : 0);
            });
    TrajectoryState trajectory = createTrajectory(1e-9, 1).setStepSize(6);
    createSolver(MAX_STEP_COUNT).integrateTrajectory(system, trajectory, 6, StepObserver.NONE);
    assertTrue(nanCount.get() > 0);
    assertEquals(SolverStatus.ACTIVE, trajectory.getStatus());
    assertEquals(Math.exp(-6), trajectory.getState()[0], 1e-6);
  }

  @Test
  void solvesStiffProblemWithinStepLimit() {
    TrajectoryState trajectory = integrateSystem(createStiffSystem(1e4), 1, 1, 0);
    assertEquals(SolverStatus.ACTIVE, trajectory.getStatus());
    assertArrayEquals(
        new double[] {Math.exp(-1), Math.exp(-1) * 1e4 / (1e4 - 1)}, trajectory.getState(), 1e-5);
  }

  @Test
  void reachesStepLimitWhenSolutionChatters() {
    // y' = −sign y from 1 reaches the discontinuity at t = 1.
    OdeSystem system = OdeSystem.of(1, (_, y, derivative) -> derivative[0] = -Math.signum(y[0]));
    TrajectoryState trajectory = createTrajectory(1e-12, 1);
    createSolver(2000).integrateTrajectory(system, trajectory, 2, StepObserver.NONE);
    assertEquals(SolverStatus.STEP_LIMIT_EXCEEDED, trajectory.getStatus());
    assertEquals(1, trajectory.getTime(), 1e-3);
  }
}
