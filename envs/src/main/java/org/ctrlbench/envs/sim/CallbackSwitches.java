package org.ctrlbench.envs.sim;

import java.util.List;
import org.ctrlbench.numerics.ode.SwitchKind;

/// The switching functions of a method's [Controller], whose equations are unknown: the wraps of
/// the plant's angles, and its input limits. Not thread-safe.
final class CallbackSwitches implements ControllerSwitches {
  private final LoopController controller;
  private final List<AngleWrap> angleWraps;
  private final InputLimitSwitches limits;
  private final double[] command;
  private final double[] signals;

  CallbackSwitches(
      LoopController controller, List<AngleWrap> angleWraps, InputLimitSwitches limits) {
    this.controller = controller;
    this.angleWraps = angleWraps;
    this.limits = limits;
    this.command = new double[limits.getInputCount()];
    this.signals = new double[controller.getSignalCount()];
  }

  @Override
  public List<AngleWrap> getAngleWraps() {
    return angleWraps;
  }

  @Override
  public boolean isOpaque() {
    return true;
  }

  @Override
  public List<SwitchKind> getSwitchKinds() {
    return limits.getSwitchKinds();
  }

  @Override
  public void computeSwitchingValues(
      double time, double[] loopState, double[] branches, double[] values) {
    if (!limits.isEmpty()) {
      controller.computeOutput(time, loopState, command, signals);
      limits.computeSwitchingValues(command, angleWraps.size(), values);
    }
  }
}
