package org.ctrlbench.models.score;

import java.util.Arrays;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.scenario.SamplingSpec;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.SampledLaw;
import org.ctrlbench.numerics.Internal;

/// A policy as the [Controller] of one episode of a physical environment, with all commands at 0.
/// Its state is that of a [DiscreteController]. Not thread-safe.
@Internal
public final class PolicyController implements Controller {
  private final DiscreteController discreteController;
  private final PolicyFeedback feedback;
  private final double[] zeroCommands;

  /// In seconds; 0 in a continuous-time environment.
  private final double sampleTime;

  /// Creates the controller for an environment that runs under `scenario`.
  ///
  /// @throws BadInputException if the law is a [SampledLaw] and the scenario lacks its sample
  ///   period
  public PolicyController(Policy policy, Scenario scenario) {
    this.sampleTime = scenario.sampling().map(SamplingSpec::periodSeconds).orElse(0.0);
    if (policy.law() instanceof SampledLaw law) {
      PolicyFeedback.checkSampleTime(law, sampleTime);
    }
    this.discreteController = new DiscreteController(policy);
    this.feedback = discreteController.getFeedback();
    this.zeroCommands = new double[policy.frame().getCoordinates().integrators().size()];
  }

  /// Returns the controller state at the start of an episode from the physical state `x`.
  public double[] createInitialState(double[] x) {
    return discreteController.createInitialState(x);
  }

  @Override
  public void control(
      double time, double[] x, double[] controllerState, double[] u, double[] derivative) {
    double[] input =
        sampleTime == 0
            ? computeContinuousOutputs(time, x, controllerState, derivative)
            : computeSampledOutputs(x, controllerState, derivative);
    System.arraycopy(input, 0, u, 0, u.length);
  }

  private double[] computeContinuousOutputs(
      double time, double[] x, double[] controllerState, double[] derivative) {
    int count = zeroCommands.length;
    double[] references = Arrays.copyOfRange(controllerState, count, 2 * count);
    double[] integralRates = new double[count];
    double[] referenceDerivatives = new double[count];
    double[] input =
        feedback.computePhysicalInput(
            time, x, controllerState, references, zeroCommands, integralRates);
    feedback
        .getIntegralAction()
        .computeReferenceDerivatives(references, zeroCommands, referenceDerivatives);
    System.arraycopy(integralRates, 0, derivative, 0, count);
    System.arraycopy(referenceDerivatives, 0, derivative, count, count);
    return input;
  }

  /// The environment holds the derivative for one period, so its mean over that period is exact.
  private double[] computeSampledOutputs(
      double[] x, double[] controllerState, double[] derivative) {
    DiscreteController.StepOutput step =
        discreteController.computeStep(x, controllerState, sampleTime, zeroCommands);
    for (int i = 0; i < 2 * zeroCommands.length; i++) {
      derivative[i] = (step.nextControllerState()[i] - controllerState[i]) / sampleTime;
    }
    return step.input();
  }
}
