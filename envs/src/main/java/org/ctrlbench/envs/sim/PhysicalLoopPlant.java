package org.ctrlbench.envs.sim;

import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.Plant;

/// A plant whose state is x − origin and whose input is u. Integrating the deviation makes the
/// relative tolerance meaningful when the trim is far from 0. Not thread-safe.
final class PhysicalLoopPlant implements LoopPlant {
  private final Plant plant;
  private final double[] origin;
  private final double[] trimInput;
  private final Range[] inputLimits;
  private final double[] x;

  PhysicalLoopPlant(Plant plant, double[] origin, double[] trimInput, Range[] inputLimits) {
    this.trimInput = trimInput;
    this.plant = plant;
    this.origin = origin;
    this.inputLimits = inputLimits;
    this.x = new double[origin.length];
  }

  Plant getPlant() {
    return plant;
  }

  @Override
  public int getPhysicalStateCount() {
    return origin.length;
  }

  @Override
  public double[] getTrimInput() {
    return trimInput.clone();
  }

  @Override
  public double[][] getInputMatrix() {
    double[][] identity = new double[trimInput.length][trimInput.length];
    for (int j = 0; j < identity.length; j++) {
      identity[j][j] = 1;
    }
    return identity;
  }

  @Override
  public void insertPhysicalState(double[] state, double[] loopState) {
    for (int i = 0; i < origin.length; i++) {
      loopState[i] = state[i] - origin[i];
    }
  }

  /// Writes the first `result.length` entries of x = origin + deviation.
  @Override
  public void computePhysicalState(double[] loopState, double[] result) {
    for (int i = 0; i < result.length; i++) {
      result[i] = origin[i] + loopState[i];
    }
  }

  @Override
  public int getStateCount() {
    return origin.length;
  }

  @Override
  public int getInputCount() {
    return inputLimits.length;
  }

  @Override
  public void saturateInput(double[] input) {
    for (int j = 0; j < input.length; j++) {
      input[j] = inputLimits[j].clamp(input[j]);
    }
  }

  @Override
  public void computeDerivative(double[] loopState, double[] input, double[] derivative) {
    computePhysicalState(loopState, x);
    plant.computeDerivative(x, input, derivative);
  }
}
