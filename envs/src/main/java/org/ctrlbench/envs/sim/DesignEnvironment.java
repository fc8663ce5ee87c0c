package org.ctrlbench.envs.sim;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.IntegralState;

/// Presents a physical environment in design coordinates: the state is y, integrators included, and
/// the input is v. Angles are not wrapped, so that trajectories are continuous.
///
/// The physical plant has no integrators, so they are prepended to the controller's states. That
/// vector is called the augmented state here. The integrators have the frame's anti-windup.
public final class DesignEnvironment implements Environment {
  private final Environment physicalEnvironment;
  private final Frame frame;
  private final Coordinates coordinates;
  private final IntegralState[] integrators;

  public DesignEnvironment(Environment physicalEnvironment, Frame frame) {
    this.physicalEnvironment = physicalEnvironment;
    this.frame = frame;
    this.coordinates = frame.getCoordinates();
    this.integrators = coordinates.integrators().toArray(IntegralState[]::new);
  }

  public Frame getFrame() {
    return frame;
  }

  /// Returns the same plant in the design coordinates of `newFrame`.
  public DesignEnvironment withFrame(Frame newFrame) {
    return new DesignEnvironment(physicalEnvironment, newFrame);
  }

  /// Returns the same metered plant in physical units.
  public Environment getPhysicalEnvironment() {
    return physicalEnvironment;
  }

  @Override
  public EnvironmentSpec getSpec() {
    EnvironmentSpec spec = physicalEnvironment.getSpec();
    return new EnvironmentSpec(
        spec.sampleTime(),
        spec.unmeasuredStates(),
        spec.resetRule(),
        spec.allowedStarts().stream().map(frame::toDesignState).toList());
  }

  @Override
  public Episode start(double[] y) {
    EnvironmentArgumentException.checkStateLength(y, coordinates.size());
    Episode episode = physicalEnvironment.start(frame.toPhysicalState(y));
    if (frame.isPhysical()) {
      return episode;
    }
    double[] integrals = Arrays.stream(integrators).mapToDouble(z -> y[z.index()]).toArray();
    return (controller, controllerState, durationSeconds, recording) -> {
      double[] augmentedState = Arrays.copyOf(integrals, integrals.length + controllerState.length);
      System.arraycopy(
          controllerState, 0, augmentedState, integrals.length, controllerState.length);
      Interval interval =
          episode.advance(
              toPhysicalController(controller, controllerState.length),
              augmentedState,
              durationSeconds,
              recording);
      System.arraycopy(interval.end().controllerState(), 0, integrals, 0, integrals.length);
      var nodes = new ArrayList<Sample>(interval.nodes().size());
      interval.nodes().forEach(node -> nodes.add(toDesignSample(node)));
      return new Interval(
          toDesignSample(interval.start()),
          toDesignSample(interval.end()),
          nodes,
          interval.stepCount(),
          interval.outcome(),
          List.of(),
          interval.measurements());
    };
  }

  private Controller toPhysicalController(Controller designController, int stateCount) {
    double[] controllerState = new double[stateCount];
    double[] controllerDerivative = new double[stateCount];
    double[] v = new double[coordinates.getInputCount()];
    return (time, x, augmentedState, u, augmentedDerivative) -> {
      double[] y = toDesignState(x, augmentedState);
      System.arraycopy(augmentedState, integrators.length, controllerState, 0, stateCount);
      designController.control(time, y, controllerState, v, controllerDerivative);
      System.arraycopy(frame.toPhysicalInput(v), 0, u, 0, u.length);
      frame.computeIntegralRates(y, v, augmentedDerivative);
      System.arraycopy(
          controllerDerivative, 0, augmentedDerivative, integrators.length, stateCount);
    };
  }

  private Sample toDesignSample(Sample sample) {
    double[] augmentedState = sample.controllerState();
    double[] y = toDesignState(sample.state(), augmentedState);
    double[] derivative = new double[sample.rate().length == 0 ? 0 : y.length];
    double[] v = frame.toDesignInput(sample.input());
    if (derivative.length > 0) {
      frame.computeDesignDerivative(y, v, sample.rate(), derivative);
    }
    return new Sample(
        sample.time(),
        sample.weight(),
        y,
        Arrays.copyOfRange(augmentedState, integrators.length, augmentedState.length),
        v,
        derivative);
  }

  private double[] toDesignState(double[] x, double[] augmentedState) {
    double[] y = frame.toDesignState(x);
    for (int k = 0; k < integrators.length; k++) {
      y[integrators[k].index()] = augmentedState[k];
    }
    return y;
  }
}
