package org.ctrlbench.models.score;

import java.util.Arrays;
import org.ctrlbench.envs.design.IntegralAction;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.numerics.Internal;

/// Runs a policy one sample at a time, in physical units, as exported code does.
///
/// The controller state is the integrators z followed by their references r. A law with internal
/// state has one session here, so such a law needs a new instance for each trajectory. Not
/// thread-safe.
@Internal
public final class DiscreteController {
  private final Policy policy;
  private final PolicyFeedback feedback;
  private final IntegralAction integralAction;
  private final int integratorCount;
  private double time;

  /// The physical input to hold until the next sample, and the controller state at that sample.
  public record StepOutput(double[] input, double[] nextControllerState) {}

  public DiscreteController(Policy policy) {
    this.policy = policy;
    this.feedback = new PolicyFeedback(policy, 1);
    this.integralAction = feedback.getIntegralAction();
    this.integratorCount = policy.frame().getCoordinates().integrators().size();
  }

  /// Returns the controller state at the first sample, for the physical state `x`.
  public double[] createInitialState(double[] x) {
    double[] references = new double[integratorCount];
    integralAction.computeInitialReferences(
        policy.frame().toDesignState(x), new double[integratorCount], references);
    return concatenateState(new double[integratorCount], references);
  }

  /// Processes one sample of the physical state `x`.
  ///
  /// @param sampleTime the seconds until the next sample
  /// @param commands the commanded output of each integrator, in design units
  public StepOutput computeStep(
      double[] x, double[] controllerState, double sampleTime, double[] commands) {
    double[] integrals = Arrays.copyOf(controllerState, integratorCount);
    double[] references = Arrays.copyOfRange(controllerState, integratorCount, 2 * integratorCount);
    double[] integralRates = new double[integratorCount];
    double[] input =
        feedback.computePhysicalInput(time, x, integrals, references, commands, integralRates);
    time += sampleTime;
    double[] nextIntegrals = new double[integratorCount];
    double[] nextReferences = new double[integratorCount];
    integralAction.computeNextIntegrals(integrals, integralRates, sampleTime, nextIntegrals);
    integralAction.computeNextReferences(references, commands, sampleTime, nextReferences);
    return new StepOutput(input, concatenateState(nextIntegrals, nextReferences));
  }

  PolicyFeedback getFeedback() {
    return feedback;
  }

  private double[] concatenateState(double[] integrals, double[] references) {
    double[] state = Arrays.copyOf(integrals, 2 * integratorCount);
    System.arraycopy(references, 0, state, integratorCount, integratorCount);
    return state;
  }
}
