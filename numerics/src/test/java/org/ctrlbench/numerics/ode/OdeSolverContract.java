package org.ctrlbench.numerics.ode;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.hipparchus.exception.LocalizedCoreFormats;
import org.hipparchus.exception.MathIllegalArgumentException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// What every [OdeSolver] must do. A new solver gets a test class that extends this one, or
/// [AdaptiveOdeSolverContract] if it controls its step size.
abstract class OdeSolverContract {
  static final long MAX_STEP_COUNT = 100_000;
  static final OdeSystem DECAY = OdeSystem.of(1, (_, y, derivative) -> derivative[0] = -y[0]);

  /// Problems with closed-form solutions.
  enum ExactProblem {
    /// y'' = −y.
    OSCILLATOR,
    /// y' = y (1 − y), which is nonlinear.
    LOGISTIC,
    /// y' = y cos t, which depends on the stage times.
    TIME_VARYING;

    OdeSystem createSystem() {
      return OdeSystem.of(
          computeSolution(0).length,
          (t, y, derivative) -> {
            switch (this) {
              case OSCILLATOR -> {
                derivative[0] = y[1];
                derivative[1] = -y[0];
              }
              case LOGISTIC -> derivative[0] = y[0] * (1 - y[0]);
              case TIME_VARYING -> derivative[0] = y[0] * Math.cos(t);
            }
          });
    }

    double[] computeSolution(double t) {
      return switch (this) {
        case OSCILLATOR -> new double[] {Math.cos(t), -Math.sin(t)};
        case LOGISTIC -> new double[] {1 / (1 + 9 * Math.exp(-t))};
        case TIME_VARYING -> new double[] {Math.exp(Math.sin(t))};
      };
    }
  }

  /// Returns a solver whose global error on the exact problems is below 1e-5.
  abstract OdeSolver createSolver(long maxStepCount);

  /// Returns a solver that accepts a single step of up to 1 s.
  abstract OdeSolver createSingleStepSolver();

  /// Returns the order p of that solver, whose local error is O(hᵖ⁺¹).
  abstract int getOrder();

  static TrajectoryState createTrajectory(double tolerance, double... initialState) {
    double[] tolerances = new double[initialState.length];
    Arrays.fill(tolerances, tolerance);
    return new TrajectoryState(0, initialState, tolerances);
  }

  final TrajectoryState integrateSystem(OdeSystem system, double endTime, double... initialState) {
    TrajectoryState trajectory = createTrajectory(1e-9, initialState);
    createSolver(MAX_STEP_COUNT)
        .integrateTrajectory(system, trajectory, endTime, StepObserver.NONE);
    return trajectory;
  }

  @ParameterizedTest
  @EnumSource
  void matchesExactSolutionOverSuccessiveCalls(ExactProblem problem) {
    TrajectoryState trajectory = createTrajectory(1e-9, problem.computeSolution(0));
    for (double endTime : new double[] {0.3, 0.3, 2, 5}) {
      createSolver(MAX_STEP_COUNT)
          .integrateTrajectory(problem.createSystem(), trajectory, endTime, StepObserver.NONE);
      assertEquals(SolverStatus.ACTIVE, trajectory.getStatus());
      assertEquals(endTime, trajectory.getTime());
      assertArrayEquals(problem.computeSolution(endTime), trajectory.getState(), 1e-5);
    }
  }

  @Test
  void convergesWithStatedOrder() {
    double observedOrder =
        Math.log(computeLocalError(1) / computeLocalError(0.5)) / Math.log(2) - 1;
    assertEquals(getOrder(), observedOrder, 0.4);
  }

  private double computeLocalError(double stepSize) {
    ExactProblem problem = ExactProblem.OSCILLATOR;
    TrajectoryState trajectory =
        createTrajectory(1e6, problem.computeSolution(0)).setStepSize(stepSize);
    createSingleStepSolver()
        .integrateTrajectory(problem.createSystem(), trajectory, stepSize, StepObserver.NONE);
    assertEquals(1, trajectory.getStepCount());
    double[] expected = problem.computeSolution(stepSize);
    double[] actual = trajectory.getState();
    return Math.hypot(actual[0] - expected[0], actual[1] - expected[1]);
  }

  @Test
  void reportsEvaluationCountSeenBySystem() {
    var evaluationCount = new AtomicLong();
    OdeSystem system =
        OdeSystem.of(
            1,
            (_, y, derivative) -> {
              evaluationCount.incrementAndGet();
              derivative[0] = -y[0];
            });
    TrajectoryState trajectory = integrateSystem(system, 3, 1);
    assertTrue(evaluationCount.get() > 0);
    assertEquals(evaluationCount.get(), trajectory.getEvaluationCount());
  }

  @ParameterizedTest
  @EnumSource
  void reportsContiguousStepsWithDenseOutput(ExactProblem problem) {
    TrajectoryState trajectory = createTrajectory(1e-9, problem.computeSolution(0));
    var observedStepCount = new AtomicLong();
    double[] previousEndTime = {0};
    StepObserver observer =
        (current, step) -> {
          assertEquals(previousEndTime[0], step.startTime());
          assertEquals(current.getTime(), step.endTime());
          double time = 0.7 * step.startTime() + 0.3 * step.endTime();
          assertArrayEquals(problem.computeSolution(time), step.interpolateState(time), 1e-4);
          previousEndTime[0] = step.endTime();
          observedStepCount.incrementAndGet();
          return true;
        };
    createSolver(MAX_STEP_COUNT)
        .integrateTrajectory(problem.createSystem(), trajectory, 4, observer);
    assertEquals(4, previousEndTime[0], 1e-15);
    assertEquals(observedStepCount.get(), trajectory.getStepCount());
  }

