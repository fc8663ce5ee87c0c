package org.ctrlbench.models.optimum;

import java.util.Arrays;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.sim.ClosedLoopSystem;
import org.ctrlbench.envs.sim.DesignLoopPlant;
import org.ctrlbench.envs.sim.LoopSolvers;
import org.ctrlbench.envs.task.Constraints;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scales;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.ode.FixedStepRosenbrockSolver;
import org.ctrlbench.numerics.ode.OdeSolver;
import org.ctrlbench.numerics.ode.RungeKutta4Solver;
import org.ctrlbench.numerics.ode.StepObserver;
import org.ctrlbench.numerics.ode.TrajectoryState;
import org.ejml.simple.SimpleMatrix;

/// The evaluator's closed loop from one initial state, on a time grid. Within each interval v = w −
/// K ξ, with w constant.
///
/// K is the plant's own LQR gain, so w is 0 for a linear plant and varies slowly otherwise, which
/// allows long intervals. K is 0 if inputs saturate or angles wrap. Not thread-safe.
final class DiscretizedProblem {
  /// How an interval is integrated.
  enum Integration {
    /// Fast and smooth in the arguments, but it may step over a narrow feature.
    FIXED_STEP,
    /// The evaluator's solver, with its event location and sliding motion.
    ADAPTIVE,
    /// The same at the evaluator's tolerance, which is too coarse for finite differences.
    REPLAY
  }

  // In fast time constants.
  private static final double MAX_EXPLICIT_STEP = 0.7;
  private static final double MAX_IMPLICIT_STEP = 1.4;

  /// Fixed steps are implicit if the plant has a mode this many times faster than those of
  /// interest.
  private static final double MIN_STIFFNESS_RATIO = 20;

  private static final double ADAPTIVE_TOLERANCE = 1e-8;
  private static final double REPLAY_TOLERANCE = 1e-7;
  private static final long MAX_ADAPTIVE_STEP_COUNT = 5000;

  /// The constraints are tested at this many points of each adaptive step.
  private static final int CONSTRAINT_POINT_COUNT = 4;

  /// ∂v/∂(y, w) = (−K, I).
  final SimpleMatrix inputJacobian;

  final SimpleMatrix inputJacobianTranspose;
  final int stateCount;
  final int inputCount;
  final boolean stiff;

  private final Frame frame;
  private final Constraints constraints;
  private final double[] initialState;
  private final double[] times;
  private final FeedforwardController controller;
  private final ClosedLoopSystem system;
  private final OdeSolver solver;
  private final TrajectoryState trajectory;

  /// The time constant of the fast transient that a jump of the input starts; 0 to ignore it.
  private final double transientSeconds;

  /// Creates the problem for `duration` seconds from the design state `initialState`.
  ///
  /// @param rate that of the fastest mode to resolve, in 1/s
  DiscretizedProblem(
      Problem problem,
      DesignModel plant,
      double[][] lqrGain,
      double[] initialState,
      double duration,
      double rate,
      Integration integration) {
    Coordinates coordinates = problem.coordinates();
    this.frame = plant.getFrame();
    this.constraints = problem.constraints();
    boolean smooth =
        !frame.hasInputLimits()
            && Arrays.stream(coordinates.periods()).allMatch(period -> period == 0);
    this.stateCount = coordinates.size();
    this.inputCount = coordinates.getInputCount();
    double[][] K = smooth ? lqrGain : new double[inputCount][coordinates.feedbackStateCount()];
    this.inputJacobian = new SimpleMatrix(inputCount, stateCount + inputCount);
    inputJacobian.insertIntoThis(0, 0, new SimpleMatrix(K).negative());
    inputJacobian.insertIntoThis(0, stateCount, SimpleMatrix.identity(inputCount));
    this.inputJacobianTranspose = inputJacobian.transpose();
    this.initialState = initialState;
    this.controller = new FeedforwardController(frame, K);
    this.system =
        new ClosedLoopSystem(new DesignLoopPlant(plant, false), controller, problem.cost());

    double maxRate =
        Math.max(
            rate,
            Math.max(
                computeSpectralRadius(plant, K, new double[stateCount]),
                computeSpectralRadius(plant, K, initialState)));
    this.stiff = maxRate > MIN_STIFFNESS_RATIO * rate;
    boolean adaptive = integration != Integration.FIXED_STEP;
    double tolerance = integration == Integration.REPLAY ? REPLAY_TOLERANCE : ADAPTIVE_TOLERANCE;
    this.times = TimeGrid.createTimes(duration, rate, stiff ? maxRate : rate, smooth);
    this.transientSeconds = stiff && !smooth && !adaptive ? 1 / maxRate : 0;
    if (adaptive) {
      this.solver = LoopSolvers.createBatchSolver(tolerance, MAX_ADAPTIVE_STEP_COUNT);
    } else if (stiff) {
      this.solver = new FixedStepRosenbrockSolver(MAX_IMPLICIT_STEP / rate, Long.MAX_VALUE);
    } else {
      this.solver = new RungeKutta4Solver(MAX_EXPLICIT_STEP / maxRate, Long.MAX_VALUE);
    }
    this.trajectory =
        new TrajectoryState(
            0,
            new double[system.getDimension()],
            createTolerances(problem.scales(), rate, adaptive ? 0.1 * tolerance : 1));
  }

