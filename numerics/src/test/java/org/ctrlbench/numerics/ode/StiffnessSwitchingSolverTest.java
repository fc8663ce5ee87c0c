package org.ctrlbench.numerics.ode;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.Test;

/// The switching solver must pass every test of the implicit one.
class StiffnessSwitchingSolverTest extends RosenbrockSolverTest {
  @Override
  OdeSolver createSolver(double relativeTolerance, long maxStepCount) {
    return new StiffnessSwitchingSolver(
        new BatchDormandPrinceSolver(relativeTolerance, maxStepCount),
        relativeTolerance,
        maxStepCount);
  }

  @Override
  int getOrder() {
    return 5;
  }

  private static List<OdeSolver> createExplicitSolvers() {
    return List.of(
        new BatchDormandPrinceSolver(1e-8, MAX_STEP_COUNT),
        new HipparchusSolver(1e-8, MAX_STEP_COUNT));
  }

  private static TrajectoryState integrateSwitching(
      OdeSolver explicitSolver, OdeSystem system, TrajectoryState trajectory, double endTime) {
    new StiffnessSwitchingSolver(explicitSolver, 1e-8, MAX_STEP_COUNT)
        .integrateTrajectory(system, trajectory, endTime, StepObserver.NONE);
    assertEquals(SolverStatus.ACTIVE, trajectory.getStatus());
    return trajectory;
  }

  @Test
  void keepsBitsOfExplicitSolverOnNonStiffProblem() {
    for (OdeSolver explicitSolver : createExplicitSolvers()) {
      for (OdeSystem system :
          List.of(createStiffSystem(30), ExactProblem.OSCILLATOR.createSystem())) {
        TrajectoryState expected = createTrajectory(1e-9, 1, 0);
        explicitSolver.integrateTrajectory(system, expected, 60, StepObserver.NONE);
        TrajectoryState actual =
            integrateSwitching(explicitSolver, system, createTrajectory(1e-9, 1, 0), 60);
        assertArrayEquals(expected.getState(), actual.getState());
      }
    }
  }

  @Test
  void ignoresNoiseBelowMinimumDifferenceStep() {
    // An oscillator whose derivative has noise of amplitude 1e-3. Its spectral radius is 1.
    OdeSystem system =
        OdeSystem.of(
            2,
            (_, y, f) -> {
              f[0] = y[1] + 1e-3 * Math.sin(1e12 * y[0]);
              f[1] = -y[0];
            });
    TrajectoryState noisy = createTrajectory(1e-3, 1, 0);
    assertTrue(SystemJacobian.estimateSpectralRadius(system, noisy, 1e-3) > 100);
    assertEquals(
        1,
        SystemJacobian.estimateSpectralRadius(system, noisy.setMinDifferenceStep(0.1), 1e-3),
        0.2);
  }

  @Test
  void switchesInBothDirections() {
    // y' = −λ(t) (y − cos t) − sin t has the solution cos t. λ is 1e8 at t = 5, and 1 far from it.
    OdeSystem system =
        OdeSystem.of(
            1,
            (t, y, f) ->
                f[0] =
                    -(1 + 1e8 * Math.exp(-2 * (t - 5) * (t - 5))) * (y[0] - Math.cos(t))
                        - Math.sin(t));
    for (OdeSolver explicitSolver : createExplicitSolvers()) {
      TrajectoryState trajectory = createTrajectory(1e-9, 1);
      integrateSwitching(explicitSolver, system, trajectory, 1);
      assertFalse(trajectory.stiffnessMonitor.isStiff());
      integrateSwitching(explicitSolver, system, trajectory, 5);
      assertTrue(trajectory.stiffnessMonitor.isStiff());
      integrateSwitching(explicitSolver, system, trajectory, 30);
      assertFalse(trajectory.stiffnessMonitor.isStiff());
      assertEquals(Math.cos(30), trajectory.getState()[0], 1e-6);
      assertTrue(trajectory.getStepCount() < 1500, () -> trajectory.getStepCount() + " steps");
    }
  }

  @Test
  void accumulatesEvidenceOverShortCalls() {
    // Each call needs only 100 explicit steps, as under a zero-order hold.
    for (OdeSolver explicitSolver : createExplicitSolvers()) {
      TrajectoryState trajectory = createTrajectory(1e-9, 1, 1);
      for (int k = 1; k <= 300; k++) {
        integrateSwitching(explicitSolver, createStiffSystem(1e5), trajectory, k / 300.0);
      }
      assertEquals(Math.exp(-1), trajectory.getState()[0], 1e-7);
      assertTrue(trajectory.getStepCount() < 2000, () -> trajectory.getStepCount() + " steps");
    }
  }

  @Test
  void solvesProblemBelowMinimumStepOfExplicitSolver() {
    for (OdeSolver explicitSolver : createExplicitSolvers()) {
      TrajectoryState trajectory =
          integrateSwitching(
              explicitSolver, createStiffSystem(1e16), createTrajectory(1e-9, 1, 0), 1);
      assertEquals(Math.exp(-1), trajectory.getState()[1], 1e-7);
    }
  }

  @Test
  void staysExplicitOnMildlyStiffProblemAtTightTolerance() {
    OdeSystem system =
        OdeSystem.of(1, (time, y, derivative) -> derivative[0] = -100 * y[0] + Math.cos(time));
    var explicitSolver = new HipparchusSolver(1e-9, 1_000_000);
    var expected = new TrajectoryState(0, new double[] {1}, new double[] {1e-9});
    var actual = new TrajectoryState(0, new double[] {1}, new double[] {1e-9});
    explicitSolver.integrateTrajectory(system, expected, 300, StepObserver.NONE);
    new StiffnessSwitchingSolver(explicitSolver, 1e-9, 1_000_000)
        .integrateTrajectory(system, actual, 300, StepObserver.NONE);
    assertEquals(expected.getStepCount(), actual.getStepCount());
  }
}
