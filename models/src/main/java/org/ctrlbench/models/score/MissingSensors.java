package org.ctrlbench.models.score;

import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.models.estimation.OutputFeedback;
import org.ctrlbench.models.policy.EstimatorBasedLaw;
import org.ctrlbench.models.policy.ExpressionLaw;
import org.ctrlbench.models.policy.MeasurementLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.SampledLaw;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.Matrices;

/// Lets a policy run in a scenario that lacks a sensor which the policy was designed with.
final class MissingSensors {
  private MissingSensors() {}

  /// Returns `policy` if it reads only measured states, and otherwise its law behind an estimator
  /// on the nominal model. Any other [SampledLaw] is assumed to have its own.
  ///
  /// @throws BadInputException if the sensors leave a mode undetectable, or if a [MeasurementLaw]
  ///   needs a missing one and has no state feedback
  static Policy addEstimatorIfNeeded(Problem problem, Policy policy, Scenario scenario) {
    List<Integer> unmeasured = scenario.getUnmeasuredStates();
    Policy stateFeedback = policy;
    if (policy.law() instanceof MeasurementLaw law) {
      Optional<Integer> missingIndex =
          law.getMeasuredIndices().stream().filter(unmeasured::contains).findFirst();
      if (missingIndex.isEmpty()) {
        return policy;
      }
      if (!(law instanceof EstimatorBasedLaw estimatorBased)) {
        throw new BadInputException(
            ScoreError.SENSOR_MISSING,
            problem.model().getEquations().getStateNames().get(missingIndex.get()));
      }
      stateFeedback = new Policy(policy.frame(), estimatorBased.getStateFeedback());
    } else if (unmeasured.isEmpty()
        || policy.law() instanceof SampledLaw
        || (policy.law() instanceof ExpressionLaw && !readsStates(policy, unmeasured))) {
      return policy;
    }
    return OutputFeedback.design(problem, stateFeedback, scenario.getDesignScenario());
  }

  /// Returns whether NaN in the physical states `stateIndices` reaches the input or an integrator.
  private static boolean readsStates(Policy policy, List<Integer> stateIndices) {
    Frame frame = policy.frame();
    double[] x = frame.getTrim().x();
    stateIndices.forEach(index -> x[index] = Double.NaN);
    double[] y = frame.toDesignState(x);
    double[] v = new double[frame.getCoordinates().getInputCount()];
    policy.law().act(y, y, v);
    return !Matrices.isFinite(v)
        || frame.getCoordinates().integrators().stream()
            .anyMatch(integrator -> Double.isNaN(y[integrator.outputIndex()]));
  }
}
