package org.ctrlbench.models.score;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.IntegralAction;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.models.policy.ControlSession;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.SampledLaw;

/// Evaluates a policy with its integrators for a batch of trajectories, and owns their sessions if
/// the law is a [SampledLaw]. Not thread-safe.
final class PolicyFeedback {
  /// The relative difference up to which two sample periods are the same.
  private static final double PERIOD_TOLERANCE = 1e-12;

  private final Policy policy;
  private final Coordinates coordinates;
  private final IntegralAction integralAction;
  private final double[][] stateErrors;

  /// One for each trajectory; empty for a law without state.
  private final ControlSession[] sessions;

  PolicyFeedback(Policy policy, int trajectoryCount) {
    this.policy = policy;
    this.coordinates = policy.frame().getCoordinates();
    this.integralAction = coordinates.getIntegralAction();
    this.stateErrors = new double[trajectoryCount][coordinates.size()];
    if (policy.law() instanceof SampledLaw law) {
      this.sessions = new ControlSession[trajectoryCount];
      Arrays.setAll(sessions, _ -> law.createSession());
    } else {
      this.sessions = new ControlSession[0];
    }
  }

  /// Returns `scenario`, with the law's own sample period if it has one.
  ///
  /// @throws BadInputException if the scenario states a different sample time
  static Scenario resolveScenario(Policy policy, Scenario scenario) {
    if (!(policy.law() instanceof SampledLaw law)) {
      return scenario;
    }
    if (scenario.isSampled() && !scenario.isSampleTimeDefault()) {
      checkSampleTime(law, scenario.getSampleTime());
    }
    return scenario.withSampleTime(law.getSamplePeriodSeconds());
  }

  static void checkSampleTime(SampledLaw law, double sampleTime) {
    double period = law.getSamplePeriodSeconds();
    if (!(Math.abs(sampleTime - period) <= PERIOD_TOLERANCE * period)) {
      throw new BadInputException(ScoreError.SAMPLE_TIME_MISMATCH, period, sampleTime);
    }
  }

  IntegralAction getIntegralAction() {
    return integralAction;
  }

  /// Sets the law's argument for one row of the batch, and writes the integrators' errors.
  void setStateError(
      int row, double[] y, double[] references, double[] commands, double[] outputErrors) {
    integralAction.computeOutputErrors(y, references, commands, outputErrors);
    integralAction.computeStateError(y, outputErrors, stateErrors[row]);
  }

  /// Writes the saturated design inputs of a law without state, for the first `count` rows, and
  /// overwrites the integrators' errors with their rates.
  void computeInputs(double[][] y, double[][] v, double[][] outputErrors, int count) {
    policy.act(stateErrors, y, v, count);
    for (int row = 0; row < count; row++) {
      policy.frame().applyAntiWindup(outputErrors[row], v[row]);
    }
  }

  /// Writes the same at a sample instant, where row k belongs to `trajectoryIndices[k]`.
  void sampleInputs(
      int[] trajectoryIndices, double time, double[][] y, double[][] v, double[][] outputErrors) {
    if (sessions.length == 0) {
      computeInputs(y, v, outputErrors, trajectoryIndices.length);
      return;
    }
    for (int row = 0; row < trajectoryIndices.length; row++) {
      sessions[trajectoryIndices[row]].computeInput(time, stateErrors[row], y[row], v[row]);
      policy.frame().saturateInput(v[row]);
      policy.frame().applyAntiWindup(outputErrors[row], v[row]);
    }
  }

  /// Returns the physical input of trajectory 0 at the physical state `x`, and writes the
  /// integrators' rates.
  double[] computePhysicalInput(
      double time,
      double[] x,
      double[] integrals,
      double[] references,
      double[] commands,
      double[] integralRates) {
    Frame frame = policy.frame();
    List<IntegralState> integrators = coordinates.integrators();
    double[] y = frame.toDesignState(x);
    for (int k = 0; k < integrators.size(); k++) {
      y[integrators.get(k).index()] = integrals[k];
    }
    setStateError(0, y, references, commands, integralRates);
    double[] v = new double[coordinates.getInputCount()];
    sampleInputs(
        new int[] {0},
        time,
        new double[][] {y},
        new double[][] {v},
        new double[][] {integralRates});
    return frame.toPhysicalInput(v);
  }
}