  int getIntervalCount() {
    return times.length - 1;
  }

  double getDurationSeconds(int intervalIndex) {
    return times[intervalIndex + 1] - times[intervalIndex];
  }

  double[] getInitialState() {
    return initialState;
  }

  /// Returns the number of evaluations of the loop so far.
  long getEvaluationCount() {
    return trajectory.getEvaluationCount();
  }

  /// Returns v = w − K ξ.
  double[] computeInput(double[] y, double[] w) {
    double[] v = new double[inputCount];
    controller.computeInput(y, w, v);
    return v;
  }

  /// Returns the w with which an interval starts at the input of `law`.
  double[] computeMatchingFeedforward(Law law, double[] y) {
    return controller.computeMatchingFeedforward(law, y);
  }

  /// Returns the state at the end of an interval, followed by the interval's cost. All entries are
  /// NaN if the trajectory is not finite.
  double[] integrateInterval(int intervalIndex, double[] y, double[] w) {
    return integrateInterval(intervalIndex, y, w, StepObserver.NONE);
  }

  private double[] integrateInterval(
      int intervalIndex, double[] y, double[] w, StepObserver observer) {
    double duration = getDurationSeconds(intervalIndex);
    controller.setFeedforward(w);
    // The loop is autonomous, and the same first step keeps finite differences smooth.
    trajectory.resetState(0, y);
    trajectory.setStepSize(duration);
    if (0 < transientSeconds && transientSeconds < duration) {
      // A short step damps the transient, which would otherwise enter the quadrature of the cost.
      solver.integrateTrajectory(
          system, trajectory, Math.sqrt(transientSeconds * duration), observer);
    }
    solver.integrateTrajectory(system, trajectory, duration, observer);
    double[] endState = trajectory.getState();
    if (!trajectory.isActive()) {
      Arrays.fill(endState, Double.NaN);
    }
    return endState;
  }

  /// Returns whether the task's constraints hold throughout an interval.
  boolean satisfiesConstraints(int intervalIndex, double[] y, double[] w) {
    if (constraints.isEmpty()) {
      return true;
    }
    double[] values = new double[constraints.size()];
    StepObserver observer =
        (_, step) -> {
          double spacing = (step.endTime() - step.startTime()) / CONSTRAINT_POINT_COUNT;
          for (int k = 0; k <= CONSTRAINT_POINT_COUNT; k++) {
            double[] state = step.interpolateState(step.startTime() + k * spacing);
            constraints.evaluate(
                frame.toPhysicalState(state),
                frame.toPhysicalInput(computeInput(state, w)),
                values);
            if (!Arrays.stream(values).allMatch(value -> value <= 0)) {
              return false;
            }
          }
          return true;
        };
    return Matrices.isFinite(integrateInterval(intervalIndex, y, w, observer));
  }

  /// Returns `factor` times the typical magnitude of each state and of the cost.
  private double[] createTolerances(Scales scales, double rate, double factor) {
    double[] tolerances = Arrays.copyOf(scales.region().getHalfRanges(), stateCount + 1);
    tolerances[stateCount] = scales.costRate() / rate;
    return Arrays.stream(tolerances).map(scale -> factor * scale + Double.MIN_NORMAL).toArray();
  }

  /// Returns that of the loop's Jacobian at `y`, or 0 where the Jacobian does not exist.
  private static double computeSpectralRadius(DesignModel plant, double[][] K, double[] y) {
    SimpleMatrix closedLoop =
        Lqr.computeClosedLoopMatrix(plant.linearize(y, new double[K.length]), K);
    double radius = Matrices.computeSpectralRadius(closedLoop);
    return Double.isFinite(radius) ? radius : 0;
  }
}
