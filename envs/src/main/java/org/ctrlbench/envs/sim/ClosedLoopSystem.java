package org.ctrlbench.envs.sim;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.sampling.Actuator;
import org.ctrlbench.envs.sampling.FusedDerivative;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.ode.OdeSystem;
import org.ctrlbench.numerics.ode.SwitchedSystem;
import org.jspecify.annotations.Nullable;

/// A plant, a controller, an actuator and optionally the running cost, as one ODE in the loop state
/// (p, c, a, J):
///
/// ```
/// (u, s)  = controller(t, p, c)
/// da/dt   = actuator lag(a, sat u)
/// applied = actuator(t, a, sat u)
/// dp/dt   = plant(p, applied)
/// dc/dt   = controller dynamics(c, s)
/// dJ/dt   = cost(p, applied)
/// ```
///
/// Training, scoring, log generation and iLQR all integrate this system. [ClosedLoopSimulation]
/// adds the scenario's zero-order hold, sensors and delays. An instance owns scratch arrays, so it
/// is not thread-safe.
@Internal
public final class ClosedLoopSystem implements OdeSystem {
  private final LoopPlant plant;
  private final LinearizablePlant dynamics;
  private final LoopController controller;
  private final @Nullable Cost cost;
  private final Actuator actuator;
  private final double[] zeroNoise;
  private final int dimension;

  private ControllerSwitches controllerSwitches = ControllerSwitches.NONE;

  private final List<RelaySurface> relaySurfaces = new ArrayList<>();

  /// Created on first use, because a fixed-step solver does not need it.
  private @Nullable SwitchedLoop switchedLoop;

  private @Nullable SwitchedOpenLoop switchedOpenLoop;

  // The controller's outputs, with one row for each trajectory of a batch.
  private double[][] inputs;
  private double[][] signals;

  /// Creates a loop without a cost state.
  ClosedLoopSystem(LoopPlant plant, LoopController controller, Scenario scenario) {
    this(plant, controller, null, scenario, 0);
  }

  /// Creates a loop with an ideal actuator, whose last state is the integral of `cost`.
  public ClosedLoopSystem(DesignLoopPlant plant, LoopController controller, Cost cost) {
    this(plant, controller, cost, Scenario.NOMINAL);
  }

  /// Creates a loop with the actuator and the disturbances of `scenario`, whose last state is the
  /// integral of `cost`.
  public ClosedLoopSystem(
      DesignLoopPlant plant, LoopController controller, Cost cost, Scenario scenario) {
    this(plant, controller, cost, scenario, 1);
  }

  private ClosedLoopSystem(
      LoopPlant plant,
      LoopController controller,
      @Nullable Cost cost,
      Scenario scenario,
      int costStateCount) {
    this.plant = plant;
    this.dynamics = new LinearizablePlant(plant);
    this.controller = controller;
    this.cost = cost;
    int actuatorOffset = plant.getStateCount() + controller.getStateCount();
    this.actuator =
        new Actuator(scenario, plant.getTrimInput(), plant.getInputMatrix(), actuatorOffset);
    this.zeroNoise = new double[plant.getInputCount()];
    this.dimension = actuatorOffset + actuator.getStateCount() + costStateCount;
    this.inputs = new double[][] {new double[plant.getInputCount()]};
    this.signals = new double[][] {new double[controller.getSignalCount()]};
  }

  /// Declares where the controller is not smooth. Call it before the first integration.
  public ClosedLoopSystem setControllerSwitches(ControllerSwitches switches) {
    this.controllerSwitches = switches;
    return this;
  }

  @Override
  public @Nullable SwitchedSystem getSwitchedSystem() {
    return getSwitchedLoop().getSwitchKinds().isEmpty() ? null : switchedLoop;
  }

  boolean hasOpaqueController() {
    return controllerSwitches.isOpaque();
  }

