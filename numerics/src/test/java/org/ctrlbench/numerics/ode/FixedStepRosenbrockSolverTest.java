package org.ctrlbench.numerics.ode;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FixedStepRosenbrockSolverTest extends OdeSolverContract {
  @Override
  OdeSolver createSolver(long maxStepCount) {
    return new FixedStepRosenbrockSolver(0.01, maxStepCount);
  }

  @Override
  OdeSolver createSingleStepSolver() {
    return new FixedStepRosenbrockSolver(1, 1);
  }

  /// The contract measures the order on a linear problem, where the leading error term of Rodas5P
  /// is negligible. The order on other problems is 5.
  @Override
  int getOrder() {
    return 6;
  }

  /// L-stability: one step damps a mode to O(1 / (h λ)).
  @Test
  @Override
  void terminatesOnStiffProblem() {
    TrajectoryState trajectory = createTrajectory(1, 1);
    OdeSystem system = OdeSystem.of(1, (_, y, derivative) -> derivative[0] = -1e9 * y[0]);
    createSingleStepSolver().integrateTrajectory(system, trajectory, 1, StepObserver.NONE);
    assertEquals(0, trajectory.getState()[0], 1e-7);
  }

  /// The nonlinear and the time-varying problem test the order conditions that a linear one lacks.
  @ParameterizedTest
  @EnumSource
  void hasGlobalErrorOfOrderFiveAndInterpolantOfOrderFour(ExactProblem problem) {
    // The interpolant's local error is O(h⁵), like the global error.
    DoubleUnaryOperator maxError =
        stepSize -> {
          double[] error = {0};
          StepObserver observer =
              (_, step) -> {
                for (double time :
                    new double[] {step.startTime() + 0.3 * stepSize, step.endTime()}) {
                  double deviation =
                      step.interpolateState(time)[0] - problem.computeSolution(time)[0];
                  error[0] = Math.max(error[0], Math.abs(deviation));
                }
                return true;
              };
          new FixedStepRosenbrockSolver(stepSize, 100)
              .integrateTrajectory(
                  problem.createSystem(),
                  createTrajectory(1, problem.computeSolution(0)),
                  4,
                  observer);
          return error[0];
        };
    double order =
        Math.log(maxError.applyAsDouble(0.25) / maxError.applyAsDouble(0.125)) / Math.log(2);
    assertEquals(5, order, 0.4);
  }
}
