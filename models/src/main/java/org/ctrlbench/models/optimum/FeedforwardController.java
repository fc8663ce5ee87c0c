package org.ctrlbench.models.optimum;

import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.IntegralAction;
import org.ctrlbench.envs.sim.LoopController;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.numerics.linalg.Matrices;

/// The controller v = w − K ξ, whose feedforward term w is the optimizer's decision variable. Its
/// integrators have the task's anti-windup and a reference of 0. Not thread-safe.
final class FeedforwardController implements LoopController {
  private final Frame frame;
  private final IntegralAction integralAction;
  private final double[][] K;
  private final int integratorCount;
  private double[] feedforward;

  FeedforwardController(Frame frame, double[][] K) {
    this.frame = frame;
    this.integralAction = frame.getCoordinates().getIntegralAction();
    this.K = K;
    this.integratorCount = frame.getCoordinates().integrators().size();
    this.feedforward = new double[K.length];
  }

  void setFeedforward(double[] w) {
    this.feedforward = w;
  }

  /// Writes v = w − K ξ.
  void computeInput(double[] y, double[] w, double[] v) {
    for (int j = 0; j < v.length; j++) {
      v[j] = w[j] - Matrices.dot(K[j], y);
    }
  }

  /// Returns the w for which v equals the input of `law` at `y`, as if the law assumed the plant's
  /// own trim.
  double[] computeMatchingFeedforward(Law law, double[] y) {
    double[] w = new double[K.length];
    double[][] stateError = {frame.getCoordinates().wrapAngles(y)};
    law.act(stateError, new double[][] {y}, new double[][] {w}, 1);
    for (int j = 0; j < w.length; j++) {
      w[j] += Matrices.dot(K[j], y);
    }
    return w;
  }

  @Override
  public int getStateCount() {
    return 0;
  }

  @Override
  public int getSignalCount() {
    return integratorCount;
  }

  @Override
  public void computeOutput(double time, double[] loopState, double[] input, double[] signals) {
    computeInput(loopState, feedforward, input);
    frame.computeIntegralRates(loopState, input, signals);
  }

  @Override
  public void computeDerivative(double[] loopState, double[] signals, double[] derivative) {
    integralAction.insertIntegralDerivatives(signals, derivative);
  }
}
