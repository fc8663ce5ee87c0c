package org.ctrlbench.numerics.ode;

import static org.ctrlbench.numerics.ode.OdeSolverContract.createTrajectory;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// Seeded properties of event location against closed forms, for each adaptive solver.
class EventLocatingSolverTest {
  private static final double TOLERANCE = 1e-9;
  private static final int CASE_COUNT = 20;

  enum StepMethod {
    BATCH_DORMAND_PRINCE,
    HIPPARCHUS,
    ROSENBROCK;

    OdeSolver createSolver(long maxStepCount) {
      OdeSolver stepSolver =
          switch (this) {
            case BATCH_DORMAND_PRINCE -> new BatchDormandPrinceSolver(TOLERANCE, maxStepCount);
            case ROSENBROCK -> new RosenbrockSolver(TOLERANCE, maxStepCount);
            case HIPPARCHUS -> new HipparchusSolver(TOLERANCE, maxStepCount);
          };
      return new EventLocatingSolver(stepSolver, TOLERANCE);
    }

    TrajectoryState integrateSystem(OdeSystem system, double endTime, double... initialState) {
      TrajectoryState trajectory = createTrajectory(TOLERANCE, initialState);
      createSolver(20_000).integrateTrajectory(system, trajectory, endTime, StepObserver.NONE);
      return trajectory;
    }

    double[] computeEndState(OdeSystem system, double endTime, double... initialState) {
      TrajectoryState trajectory = integrateSystem(system, endTime, initialState);
      assertEquals(SolverStatus.ACTIVE, trajectory.getStatus());
      assertEquals(endTime, trajectory.getTime());
      return trajectory.getState();
    }
  }

  @FunctionalInterface
  private interface BranchFunction {
    double[] evaluate(double t, double[] y, double[] b);
  }

  private record TestSystem(
      int dimension, List<SwitchKind> kinds, BranchFunction g, BranchFunction f)
      implements OdeSystem, SwitchedSystem {
    @Override
    public int getDimension() {
      return dimension;
    }

    @Override
    public void computeDerivative(double time, double[] state, double[] derivative) {
      double[] branches = new double[kinds.size()];
      for (int i = 0; i < branches.length; i++) {
        branches[i] = kinds.get(i).findBranch(g.evaluate(time, state, branches)[i]);
      }
      System.arraycopy(f.evaluate(time, state, branches), 0, derivative, 0, dimension);
    }

    @Override
    public SwitchedSystem getSwitchedSystem() {
      return this;
    }

    @Override
    public List<SwitchKind> getSwitchKinds() {
      return kinds;
    }

    @Override
    public void computeSwitchingValues(
        double time, double[] state, double[] branches, double[] values) {
      System.arraycopy(g.evaluate(time, state, branches), 0, values, 0, kinds.size());
    }

    @Override
    public void computeBranchDerivatives(
        double[] times, double[][] states, double[][] branches, double[][] derivatives, int count) {
      for (int k = 0; k < count; k++) {
        double[] derivative = f.evaluate(times[k], states[k], branches[k]);
        System.arraycopy(derivative, 0, derivatives[k], 0, dimension);
      }
    }
  }

  private static double[] toVector(double... entries) {
    return entries;
  }

  private static TestSystem createSignSystem(int dimension, BranchFunction g, BranchFunction f) {
    int count = g.evaluate(0, new double[dimension], new double[dimension]).length;
    return new TestSystem(dimension, Collections.nCopies(count, SwitchKind.SIGN), g, f);
  }

  /// x'' = −x − `friction` sign x'.
  private static TestSystem createFrictionOscillator(double friction) {
    return createSignSystem(
        2, (_, y, _) -> toVector(y[1]), (_, y, b) -> toVector(y[1], -y[0] - friction * b[0]));
  }

