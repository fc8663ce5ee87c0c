package org.ctrlbench.models.excitation;

import org.ctrlbench.models.estimation.OutputFeedbackBatch;
import org.ctrlbench.models.estimation.OutputFeedbackLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.score.DiscreteController;
import org.jspecify.annotations.Nullable;

/// A policy along one episode in which a probe changes the command that is sent. All values are
/// physical. Not thread-safe.
sealed interface SampledFeedback {
  static SampledFeedback of(Policy policy, double periodSeconds) {
    double[] references = new double[policy.frame().getCoordinates().integrators().size()];
    return policy.law() instanceof OutputFeedbackLaw law
        ? new EstimatorFeedback(
            law.createBatch(1), references, policy.frame().getTrim().getInputCount())
        : new StateFeedback(new DiscreteController(policy), references, periodSeconds);
  }

  /// Returns the limited command for the next measurement.
  double[] computeCommand(double[] measurement);

  /// Moves to the next sample, given the command that was sent.
  void advanceState(double[] sentCommand);

  /// Returns a copy of `measurement` with an estimate for each state that has no sensor.
  double[] completeMeasurement(double[] measurement);

  /// A policy that reads every state.
  final class StateFeedback implements SampledFeedback {
    private final DiscreteController controller;
    private final double[] references;
    private final double periodSeconds;
    private double @Nullable [] controllerState;

    private StateFeedback(
        DiscreteController controller, double[] references, double periodSeconds) {
      this.controller = controller;
      this.references = references;
      this.periodSeconds = periodSeconds;
    }

    @Override
    public double[] computeCommand(double[] measurement) {
      double[] state =
          controllerState == null ? controller.createInitialState(measurement) : controllerState;
      DiscreteController.StepOutput output =
          controller.computeStep(measurement, state, periodSeconds, references);
      controllerState = output.nextControllerState();
      return output.input();
    }

    @Override
    public void advanceState(double[] sentCommand) {
      // The integrators do not depend on the probe.
    }

    @Override
    public double[] completeMeasurement(double[] measurement) {
      return measurement.clone();
    }
  }

  /// A policy with a state estimator, which must know the command that was sent.
  final class EstimatorFeedback implements SampledFeedback {
    private final OutputFeedbackBatch controller;
    private final double[] references;
    private final int inputCount;
    private boolean hasStarted;

    private EstimatorFeedback(OutputFeedbackBatch controller, double[] references, int inputCount) {
      this.controller = controller;
      this.references = references;
      this.inputCount = inputCount;
    }

    @Override
    public double[] computeCommand(double[] measurement) {
      if (!hasStarted) {
        controller.start(0, measurement);
        hasStarted = true;
      }
      double[] command = new double[inputCount];
      controller.computeInput(0, measurement, references, command);
      return command;
    }

    @Override
    public void advanceState(double[] sentCommand) {
      controller.advance(0, sentCommand);
    }

    @Override
    public double[] completeMeasurement(double[] measurement) {
      double[] state = measurement.clone();
      double[] estimate = controller.getStateEstimate(0);
      for (int i = 0; i < state.length; i++) {
        state[i] = Double.isNaN(state[i]) ? estimate[i] : state[i];
      }
      return state;
    }
  }
}
