package org.ctrlbench.envs.sim;

import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.numerics.Internal;

/// A plant whose state is y and whose input is v.
///
/// @param saturating false for an optimizer that enforces the input limits itself, and takes finite
///   differences across them
@Internal
public record DesignLoopPlant(DesignModel model, boolean saturating) implements LoopPlant {
  @Override
  public int getStateCount() {
    return model.getFrame().getCoordinates().size();
  }

  @Override
  public int getInputCount() {
    return model.getFrame().getCoordinates().getInputCount();
  }

  @Override
  public int getPhysicalStateCount() {
    return model.getFrame().getTrim().getStateCount();
  }

  @Override
  public double[] getTrimInput() {
    return new double[getInputCount()];
  }

  @Override
  public double[][] getInputMatrix() {
    return model.getFrame().getCoordinates().Su();
  }

  @Override
  public void computePhysicalState(double[] loopState, double[] x) {
    model.getFrame().computePhysicalState(loopState, x);
  }

  @Override
  public void insertPhysicalState(double[] x, double[] loopState) {
    model.getFrame().insertPhysicalState(x, loopState);
  }

  @Override
  public void saturateInput(double[] input) {
    if (saturating) {
      model.getFrame().saturateInput(input);
    }
  }

  @Override
  public void computeDerivative(double[] loopState, double[] input, double[] derivative) {
    model.computeDerivative(loopState, input, derivative);
  }
}