  @ParameterizedTest
  @EnumSource
  void findsBandThatOneStepEntersAndLeaves(StepMethod method) {
    // x' = 1 permits any step. The time within |x − center| < width is 2 · width.
    var random = new SplittableRandom(1);
    for (int k = 0; k < CASE_COUNT; k++) {
      double center = random.nextDouble(0.5, 9.5);
      double width = Math.pow(10, random.nextDouble(-5, -1));
      BranchFunction f = (_, _, b) -> toVector(1, (1 + b[0]) / (2 * width));
      for (BranchFunction g :
          List.<BranchFunction>of(
              (_, y, _) -> toVector(1 - Math.pow((y[0] - center) / width, 2)),
              (_, y, _) -> toVector(width - Math.abs(y[0] - center)))) {
        assertEquals(2, method.computeEndState(createSignSystem(2, g, f), 10, 0, 0)[1], 1e-6);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void findsEveryPeakOfPeriodicSwitchingFunction(StepMethod method) {
    // sin(ω x) > 0.999 for the fraction acos(0.999) / π of each period.
    var random = new SplittableRandom(2);
    for (int k = 0; k < 5; k++) {
      double omega = random.nextDouble(1, 300);
      double duration = 30 * 2 * Math.PI / omega;
      OdeSystem system =
          createSignSystem(
              2,
              (_, y, _) -> toVector(Math.sin(omega * y[0]) - 0.999),
              (_, _, b) -> toVector(1, (1 + b[0]) / (2 * duration)));
      assertEquals(
          Math.acos(0.999) / Math.PI, method.computeEndState(system, duration, 0, 0)[1], 1e-8);
    }
  }

  @ParameterizedTest
  @EnumSource
  void integratesStaircase(StepMethod method) {
    // ∫₀¹⁰·⁵ ⌊x⌋ dx = 45 + 5.
    var system =
        new TestSystem(
            2,
            List.of(SwitchKind.FLOOR),
            (_, y, _) -> toVector(y[0]),
            (_, _, b) -> toVector(1, b[0]));
    assertEquals(50, method.computeEndState(system, 10.5, 0, 0)[1], 1e-7);
  }

  @ParameterizedTest
  @EnumSource
  void resolvesShortExitFromSaturation(StepMethod method) {
    // ∫ (1 − min(1, (100 (x − 3))²)) dx = 4 / 300.
    var system =
        new TestSystem(
            2,
            List.of(SwitchKind.SATURATION),
            (_, y, _) -> toVector(Math.pow(100 * (y[0] - 3), 2) - 1),
            (_, y, _) -> toVector(1, 1 - Math.min(1, Math.pow(100 * (y[0] - 3), 2))));
    assertEquals(4.0 / 300, method.computeEndState(system, 10, 0, 0)[1], 1e-6);
  }

  @ParameterizedTest
  @EnumSource
  void sticksAtFirstTurningPointWithinFrictionBand(StepMethod method) {
    // Each half period reflects x about ±friction, until |x| ≤ friction.
    var random = new SplittableRandom(3);
    for (int k = 0; k < CASE_COUNT; k++) {
      double friction = random.nextDouble(0.1, 0.5);
      double start = random.nextDouble(-2, 2);
      double expected = start;
      while (Math.abs(expected) > friction) {
        expected = 2 * Math.copySign(friction, expected) - expected;
      }
      double[] end = method.computeEndState(createFrictionOscillator(friction), 1e4, start, 0);
      assertEquals(expected, end[0], 1e-7);
      assertEquals(0, end[1], 1e-12);
    }
  }

  @ParameterizedTest
  @EnumSource
  void breaksAwayWhenForceExceedsFriction(StepMethod method) {
    // v' = sin t − c sign v sticks until t₀ = asin c, although a step may span several periods.
    var random = new SplittableRandom(4);
    for (int k = 0; k < CASE_COUNT; k++) {
      double friction = random.nextDouble(0.1, 0.999);
      OdeSystem system =
          createSignSystem(
              1, (_, y, _) -> toVector(y[0]), (t, _, b) -> toVector(Math.sin(t) - friction * b[0]));
      double breakawayTime = Math.asin(friction);
      double endTime = Math.PI - breakawayTime;
      double expected = 2 * Math.cos(breakawayTime) - friction * (endTime - breakawayTime);
      assertEquals(expected, method.computeEndState(system, endTime, 0)[0], 1e-7);
    }
  }

  @ParameterizedTest
  @EnumSource
  void slidesOnTwoCoupledSurfacesAndLeavesOne(StepMethod method) {
    // [1 m; m 1] v' = (t, 0) − (1, 5) ∘ sign v. Both stick until t = 1, and then v₁' = t − 1 while
    // the coupling force m (t − 1) stays below 5.
    var random = new SplittableRandom(5);
    for (int k = 0; k < CASE_COUNT; k++) {
      double m = random.nextDouble(-0.95, 0.95);
      OdeSystem system =
          createSignSystem(
              2,
              (_, y, _) -> y.clone(),
              (t, _, b) ->
                  toVector(
                      (t - b[0] + m * 5 * b[1]) / (1 - m * m),
                      (-5 * b[1] - m * (t - b[0])) / (1 - m * m)));
      assertArrayEquals(toVector(0, 0), method.computeEndState(system, 0.99, 0, 0), 1e-12);
      assertArrayEquals(toVector(2, 0), method.computeEndState(system, 3, 0, 0), 1e-7);
    }
  }

  @ParameterizedTest
  @EnumSource
  void addsFrictionOfCoincidentSurfaces(StepMethod method) {
    // v' = t − sign v + 2 sign(−3 v) sticks until t = 3.
    OdeSystem system =
        createSignSystem(
            2,
            (_, y, _) -> toVector(y[0], -3 * y[0]),
            (t, _, b) -> toVector(t - b[0] + 2 * b[1], 0));
    assertEquals(0, method.computeEndState(system, 2.99, 0.5, 0)[0], 1e-8);
    assertEquals(2, method.computeEndState(system, 5, 0.5, 0)[0], 1e-7);
  }

  @ParameterizedTest
  @EnumSource
  void slidesAlongCurvedSurface(StepMethod method) {
    // A rotation at 1 rad/s, and a radial relay toward the unit circle.
    OdeSystem system =
        createSignSystem(
            2,
            (_, y, _) -> toVector(Math.hypot(y[0], y[1]) - 1),
            (_, y, b) -> toVector(-y[1] - b[0] * y[0], y[0] - b[0] * y[1]));
    assertArrayEquals(
        toVector(Math.cos(20), Math.sin(20)), method.computeEndState(system, 20, 2, 0), 1e-6);
  }

  @ParameterizedTest
  @EnumSource
  void passesAccumulationOfEventsOfTwistingController(StepMethod method) {
    // x'' = −2 sign x − sign x' reaches the origin in finite time, after infinitely many switches.
    OdeSystem system =
        createSignSystem(2, (_, y, _) -> y.clone(), (_, y, b) -> toVector(y[1], -2 * b[0] - b[1]));
    assertArrayEquals(toVector(0, 0), method.computeEndState(system, 100, 1, 0), 1e-6);
  }

  @ParameterizedTest
  @EnumSource
  void entersAndLeavesSecondOrderSliding(StepMethod method) {
    // x'' = t − 2 sign x rests until t = 2, and then x = (t − 2)³ / 6.
    OdeSystem system =
        createSignSystem(2, (_, y, _) -> toVector(y[0]), (t, y, b) -> toVector(y[1], t - 2 * b[0]));
    TrajectoryState trajectory = method.integrateSystem(system, 5, 0, 0);
    assertArrayEquals(toVector(4.5, 4.5), trajectory.getState(), 1e-6);
    assertTrue(trajectory.getStepCount() < 100);
  }

  @ParameterizedTest
  @EnumSource
  void keepsSignOfZeroOnInvariantSurface(StepMethod method) {
    OdeSystem system =
        createSignSystem(2, (_, y, _) -> toVector(y[0]), (_, y, b) -> toVector(-y[0], b[0]));
    assertArrayEquals(toVector(0, 1), method.computeEndState(system, 5, 0, 1));
  }

  @ParameterizedTest
  @EnumSource
  void givesEachTrajectoryOfBatchItsOwnModeAndContiguousSteps(StepMethod method) {
    OdeSystem system = createFrictionOscillator(0.3);
    double[] starts = {0.1, 1, -2, 5};
    var batch = new ArrayList<TrajectoryState>();
    for (double start : starts) {
      batch.add(createTrajectory(TOLERANCE, start, 0));
    }
    double[] previousEndTimes = new double[starts.length];
    StepObserver observer =
        (trajectory, step) -> {
          assertEquals(previousEndTimes[batch.indexOf(trajectory)], step.startTime());
          assertArrayEquals(trajectory.getState(), step.interpolateState(step.endTime()), 1e-12);
          previousEndTimes[batch.indexOf(trajectory)] = step.endTime();
          return true;
        };
    method.createSolver(20_000).integrateBatch(system, batch, 12, observer);
    for (int k = 0; k < starts.length; k++) {
      assertArrayEquals(method.computeEndState(system, 12, starts[k], 0), batch.get(k).getState());
    }
  }

  @ParameterizedTest
  @EnumSource
  void distinguishesEndOfSolutionFromSolverLimit(StepMethod method) {
    OdeSystem quadratic = OdeSystem.of(1, (_, y, derivative) -> derivative[0] = y[0] * y[0]);
    assertEquals(SolverStatus.FINITE_ESCAPE, method.integrateSystem(quadratic, 2, 1).getStatus());
    OdeSystem pole = OdeSystem.of(1, (_, y, derivative) -> derivative[0] = 1 / (1 - y[0]));
    assertEquals(SolverStatus.FINITE_ESCAPE, method.integrateSystem(pole, 2, 0).getStatus());
    OdeSystem root = OdeSystem.of(1, (_, y, derivative) -> derivative[0] = -1 - Math.sqrt(y[0]));
    assertEquals(SolverStatus.UNDEFINED_DERIVATIVE, method.integrateSystem(root, 2, 1).getStatus());
    TrajectoryState trajectory = createTrajectory(TOLERANCE, 1, 0);
    method
        .createSolver(10)
        .integrateTrajectory(createFrictionOscillator(1e-3), trajectory, 1e3, StepObserver.NONE);
    assertEquals(SolverStatus.STEP_LIMIT_EXCEEDED, trajectory.getStatus());
  }

  @Test
  void keepsBitsOfSmoothSystem() {
    OdeSystem system = OdeSolverContract.ExactProblem.OSCILLATOR.createSystem();
    TrajectoryState expected = createTrajectory(TOLERANCE, 1, 0);
    new BatchDormandPrinceSolver(TOLERANCE, 20_000)
        .integrateTrajectory(system, expected, 5, StepObserver.NONE);
    assertArrayEquals(
        expected.getState(), StepMethod.BATCH_DORMAND_PRINCE.computeEndState(system, 5, 1, 0));
  }
}
