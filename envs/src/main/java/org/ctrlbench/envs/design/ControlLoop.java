package org.ctrlbench.envs.design;

/// A subsystem for which LQR and IPA design one gain. The accessors return copies.
///
/// @param stateIndices its entries of the design state y
/// @param inputIndices its entries of the design input v
public record ControlLoop(int[] stateIndices, int[] inputIndices) {
  public ControlLoop {
    stateIndices = stateIndices.clone();
    inputIndices = inputIndices.clone();
  }

  @Override
  public int[] stateIndices() {
    return stateIndices.clone();
  }

  @Override
  public int[] inputIndices() {
    return inputIndices.clone();
  }
}
