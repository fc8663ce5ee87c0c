package org.ctrlbench.envs.sim;

import org.ctrlbench.numerics.Internal;

/// The controller of a [ClosedLoopSystem], split at the point where a zero-order hold acts.
///
/// Everything that depends on a measurement of the plant is an output: the input, and the signals
/// that drive the controller's own states, such as tracking errors. A hold freezes the outputs, and
/// the controller's states continue to be integrated.
@Internal
public interface LoopController {
  /// Returns the number of entries that the controller appends to the plant's state.
  int getStateCount();

  int getSignalCount();

  /// Writes the commanded input and the signals. It must be a pure function, because a solver calls
  /// it at trial stages.
  void computeOutput(double time, double[] loopState, double[] input, double[] signals);

  /// Writes the same for each of the first `count` loop states.
  default void computeOutputs(
      double[] times, double[][] loopStates, double[][] inputs, double[][] signals, int count) {
    for (int k = 0; k < count; k++) {
      computeOutput(times[k], loopStates[k], inputs[k], signals[k]);
    }
  }

  /// Writes the same at a sample instant. It is called once for each sample of each trajectory, in
  /// time order, so it may update a discrete state that it keeps for each of `trajectoryIndices`.
  default void sampleOutputs(
      int[] trajectoryIndices,
      double[] times,
      double[][] loopStates,
      double[][] inputs,
      double[][] signals) {
    computeOutputs(times, loopStates, inputs, signals, trajectoryIndices.length);
  }

  /// The form that [ClosedLoopSimulation] calls. The plant's entries of `loopStates` are computed
  /// from `measurements`, so an entry that depends on a state without a sensor is NaN.
  ///
  /// @param measurements the task's physical states as the sensors report them; NaN without a
  ///   sensor
  default void sampleOutputs(
      int[] trajectoryIndices,
      double[] times,
      double[][] loopStates,
      double[][] measurements,
      double[][] inputs,
      double[][] signals) {
    sampleOutputs(trajectoryIndices, times, loopStates, inputs, signals);
  }

  /// Writes the controller's entries of `derivative`. In design coordinates these include the
  /// integrators within y.
  void computeDerivative(double[] loopState, double[] signals, double[] derivative);
}
