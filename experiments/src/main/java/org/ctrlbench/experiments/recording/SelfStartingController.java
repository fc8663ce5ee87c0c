package org.ctrlbench.experiments.recording;

import java.util.function.UnaryOperator;
import org.ctrlbench.envs.sim.Controller;
import org.jspecify.annotations.Nullable;

/// Keeps the states of a sampled controller, which start from its first measurement and not from
/// the true state. To the environment it has no states. Not thread-safe.
final class SelfStartingController implements Controller {
  private final Controller delegate;
  private final UnaryOperator<double[]> stateInitializer;
  private final double sampleTime;
  private double @Nullable [] state;
  private double[] stateDerivative = {};

  SelfStartingController(
      Controller delegate, UnaryOperator<double[]> stateInitializer, double sampleTime) {
    this.delegate = delegate;
    this.stateInitializer = stateInitializer;
    this.sampleTime = sampleTime;
  }

  @Override
  public void control(
      double time, double[] measurement, double[] noState, double[] input, double[] noDerivative) {
    if (state == null) {
      state = stateInitializer.apply(measurement);
      stateDerivative = new double[state.length];
    }
    delegate.control(time, measurement, state, input, stateDerivative);
    for (int i = 0; i < state.length; i++) {
      state[i] += sampleTime * stateDerivative[i];
    }
  }
}