  @Test
  void stopsWhenObserverReturnsFalse() {
    TrajectoryState trajectory = createTrajectory(1e-9, 1);
    createSolver(MAX_STEP_COUNT).integrateTrajectory(DECAY, trajectory, 10, (_, _) -> false);
    assertEquals(SolverStatus.STOPPED, trajectory.getStatus());
    createSolver(MAX_STEP_COUNT).integrateTrajectory(DECAY, trajectory, 10, StepObserver.NONE);
    assertEquals(1, trajectory.getStepCount());
  }

  @Test
  void isolatesDivergentTrajectoryWithinBatch() {
    // y' = y² gives y = 1 / (1/y₀ − t), which is unbounded at t = 1 for y₀ = 1.
    OdeSystem system = OdeSystem.of(1, (_, y, derivative) -> derivative[0] = y[0] * y[0]);
    TrajectoryState divergent = createTrajectory(1e-9, 1).setBounds(new double[] {20});
    TrajectoryState bounded = createTrajectory(1e-9, -1).setBounds(new double[] {20});
    createSolver(MAX_STEP_COUNT)
        .integrateBatch(system, List.of(divergent, bounded), 2, StepObserver.NONE);
    assertEquals(SolverStatus.OUT_OF_BOUNDS, divergent.getStatus());
    assertEquals(0.95, divergent.getTime(), 0.03);
    assertEquals(-1.0 / 3, bounded.getState()[0], 1e-5);
    assertArrayEquals(integrateSystem(system, 2, -1).getState(), bounded.getState());
  }

  @Test
  void keepsLastFiniteStateWhenDerivativeBecomesNaN() {
    OdeSystem system =
        OdeSystem.of(1, (t, _, derivative) -> derivative[0] = t > 1 ? Double.NaN : 1);
    TrajectoryState trajectory = integrateSystem(system, 2, 0);
    assertEquals(SolverStatus.STEP_FAILED, trajectory.getStatus());
    assertEquals(1, trajectory.getTime(), 0.011);
    assertEquals(trajectory.getTime(), trajectory.getState()[0], 1e-9);
  }

  @Test
  void failsWhenInitialDerivativeIsNaN() {
    OdeSystem system = OdeSystem.of(1, (_, _, derivative) -> derivative[0] = Double.NaN);
    TrajectoryState trajectory = integrateSystem(system, 2, 1);
    assertEquals(SolverStatus.STEP_FAILED, trajectory.getStatus());
    assertEquals(0, trajectory.getTime());
  }

  @Test
  void stopsAtStepLimit() {
    TrajectoryState trajectory = createTrajectory(1e-9, 1, 0);
    createSolver(10)
        .integrateTrajectory(
            ExactProblem.OSCILLATOR.createSystem(), trajectory, 1000, StepObserver.NONE);
    assertEquals(SolverStatus.STEP_LIMIT_EXCEEDED, trajectory.getStatus());
    assertTrue(trajectory.getStepCount() <= 11);
  }

  /// An explicit solver must terminate on a stiff problem; an implicit one overrides this test.
  @Test
  void terminatesOnStiffProblem() {
    TrajectoryState trajectory = createTrajectory(1e-9, 1, 0);
    createSolver(2000)
        .integrateTrajectory(createStiffSystem(1e9), trajectory, 1, StepObserver.NONE);
    assertFalse(trajectory.isActive());
    assertTrue(trajectory.getStepCount() <= 2001);
  }

  /// y₀' = −y₀ and y₁' = `rate` (y₀ − y₁), whose stiffness ratio is `rate`.
  static OdeSystem createStiffSystem(double rate) {
    return OdeSystem.of(
        2,
        (_, y, derivative) -> {
          derivative[0] = -y[0];
          derivative[1] = rate * (y[0] - y[1]);
        });
  }

  @Test
  void propagatesLibraryExceptionFromSystemAndObserver() {
    var expected = new MathIllegalArgumentException(LocalizedCoreFormats.SINGULAR_MATRIX);
    OdeSystem system =
        OdeSystem.of(
            1,
            (_, _, _) -> {
              throw expected;
            });
    StepObserver observer =
        (_, _) -> {
          throw expected;
        };
    assertSame(expected, assertThrows(RuntimeException.class, () -> integrateSystem(system, 1, 1)));
    OdeSolver solver = createSolver(MAX_STEP_COUNT);
    TrajectoryState trajectory = createTrajectory(1e-9, 1);
    assertSame(
        expected,
        assertThrows(
            RuntimeException.class,
            () -> solver.integrateTrajectory(DECAY, trajectory, 1, observer)));
  }

  @Test
  void rejectsWrongDimensionAndNonFiniteEndTime() {
    assertThrows(IllegalArgumentException.class, () -> integrateSystem(DECAY, 1, 1, 2));
    assertThrows(IllegalArgumentException.class, () -> integrateSystem(DECAY, Double.NaN, 1));
  }
}
