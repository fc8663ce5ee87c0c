package org.ctrlbench.envs.sim;

/// Adapts a method's [Controller] to a continuous-time loop in physical coordinates. Its signals
/// are the derivatives of its states. It sees only the first `visibleStateCount` physical states.
final class CallbackLoopController implements LoopController {
  private final Controller controller;
  private final PhysicalLoopPlant plant;
  private final double[] x;
  private final double[] controllerState;

  CallbackLoopController(
      Controller controller, int stateCount, PhysicalLoopPlant plant, int visibleStateCount) {
    this.controller = controller;
    this.plant = plant;
    this.x = new double[visibleStateCount];
    this.controllerState = new double[stateCount];
  }

  @Override
  public int getStateCount() {
    return controllerState.length;
  }

  @Override
  public int getSignalCount() {
    return controllerState.length;
  }

  @Override
  public void computeOutput(double time, double[] loopState, double[] input, double[] signals) {
    plant.computePhysicalState(loopState, x);
    for (int i = 0; i < controllerState.length; i++) {
      controllerState[i] = loopState[plant.getStateCount() + i];
    }
    controller.control(time, x, controllerState, input, signals);
  }

  @Override
  public void computeDerivative(double[] loopState, double[] signals, double[] derivative) {
    for (int i = 0; i < signals.length; i++) {
      derivative[plant.getStateCount() + i] = signals[i];
    }
  }
}
