package org.ctrlbench.numerics.ode;

import java.util.List;
import java.util.function.Predicate;

/// The L-stable Rosenbrock method Rodas5P with step size control, for stiff problems. Its step size
/// depends on the accuracy alone, however fast the stable modes are.
///
/// A step is accepted if |errorᵢ| ≤ absoluteToleranceᵢ + `relativeTolerance` · |yᵢ| for every i,
/// both at its end and for the interpolant at its middle.
///
/// @param maxStepCount the limit on accepted and rejected steps, for each call and trajectory
public record RosenbrockSolver(double relativeTolerance, long maxStepCount) implements OdeSolver {
  /// The first step, as a fraction of the time span, if the trajectory has no step size.
  private static final double DEFAULT_STEP_FRACTION = 0.01;

  private static final double MAX_STEP_GROWTH = 6;
  private static final double MIN_STEP_REDUCTION = 0.1;

  /// The smallest step size, relative to |t|. At t = 0 the time span times this factor stands in
  /// for |t|, so that an initial transient is resolved however long the span is.
  private static final double MIN_RELATIVE_STEP_SIZE = 1e-15;

  @Override
  public void integrateBatch(
      OdeSystem system, List<TrajectoryState> trajectories, double endTime, StepObserver observer) {
    for (TrajectoryState trajectory : trajectories) {
      integrateWhile(system, trajectory, endTime, observer, _ -> true);
    }
  }

  /// Advances to `endTime`, or until `condition` is false for the Jacobian of an accepted step.
  void integrateWhile(
      OdeSystem system,
      TrajectoryState trajectory,
      double endTime,
      StepObserver observer,
      Predicate<SystemJacobian> condition) {
    if (!trajectory.needsIntegration(system, endTime)) {
      return;
    }
    double span = endTime - trajectory.time;
    if (trajectory.stepSize == 0) {
      trajectory.stepSize = DEFAULT_STEP_FRACTION * span;
    }
    var stepper =
        new RosenbrockStepper(system.bindTrajectory(trajectory), trajectory, relativeTolerance);
    boolean rejected = false;
    for (long step = 0; step < maxStepCount; step++) {
      double startTime = trajectory.time;
      boolean lastStep = trajectory.stepSize >= endTime - startTime;
      double stepEndTime = lastStep ? endTime : startTime + trajectory.stepSize;
      double h = stepEndTime - startTime;
      if (!rejected) {
        stepper.jacobian.updateDerivatives(h);
      }
      stepper.computeTrialState(h);
      double error = estimateError(stepper, trajectory);
      double factor = 0.9 * Math.pow(error, -0.2);
      if (!(error <= 1)) {
        rejected = true;
        // A NaN error takes the largest reduction.
        trajectory.stepSize = h * (factor > MIN_STEP_REDUCTION ? factor : MIN_STEP_REDUCTION);
        double timeScale = Math.max(Math.abs(startTime), MIN_RELATIVE_STEP_SIZE * span);
        if (trajectory.stepSize < MIN_RELATIVE_STEP_SIZE * timeScale) {
          trajectory.terminate(SolverStatus.STEP_FAILED);
          return;
        }
        continue;
      }
      trajectory.acceptStep(stepEndTime);
      if (!lastStep) {
        trajectory.stepSize = h * Math.min(rejected ? 1 : MAX_STEP_GROWTH, factor);
      }
      rejected = false;
      if (!observer.equals(StepObserver.NONE)) {
        trajectory.notifyObserver(
            observer, AcceptedStep.of(startTime, stepEndTime, stepper::interpolateState));
      }
      // Every step starts from a new derivative, so one that an event has cut needs no restart.
      trajectory.consumeRestartRequest();
      if (!trajectory.isActive()
          || !condition.test(stepper.jacobian)
          || trajectory.time >= endTime) {
        return;
      }
    }
    trajectory.terminate(SolverStatus.STEP_LIMIT_EXCEEDED);
  }

  private double estimateError(RosenbrockStepper stepper, TrajectoryState trajectory) {
    double endError = computeErrorRatio(stepper.getEndError(), trajectory);
    return endError <= 1
        ? Math.max(endError, computeErrorRatio(stepper.computeMidpointError(), trajectory))
        : endError;
  }

  /// Returns the largest ratio of an entry of `error` to its tolerance.
  private double computeErrorRatio(double[] error, TrajectoryState trajectory) {
    double maxRatio = 0;
    for (int i = 0; i < error.length; i++) {
      double magnitude =
          Math.max(Math.abs(trajectory.state[i]), Math.abs(trajectory.trialState[i]));
      double tolerance = trajectory.absoluteTolerances[i] + relativeTolerance * magnitude;
      maxRatio = Math.max(maxRatio, Math.abs(error[i]) / tolerance);
    }
    return maxRatio;
  }
}
