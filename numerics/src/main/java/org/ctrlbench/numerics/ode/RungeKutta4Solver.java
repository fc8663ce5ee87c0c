package org.ctrlbench.numerics.ode;

import java.util.List;

/// The classical fourth-order Runge-Kutta method with equal steps.
///
/// The steps depend on the time span alone, so the end state is a smooth function of the initial
/// state and can be differentiated by finite differences.
///
/// @param maxStepSize each span is divided into the fewest equal steps of at most this size
/// @param maxStepCount the limit on those steps, for each call and trajectory
public record RungeKutta4Solver(double maxStepSize, long maxStepCount) implements OdeSolver {
  private static final int STAGE_COUNT = 4;

  @Override
  public void integrateBatch(
      OdeSystem system, List<TrajectoryState> trajectories, double endTime, StepObserver observer) {
    trajectories.forEach(trajectory -> integrateTrajectory(system, trajectory, endTime, observer));
  }

  @Override
  public void integrateTrajectory(
      OdeSystem system, TrajectoryState trajectory, double endTime, StepObserver observer) {
    if (!trajectory.needsIntegration(system, endTime)) {
      return;
    }
    double initialTime = trajectory.time;
    long stepCount = (long) Math.ceil((endTime - initialTime) / maxStepSize);
    if (stepCount > maxStepCount) {
      trajectory.terminate(SolverStatus.STEP_LIMIT_EXCEEDED);
      return;
    }
    double h = (endTime - initialTime) / stepCount;
    double[][] k = trajectory.getStageDerivatives(STAGE_COUNT);
    for (long step = 1; step <= stepCount && trajectory.isActive(); step++) {
      double startTime = trajectory.time;
      computeStages(system, trajectory, k, h);
      if (!computeNextState(trajectory, k, h)) {
        trajectory.terminate(SolverStatus.STEP_FAILED);
        return;
      }
      trajectory.acceptStep(step == stepCount ? endTime : initialTime + step * h);
      if (!observer.equals(StepObserver.NONE)) {
        double[] startState = trajectory.trialState;
        trajectory.notifyObserver(
            observer,
            AcceptedStep.of(
                startTime,
                trajectory.time,
                time -> interpolateState(startState, k, h, (time - startTime) / h)));
      }
    }
  }

  /// k₁ = f(t, y), k₂ = f(t + h/2, y + h k₁/2), k₃ = f(t + h/2, y + h k₂/2), k₄ = f(t + h, y + h
  /// k₃).
  private static void computeStages(
      OdeSystem system, TrajectoryState trajectory, double[][] k, double h) {
    double[] state = trajectory.state;
    double[] stageState = trajectory.trialState;
    system.computeDerivative(trajectory.time, state, k[0]);
    for (int stage = 1; stage < STAGE_COUNT; stage++) {
      double offset = stage == 3 ? h : h / 2;
      double[] previousStage = k[stage - 1];
      for (int i = 0; i < state.length; i++) {
        stageState[i] = state[i] + offset * previousStage[i];
      }
      system.computeDerivative(trajectory.time + offset, stageState, k[stage]);
    }
    trajectory.evaluationCount += STAGE_COUNT;
  }

  /// Writes y + h (k₁ + 2 k₂ + 2 k₃ + k₄) / 6 to the trial state, and returns whether it is finite.
  private static boolean computeNextState(TrajectoryState trajectory, double[][] k, double h) {
    double[] state = trajectory.state;
    double[] nextState = trajectory.trialState;
    double sixth = h / 6;
    boolean finite = true;
    for (int i = 0; i < state.length; i++) {
      nextState[i] = state[i] + sixth * (k[0][i] + 2 * (k[1][i] + k[2][i]) + k[3][i]);
      finite &= Double.isFinite(nextState[i]);
    }
    return finite;
  }

  /// The third-order continuous extension y(t + θh) = y + h Σ bᵢ(θ) kᵢ, with b₂ = b₃.
  private static double[] interpolateState(
      double[] startState, double[][] k, double h, double theta) {
    double cubic = 2 * theta * theta * theta / 3;
    double b1 = theta - 1.5 * theta * theta + cubic;
    double b2 = theta * theta - cubic;
    double b4 = cubic - theta * theta / 2;
    double[] state = new double[startState.length];
    for (int i = 0; i < state.length; i++) {
      state[i] = startState[i] + h * (b1 * k[0][i] + b2 * (k[1][i] + k[2][i]) + b4 * k[3][i]);
    }
    return state;
  }
}
