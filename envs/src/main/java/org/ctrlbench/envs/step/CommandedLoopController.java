package org.ctrlbench.envs.step;

import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.sim.LoopController;

/// The controller of a [StepEnvironment], which passes on the caller's input. Its signals are the
/// integrators' rates, so that the cost sees z between the samples too. Not thread-safe.
final class CommandedLoopController implements LoopController {
  private final Frame plantFrame;
  private final int[] integratorIndices;
  private double[] physicalInput = {};
  private double[] integralRates = {};

  CommandedLoopController(Frame plantFrame) {
    this.plantFrame = plantFrame;
    this.integratorIndices =
        plantFrame.getCoordinates().integrators().stream().mapToInt(IntegralState::index).toArray();
  }

  /// Sets the outputs of the next sample.
  void setOutputs(double[] newPhysicalInput, double[] newIntegralRates) {
    physicalInput = newPhysicalInput;
    integralRates = newIntegralRates;
  }

  @Override
  public int getStateCount() {
    return 0;
  }

  @Override
  public int getSignalCount() {
    return integratorIndices.length;
  }

  @Override
  public void computeOutput(double time, double[] loopState, double[] input, double[] signals) {
    System.arraycopy(plantFrame.toDesignInput(physicalInput), 0, input, 0, input.length);
    System.arraycopy(integralRates, 0, signals, 0, signals.length);
  }

  @Override
  public void computeDerivative(double[] loopState, double[] signals, double[] derivative) {
    for (int k = 0; k < integratorIndices.length; k++) {
      derivative[integratorIndices[k]] = signals[k];
    }
  }
}
