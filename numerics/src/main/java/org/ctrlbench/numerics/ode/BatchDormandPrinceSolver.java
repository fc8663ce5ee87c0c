package org.ctrlbench.numerics.ode;

import java.util.ArrayList;
import java.util.List;

/// Dormand-Prince 5(4) for many trajectories at once. Each has its own step size, but all evaluate
/// a stage in one call of the system, because a neural network is efficient only on a batch.
///
/// A step is accepted if |errorᵢ| ≤ absoluteToleranceᵢ + `relativeTolerance` · |yᵢ| for every i.
///
/// @param maxStepCount the limit on accepted and rejected steps, for each call and trajectory
public record BatchDormandPrinceSolver(double relativeTolerance, long maxStepCount)
    implements OdeSolver {
  /// After this many steps, the total is extrapolated from the progress so far, unless events have
  /// cut them.
  private static final int PROGRESS_CHECK_STEP = 1000;

  /// A trajectory terminates early if that total exceeds `maxStepCount` by this factor.
  private static final double MAX_STEP_OVERRUN_FACTOR = 100;

  /// The first step, as a fraction of the time span, if the trajectory has no step size.
  private static final double DEFAULT_STEP_FRACTION = 0.01;

  @Override
  public void integrateBatch(
      OdeSystem system, List<TrajectoryState> trajectories, double endTime, StepObserver observer) {
    var lanes = new ArrayList<Lane>(trajectories.size());
    for (TrajectoryState trajectory : trajectories) {
      if (trajectory.needsIntegration(system, endTime)) {
        if (trajectory.stepSize == 0) {
          trajectory.stepSize = DEFAULT_STEP_FRACTION * (endTime - trajectory.time);
        }
        lanes.add(new Lane(trajectory, trajectory.getDormandPrinceStep(), trajectory.time));
      }
    }
    if (lanes.isEmpty()) {
      return;
    }
    var batch = new StageBatch(system, lanes, endTime);
    batch.computeStage(0);
    for (long step = 0; step < maxStepCount; step++) {
      for (int stage = 1; stage < DormandPrinceStep.STAGE_COUNT; stage++) {
        batch.computeStage(stage);
      }
      int remainingCount = 0;
      boolean hasSwitches = false;
      for (int index = 0; index < lanes.size(); index++) {
        Lane lane = lanes.get(index);
        TrajectoryState trajectory = lane.trajectory();
        finishStep(trajectory, lane.step(), endTime, observer);
        if (step == PROGRESS_CHECK_STEP && !trajectory.hasHadEvent()) {
          checkProgress(lane, endTime);
        }
        if (trajectory.time < endTime && trajectory.isActive()) {
          lanes.set(remainingCount++, lane);
          hasSwitches |= trajectory.eventTracker != null;
        }
      }
      if (remainingCount == 0) {
        return;
      }
      while (lanes.size() > remainingCount) {
        lanes.removeLast();
      }
      if (hasSwitches) {
        batch.restartLanes();
      }
    }
    lanes.forEach(lane -> lane.trajectory().terminate(SolverStatus.STEP_LIMIT_EXCEEDED));
  }

  private void checkProgress(Lane lane, double endTime) {
    double minProgress =
        (endTime - lane.initialTime())
            * PROGRESS_CHECK_STEP
            / (MAX_STEP_OVERRUN_FACTOR * maxStepCount);
    if (lane.trajectory().time < lane.initialTime() + minProgress) {
      lane.trajectory().terminate(SolverStatus.STEP_LIMIT_EXCEEDED);
    }
  }

  private void finishStep(
      TrajectoryState trajectory, DormandPrinceStep step, double endTime, StepObserver observer) {
    if (step.finishStep(trajectory, endTime, relativeTolerance)) {
      trajectory.notifyObserver(observer, step);
      step.reuseLastStage();
    } else if (trajectory.stepSize
        < 1e-14 * Math.max(Math.abs(trajectory.time), Math.abs(endTime))) {
      trajectory.terminate(SolverStatus.STEP_FAILED);
    }
  }

  /// One trajectory of the batch.
  private record Lane(TrajectoryState trajectory, DormandPrinceStep step, double initialTime) {}

  /// The argument arrays of the system, for the lanes that are still being integrated.
  private static final class StageBatch {
    private final OdeSystem system;
    private final List<Lane> lanes;
    private final double endTime;
    private final TrajectoryState[] trajectories;
    private final double[] times;
    private final double[][] states;
    private final double[][] derivatives;

    StageBatch(OdeSystem system, List<Lane> lanes, double endTime) {
      this.system = system;
      this.lanes = lanes;
      this.endTime = endTime;
      this.trajectories = new TrajectoryState[lanes.size()];
      this.times = new double[lanes.size()];
      this.states = new double[lanes.size()][];
      this.derivatives = new double[lanes.size()][];
    }

    /// kₛ = f(t + cₛ h, y + h Σ aₛⱼ kⱼ) for every lane.
    void computeStage(int stage) {
      for (int index = 0; index < lanes.size(); index++) {
        Lane lane = lanes.get(index);
        TrajectoryState trajectory = lane.trajectory();
        if (stage == 0) {
          times[index] = trajectory.time;
          states[index] = trajectory.state;
        } else {
          double h = Math.min(trajectory.stepSize, endTime - trajectory.time);
          lane.step().computeStageState(stage, trajectory.state, h, trajectory.trialState);
          times[index] = trajectory.time + DormandPrinceStep.STAGE_TIMES[stage] * h;
          states[index] = trajectory.trialState;
        }
        trajectories[index] = trajectory;
        derivatives[index] = lane.step().k[stage];
        trajectory.evaluationCount++;
      }
      system.computeTrajectoryDerivatives(trajectories, times, states, derivatives, lanes.size());
    }

    /// Recomputes k₁ for the lanes whose last step was cut at an event.
    void restartLanes() {
      int count = 0;
      for (Lane lane : lanes) {
        TrajectoryState trajectory = lane.trajectory();
        if (trajectory.consumeRestartRequest()) {
          trajectories[count] = trajectory;
          times[count] = trajectory.time;
          states[count] = trajectory.state;
          derivatives[count++] = lane.step().k[0];
          trajectory.evaluationCount++;
        }
      }
      if (count > 0) {
        system.computeTrajectoryDerivatives(trajectories, times, states, derivatives, count);
      }
    }
  }
}
