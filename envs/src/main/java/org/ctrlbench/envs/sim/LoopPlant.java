package org.ctrlbench.envs.sim;

import org.ctrlbench.numerics.Internal;

/// The plant of a [ClosedLoopSystem], in physical or in design coordinates.
@Internal
public sealed interface LoopPlant permits PhysicalLoopPlant, DesignLoopPlant {
  int getStateCount();

  int getInputCount();

  /// Returns the length of x, which includes the further states of a scenario's `plant` file.
  int getPhysicalStateCount();

  /// Returns the input at the plant's own trim.
  double[] getTrimInput();

  /// Returns the matrix that converts a change of u to a change of the loop's input.
  double[][] getInputMatrix();

  /// Writes x, given the plant's entries of `loopState`.
  void computePhysicalState(double[] loopState, double[] x);

  /// Overwrites the entries of `loopState` that are functions of `x`.
  void insertPhysicalState(double[] x, double[] loopState);

  /// Limits the commanded `input` in place.
  void saturateInput(double[] input);

  /// Writes the plant's entries of `derivative`, given the plant's entries of `loopState`. Both
  /// come first in their arrays.
  void computeDerivative(double[] loopState, double[] input, double[] derivative);
}
