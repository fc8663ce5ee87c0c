package org.ctrlbench.numerics.ode;

import java.util.List;

/// Integrates spans that take few steps each, such as the periods of a zero-order hold, where the
/// setup of a general solver costs more than the steps.
///
/// It takes error-controlled Dormand-Prince 5(4) steps, or at a loose tolerance one [MersonStep] if
/// that suffices, and allocates nothing. `fallback` finishes any span that is stiff, slides, has an
/// event or needs many steps, and classifies every failure.
public record ShortSpanSolver(EventLocatingSolver fallback) implements OdeSolver {
  /// The accepted and rejected steps after which a span is not short.
  private static final int MAX_ATTEMPT_COUNT = 16;

  /// At a smaller relative tolerance, a step of order 4 rarely covers a span.
  private static final double MIN_MERSON_TOLERANCE = 1e-6;

  /// After a rejected step of order 4, this many spans do not try one.
  private static final int MERSON_RETRY_INTERVAL = 8;

  @Override
  public void integrateBatch(
      OdeSystem system, List<TrajectoryState> trajectories, double endTime, StepObserver observer) {
    for (TrajectoryState trajectory : trajectories) {
      integrateTrajectory(system, trajectory, endTime, observer);
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // A mode belongs to one instance of a system.
  public void integrateTrajectory(
      OdeSystem system, TrajectoryState trajectory, double endTime, StepObserver observer) {
    if (!trajectory.needsIntegration(system, endTime)) {
      return;
    }
    if (!trajectory.stiffnessMonitor.isStiff()) {
      SwitchedSystem pieces = system.getSwitchedSystem();
      EventTracker tracker = trajectory.eventTracker;
      if (pieces == null) {
        takeSteps(system, trajectory, endTime, observer);
      } else if (tracker != null && tracker.getPieces() == pieces && !tracker.mode.isSliding()) {
        takeSteps(tracker, trajectory, endTime, (_, step) -> tracker.processStep(step, observer));
      }
    }
    if (trajectory.time < endTime && trajectory.isActive()) {
      fallback.integrateTrajectory(system, trajectory, endTime, observer);
    }
  }

  private void takeSteps(
      OdeSystem system, TrajectoryState trajectory, double endTime, StepObserver observer) {
    double tolerance = fallback.relativeTolerance();
    if (trajectory.spansUntilMersonStep > 0) {
      trajectory.spansUntilMersonStep--;
    } else if (tolerance >= MIN_MERSON_TOLERANCE) {
      MersonStep step = trajectory.getMersonStep();
      if (step.tryStep(system, trajectory, endTime, tolerance)) {
        trajectory.notifyObserver(observer, step);
        trajectory.consumeRestartRequest();
        return;
      }
      trajectory.spansUntilMersonStep = MERSON_RETRY_INTERVAL;
    }
    takeDormandPrinceSteps(system, trajectory, endTime, observer);
  }

  private void takeDormandPrinceSteps(
      OdeSystem system, TrajectoryState trajectory, double endTime, StepObserver observer) {
    DormandPrinceStep step = trajectory.getDormandPrinceStep();
    // A step that is slightly too short would leave a remainder in every span.
    if (trajectory.stepSize == 0 || trajectory.stepSize > 0.9 * (endTime - trajectory.time)) {
      trajectory.stepSize = Math.max(trajectory.stepSize, endTime - trajectory.time);
    }
    int firstStage = 0;
    for (int attempt = 0; attempt < MAX_ATTEMPT_COUNT; attempt++) {
      double time = trajectory.time;
      double h = Math.min(trajectory.stepSize, endTime - time);
      for (int stage = firstStage; stage < DormandPrinceStep.STAGE_COUNT; stage++) {
        double[] state = trajectory.state;
        if (stage > 0) {
          step.computeStageState(stage, state, h, trajectory.trialState);
          state = trajectory.trialState;
        }
        system.computeDerivative(
            time + DormandPrinceStep.STAGE_TIMES[stage] * h, state, step.k[stage]);
      }
      trajectory.evaluationCount += DormandPrinceStep.STAGE_COUNT - firstStage;
      firstStage = 1;
      if (step.finishStep(trajectory, endTime, fallback.relativeTolerance())) {
        trajectory.notifyObserver(observer, step);
        boolean wasCut = trajectory.consumeRestartRequest();
        if (wasCut || trajectory.time >= endTime || !trajectory.isActive()) {
          return;
        }
        step.reuseLastStage();
      } else if (trajectory.stepSize * MAX_ATTEMPT_COUNT * MAX_ATTEMPT_COUNT < endTime - time) {
        return;
      }
    }
  }
}