  List<RelaySurface> getRelaySurfaces() {
    return relaySurfaces;
  }

  /// Adds a switching function, which applies from the next call of a solver on.
  void addRelaySurface(RelaySurface surface) {
    relaySurfaces.add(surface);
    switchedLoop = null;
  }

  SwitchedLoop getSwitchedLoop() {
    if (switchedLoop == null) {
      switchedLoop = new SwitchedLoop(this, controllerSwitches, relaySurfaces);
    }
    return switchedLoop;
  }

  SwitchedOpenLoop getSwitchedOpenLoop() {
    if (switchedOpenLoop == null) {
      switchedOpenLoop = new SwitchedOpenLoop(plant, dynamics, controller, cost);
    }
    return switchedOpenLoop;
  }

  LoopPlant getPlant() {
    return plant;
  }

  LoopController getController() {
    return controller;
  }

  Actuator getActuator() {
    return actuator;
  }

  /// Returns the length of a: the number of inputs if the actuator has a lag, and otherwise 0.
  public int getActuatorStateCount() {
    return actuator.getStateCount();
  }

  int getSignalCount() {
    return controller.getSignalCount();
  }

  @Override
  public void runLinearized(Runnable action) {
    dynamics.runLinearized(action);
  }

  @Override
  public int getDimension() {
    return dimension;
  }

  @Override
  public void computeDerivative(double time, double[] state, double[] derivative) {
    double[] input = inputs[0];
    double[] signal = signals[0];
    controller.computeOutput(time, state, input, signal);
    plant.saturateInput(input);
    computeOpenLoopDerivative(time, state, input, zeroNoise, signal, derivative);
  }

  @Override
  public void computeDerivatives(
      double[] times, double[][] states, double[][] derivatives, int count) {
    ensureCapacity(count);
    controller.computeOutputs(times, states, inputs, signals, count);
    for (int k = 0; k < count; k++) {
      plant.saturateInput(inputs[k]);
      computeOpenLoopDerivative(
          times[k], states[k], inputs[k], zeroNoise, signals[k], derivatives[k]);
    }
  }

  /// Writes the derivative of one loop state, given the limited command that has arrived, the noise
  /// on the input and the controller's signals.
  void computeOpenLoopDerivative(
      double time,
      double[] state,
      double[] command,
      double[] noise,
      double[] signal,
      double[] derivative) {
    double[] input = actuator.computeAppliedInput(time, state, command, noise);
    dynamics.computeDerivative(state, input, derivative);
    controller.computeDerivative(state, signal, derivative);
    actuator.computeDerivative(state, command, derivative);
    if (cost != null) {
      derivative[dimension - 1] = cost.rate(state, input);
    }
  }

  /// Returns the compiled form of [#computeOpenLoopDerivative] without the controller's part, for a
  /// loop with a cost.
  @Nullable FusedDerivative createFusedDerivative() {
    return cost != null && plant instanceof DesignLoopPlant design
        ? FusedDerivative.of(design.model(), controller.getStateCount(), actuator, cost)
        : null;
  }

  boolean isLinearized() {
    return dynamics.isLinearized();
  }

  /// Returns a new array with the limited command of the continuous-time loop.
  double[] computeCommand(double time, double[] state) {
    controller.computeOutput(time, state, inputs[0], signals[0]);
    plant.saturateInput(inputs[0]);
    return inputs[0].clone();
  }

  /// Returns the applied input of the continuous-time loop, in an array that may be reused.
  double[] computeAppliedInput(double time, double[] state, double[] command) {
    return actuator.computeAppliedInput(time, state, command, zeroNoise);
  }

  private void ensureCapacity(int count) {
    if (inputs.length < count) {
      inputs = new double[count][];
      signals = new double[count][];
      for (int k = 0; k < count; k++) {
        inputs[k] = new double[plant.getInputCount()];
        signals[k] = new double[controller.getSignalCount()];
      }
    }
  }
}
