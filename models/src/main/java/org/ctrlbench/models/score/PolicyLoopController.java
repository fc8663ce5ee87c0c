package org.ctrlbench.models.score;

import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.IntegralAction;
import org.ctrlbench.models.policy.Policy;

/// A policy as the controller of a closed loop in the plant's design coordinates. Its states are
/// the integrators' references, and its signals are their rates dz/dt.
///
/// The policy's trim may differ from the plant's, so states and inputs are shifted between the two
/// frames. Not thread-safe.
final class PolicyLoopController implements ScoringController {
  private final PolicyFeedback feedback;
  private final IntegralAction integralAction;
  private final double[] commands;

  /// The plant's trim in the policy's design coordinates.
  private final double[] stateShift;

  private final double[] inputShift;

  /// The index of the first reference in the loop state.
  private final int referenceOffset;

  /// y in the policy's frame, for each row of the batch.
  private final double[][] policyStates;

  private final double[] references;
  private final double[] referenceDerivatives;

  /// Creates the controller of `spec`, with `policy` in place of its own, for up to
  /// `trajectoryCount` trajectories.
  PolicyLoopController(Policy policy, LoopSpec spec, int trajectoryCount) {
    Frame plantFrame = spec.frame();
    this.referenceOffset = spec.getPlantStateCount();
    this.feedback = new PolicyFeedback(policy, trajectoryCount);
    this.integralAction = feedback.getIntegralAction();
    this.commands = spec.commands();
    this.stateShift = policy.frame().toDesignState(plantFrame.getTrim().x());
    this.inputShift = policy.frame().toDesignInput(plantFrame.getTrim().u());
    this.policyStates = new double[trajectoryCount][stateShift.length];
    this.references = new double[commands.length];
    this.referenceDerivatives = new double[commands.length];
  }

  @Override
  public void initializeReferences(double[] y, double[] loopState) {
    shiftState(y, policyStates[0]);
    integralAction.computeInitialReferences(policyStates[0], commands, references);
    System.arraycopy(references, 0, loopState, referenceOffset, references.length);
  }

  /// Writes the arguments e and y that the law gets at `loopState`, without calling the law.
  void computeLawArguments(double[] loopState, double[] error, double[] policyState) {
    double[] outputErrors = new double[references.length];
    shiftState(loopState, policyState);
    integralAction.computeOutputErrors(
        policyState, extractReferences(loopState), commands, outputErrors);
    integralAction.computeStateError(policyState, outputErrors, error);
  }

  @Override
  public int getStateCount() {
    return references.length;
  }

  @Override
  public int getSignalCount() {
    return references.length;
  }

  @Override
  public void computeOutput(double time, double[] loopState, double[] input, double[] signals) {
    computeOutputs(
        new double[] {time},
        new double[][] {loopState},
        new double[][] {input},
        new double[][] {signals},
        1);
  }

  @Override
  public void computeOutputs(
      double[] times, double[][] loopStates, double[][] inputs, double[][] signals, int count) {
    setStateErrors(loopStates, signals, count);
    feedback.computeInputs(policyStates, inputs, signals, count);
    shiftInputs(inputs, count);
  }

  @Override
  public void sampleOutputs(
      int[] trajectoryIndices,
      double[] times,
      double[][] loopStates,
      double[][] inputs,
      double[][] signals) {
    setStateErrors(loopStates, signals, trajectoryIndices.length);
    feedback.sampleInputs(trajectoryIndices, times[0], policyStates, inputs, signals);
    shiftInputs(inputs, trajectoryIndices.length);
  }

  @Override
  public void computeDerivative(double[] loopState, double[] signals, double[] derivative) {
    if (references.length > 0) {
      integralAction.insertIntegralDerivatives(signals, derivative);
      integralAction.computeReferenceDerivatives(
          extractReferences(loopState), commands, referenceDerivatives);
      for (int k = 0; k < references.length; k++) {
        derivative[referenceOffset + k] = referenceDerivatives[k];
      }
    }
  }

  private void setStateErrors(double[][] loopStates, double[][] outputErrors, int count) {
    for (int row = 0; row < count; row++) {
      shiftState(loopStates[row], policyStates[row]);
      feedback.setStateError(
          row, policyStates[row], extractReferences(loopStates[row]), commands, outputErrors[row]);
    }
  }

  private double[] extractReferences(double[] loopState) {
    for (int k = 0; k < references.length; k++) {
      references[k] = loopState[referenceOffset + k];
    }
    return references;
  }

  private void shiftState(double[] loopState, double[] policyState) {
    for (int i = 0; i < stateShift.length; i++) {
      policyState[i] = loopState[i] + stateShift[i];
    }
  }

  private void shiftInputs(double[][] inputs, int count) {
    for (int row = 0; row < count; row++) {
      for (int j = 0; j < inputShift.length; j++) {
        inputs[row][j] -= inputShift[j];
      }
    }
  }
}
