package org.ctrlbench.envs.sim;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.sampling.CommandQueue;
import org.ctrlbench.envs.sampling.FusedDerivative;
import org.ctrlbench.envs.sampling.NoiseStream;
import org.ctrlbench.envs.sampling.Sensors;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.numerics.ode.AcceptedStep;
import org.ctrlbench.numerics.ode.OdeSolver;
import org.ctrlbench.numerics.ode.OdeSystem;
import org.ctrlbench.numerics.ode.StepObserver;
import org.ctrlbench.numerics.ode.SwitchKind;
import org.ctrlbench.numerics.ode.SwitchedSystem;
import org.ctrlbench.numerics.ode.TrajectoryState;
import org.jspecify.annotations.Nullable;

/// One trajectory of a [ClosedLoopSystem] under a zero-order hold: its sensors, its commands in
/// transit, and the ODE between two updates. Only the plant and the cost can switch. Not
/// thread-safe.
final class HeldLoopSystem implements OdeSystem, SwitchedSystem, StepObserver {
  private final ClosedLoopSystem loop;
  private final LoopPlant plant;
  private final SwitchedOpenLoop openLoop;
  private final boolean isSwitched;
  private final NoiseStream noiseStream;
  private final Sensors sensors;
  private final CommandQueue commandQueue;
  private final double[] latestCommand;

  // What is held: the controller's signals, and the command that has arrived, with its noise.
  private final double[] signals;
  private final double[] command;
  private final double[] noise;

  private final @Nullable FusedDerivative fusedDerivative;
  private final boolean hasControllerDynamics;
  private final double[] heldInput;
  private long fusedEvaluationCount;

  private final double[] plantState;
  private final double[] x;
  private StepObserver observer = StepObserver.NONE;

  /// Starts at t = 0 in `initialState`.
  HeldLoopSystem(
      ClosedLoopSystem loop,
      Scenario scenario,
      int delaySampleCount,
      NoiseStream noiseStream,
      double[] initialState) {
    this.loop = loop;
    this.plant = loop.getPlant();
    this.openLoop = loop.getSwitchedOpenLoop();
    this.isSwitched = !openLoop.getSwitchKinds().isEmpty();
    this.noiseStream = noiseStream;
    this.plantState = new double[plant.getStateCount()];
    this.x = new double[plant.getPhysicalStateCount()];
    this.sensors = new Sensors(scenario, x.length - scenario.getFurtherStateCount(), noiseStream);
    this.command = loop.getActuator().getTrimInput();
    this.latestCommand = command.clone();
    this.commandQueue = new CommandQueue(delaySampleCount, command);
    this.signals = new double[loop.getSignalCount()];
    this.noise = new double[command.length];
    this.fusedDerivative = loop.createFusedDerivative();
    this.hasControllerDynamics = loop.getController().getStateCount() + signals.length > 0;
    this.heldInput = new double[2 * command.length];
    plant.computePhysicalState(initialState, x);
    while (sensors.getCaptureTime() <= 0) {
      sensors.captureState(x);
    }
  }

  /// Writes the measurement of the task's physical states at the sample `sampleIndex`.
  void readMeasurement(long sampleIndex, double[] measurement) {
    sensors.readMeasurement(sampleIndex, measurement);
  }

  /// Writes `loopState` with the plant's entries replaced by those of `measurement`.
  void computeMeasuredState(double[] loopState, double[] measurement, double[] result) {
    System.arraycopy(loopState, 0, result, 0, result.length);
    if (measurement.length == x.length) {
      plant.insertPhysicalState(measurement, result);
      return;
    }
    System.arraycopy(measurement, 0, x, 0, measurement.length);
    Arrays.fill(x, measurement.length, x.length, Double.NaN);
    plant.insertPhysicalState(x, result);
  }

  /// Holds `newSignals` from now on, and sends the limited `newCommand` to the actuator.
  void setOutputs(double[] newCommand, double[] newSignals) {
    for (int i = 0; i < signals.length; i++) {
      signals[i] = newSignals[i];
    }
    for (int j = 0; j < latestCommand.length; j++) {
      latestCommand[j] = newCommand[j];
    }
    commandQueue.addCommand(newCommand);
  }

  /// Holds the command `sampleIndex`, the oldest in transit. Before the first, it is the trim.
  void receiveCommand(long sampleIndex) {
    commandQueue.removeCommand(command);
    if (sampleIndex >= 0) {
      loop.getActuator().drawNoise(noiseStream, sampleIndex, noise);
    }
  }

  double[] getLatestCommand() {
    return latestCommand.clone();
  }

  double[] computeAppliedInput(double time, double[] state) {
    return loop.getActuator().computeAppliedInput(time, state, command, noise).clone();
  }

  /// Integrates to `endTime`, and gives the sensors the states that they need on the way.
  void integrateSpan(
      OdeSolver solver, TrajectoryState trajectory, double endTime, StepObserver spanObserver) {
    observer = spanObserver;
    loop.getActuator().computeHeldInput(command, noise, heldInput);
    solver.integrateTrajectory(this, trajectory, endTime, this);
  }

  @Override
  public boolean observeStep(TrajectoryState trajectory, AcceptedStep step) {
    while (sensors.getCaptureTime() <= step.endTime()) {
      if (sensors.getCaptureTime() == step.endTime()) {
        plant.computePhysicalState(trajectory.readState(), x);
      } else {
        step.interpolateState(sensors.getCaptureTime(), plantState);
        plant.computePhysicalState(plantState, x);
      }
      sensors.captureState(x);
    }
    return observer.observeStep(trajectory, step);
  }

  @Override
  public void runLinearized(Runnable action) {
    loop.runLinearized(action);
  }

  @Override
  public int getDimension() {
    return loop.getDimension();
  }

  @Override
  public void computeDerivative(double time, double[] state, double[] derivative) {
    if (fusedDerivative == null || loop.isLinearized()) {
      loop.computeOpenLoopDerivative(time, state, command, noise, signals, derivative);
      return;
    }
    loop.getActuator().updateSines(time, noise, heldInput);
    fusedDerivative.computeDerivative(state, heldInput, derivative);
    fusedEvaluationCount++;
    if (hasControllerDynamics) {
      loop.getController().computeDerivative(state, signals, derivative);
    }
  }

  /// Returns the number of evaluations of the fused derivative since the last call.
  long takeFusedEvaluationCount() {
    long count = fusedEvaluationCount;
    fusedEvaluationCount = 0;
    return count;
  }

  @Override
  public @Nullable SwitchedSystem getSwitchedSystem() {
    return isSwitched ? this : null;
  }

  @Override
  public List<SwitchKind> getSwitchKinds() {
    return openLoop.getSwitchKinds();
  }

  @Override
  public void computeSwitchingValues(
      double time, double[] state, double[] branches, double[] values) {
    openLoop.computeSwitchingValues(state, branches, 0, values);
  }

  @Override
  public void computeBranchDerivatives(
      double[] times, double[][] states, double[][] branches, double[][] derivatives, int count) {
    for (int k = 0; k < count; k++) {
      double[] input = loop.getActuator().computeAppliedInput(times[k], states[k], command, noise);
      loop.getActuator().computeDerivative(states[k], command, derivatives[k]);
      openLoop.computeDerivative(states[k], input, signals, branches[k], 0, derivatives[k]);
    }
  }
}
