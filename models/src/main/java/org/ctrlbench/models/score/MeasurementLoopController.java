package org.ctrlbench.models.score;

import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.IntegralAction;
import org.ctrlbench.models.policy.ControllerBatch;
import org.ctrlbench.models.policy.MeasurementLaw;

/// A [MeasurementLaw] as the controller of a sampled loop in the plant's design coordinates.
///
/// The loop's integrators only enter the cost. They follow those of the law, or integrate the true
/// output errors if the law has none. Not thread-safe.
final class MeasurementLoopController implements ScoringController {
  private final ControllerBatch batch;
  private final boolean hasIntegrators;
  private final double sampleTime;
  private final Frame frame;
  private final IntegralAction integralAction;
  private final double[] commands;
  private final int referenceOffset;
  private final double[][] physicalInputs;
  private final double[] references;
  private final double[] rates;
  private boolean hasStarted;

  MeasurementLoopController(MeasurementLaw law, LoopSpec spec, int trajectoryCount) {
    this.batch = law.createBatch(trajectoryCount);
    this.hasIntegrators = law.hasIntegrators();
    this.sampleTime = law.getSamplePeriodSeconds();
    this.frame = spec.frame();
    this.integralAction = frame.getCoordinates().getIntegralAction();
    this.commands = spec.commands();
    this.referenceOffset = spec.getPlantStateCount();
    this.physicalInputs = new double[trajectoryCount][frame.getCoordinates().getInputCount()];
    this.references = new double[commands.length];
    this.rates = new double[commands.length];
  }

  @Override
  public void initializeReferences(double[] y, double[] loopState) {
    integralAction.computeInitialReferences(y, commands, references);
    System.arraycopy(references, 0, loopState, referenceOffset, references.length);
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
    throw new IllegalStateException(
        "a MeasurementLaw runs only at sample instants, not at " + time);
  }

  @Override
  public void sampleOutputs(
      int[] trajectoryIndices,
      double[] times,
      double[][] loopStates,
      double[][] measurements,
      double[][] inputs,
      double[][] signals) {
    int count = trajectoryIndices.length;
    for (int row = 0; row < count && !hasStarted; row++) {
      batch.start(trajectoryIndices[row], measurements[row]);
    }
    hasStarted = true;
    batch.computeInputs(trajectoryIndices, count, measurements, commands, physicalInputs);
    int integratorCount = hasIntegrators ? references.length : 0;
    for (int row = 0; row < count; row++) {
      int index = trajectoryIndices[row];
      for (int k = 0; k < integratorCount; k++) {
        rates[k] = batch.getIntegral(index, k);
      }
      batch.advance(index, physicalInputs[row]);
      for (int k = 0; k < integratorCount; k++) {
        signals[row][k] = (batch.getIntegral(index, k) - rates[k]) / sampleTime;
      }
      double[] v =
          frame.isPhysical() ? physicalInputs[row] : frame.toDesignInput(physicalInputs[row]);
      System.arraycopy(v, 0, inputs[row], 0, v.length);
    }
  }

  @Override
  public void computeDerivative(double[] loopState, double[] signals, double[] derivative) {
    if (references.length == 0) {
      return;
    }
    System.arraycopy(loopState, referenceOffset, references, 0, references.length);
    if (!hasIntegrators) {
      integralAction.computeOutputErrors(loopState, references, commands, rates);
    }
    integralAction.insertIntegralDerivatives(hasIntegrators ? signals : rates, derivative);
    integralAction.computeReferenceDerivatives(references, commands, rates);
    System.arraycopy(rates, 0, derivative, referenceOffset, rates.length);
  }
}
