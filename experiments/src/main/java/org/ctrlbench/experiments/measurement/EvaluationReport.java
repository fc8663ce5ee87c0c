package org.ctrlbench.experiments.measurement;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.SampledLaw;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.models.score.SampledStabilityAnalyzer;
import org.ctrlbench.models.score.Score;
import org.ctrlbench.models.score.StabilityCheck;
import org.ctrlbench.models.score.StabilityFailure;
import org.ctrlbench.models.score.StabilityMargins;
import org.jspecify.annotations.Nullable;

/// The costs and the stability of one controller on one plant. In JSON, `scores`, `outcomes` and
/// `stability` are flattened into the top-level object.
///
/// @param actual the parameters in which the plant differs from the nominal model
/// @param scenario the keys that hold for the plant; null, and absent from JSON, if there are none
/// @param plantDescription empty, unless the plant is a model identified from logs
/// @param message why the controller is not usable on this plant; empty if it is usable
/// @param warnings findings that do not make the controller unusable
public record EvaluationReport(
    String task,
    String method,
    Map<String, Double> actual,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ScenarioSpec scenario,
    Status status,
    @JsonUnwrapped CostComparison scores,
    @JsonUnwrapped EpisodeOutcomes outcomes,
    @JsonUnwrapped LinearStability stability,
    @JsonProperty("caveat") String plantDescription,
    ConvergenceEstimate sampledConvergence,
    String message,
    List<String> warnings) {

  /// The costs of the controller and of nominal LQR. A cost is null if its trajectory diverged.
  ///
  /// @param isHorizonStated whether the task states the horizon; otherwise a cost covers the whole
  ///   transient
  /// @param initialStates in physical units
  /// @param drawCount the noise draws from each initial state. This and the standard errors of the
  ///   means are null, and absent from JSON, without noise
  /// @param tailFraction the fraction of the whole cost that lies beyond a stated horizon
  /// @param lqrCostRatio the controller's cost over LQR's, from the initial states where both
  ///   succeed; null if there are none
  /// @param optimalMeanCost from the task's optimal value function, which holds for the ideal
  ///   plant; null if there is none
  public record CostComparison(
      @JsonProperty("horizon") double horizonSeconds,
      @JsonProperty("horizon_stated") boolean isHorizonStated,
      @JsonProperty("starts") List<List<Double>> initialStates,
      List<@Nullable Double> costs,
      @Nullable Double meanCost,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Double meanCostStandardError,
      @JsonProperty("draws") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer drawCount,
      @Nullable Double medianCost,
      double tailFraction,
      List<@Nullable Double> lqrCosts,
      @Nullable Double lqrMeanCost,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Double lqrMeanCostStandardError,
      @Nullable Double lqrCostRatio,
      @Nullable Double optimalMeanCost) {}

  /// Which episodes succeeded: they settled and violated no constraint.
  ///
  /// @param constraintViolationRate the fraction of episodes that violated a constraint
  public record EpisodeOutcomes(
      List<Boolean> successes,
      double successRate,
      double constraintViolationRate,
      List<Boolean> lqrSuccesses,
      double lqrSuccessRate) {
    static EpisodeOutcomes of(Score score, Score lqrScore) {
      return new EpisodeOutcomes(
          score.getSuccesses(),
          score.getSuccessRate(),
          score.getConstraintViolationRate(),
          lqrScore.getSuccesses(),
          lqrScore.getSuccessRate());
    }
  }

  /// The closed loop, linearized at the plant's trim. Times are in seconds.
  ///
  /// @param rightmostPole the maximum real part of the continuous-time poles; ln(ρ) / h for a
  ///   controller with an estimator, and NaN for any other with internal state. Of the hidden modes
  ///   that do not act on the loop, only a growing one counts
  /// @param sampleTime the zero-order-hold period of the simulations; null for continuous control
  /// @param maxSampleTime the longest stable sample time; null if no limit was found, or if the
  ///   controller has its own
  /// @param margins under the scenario; null if that loop is unstable
  /// @param hasFixedSampleTime whether the controller has its own sample time
  public record LinearStability(
      double rightmostPole,
      @Nullable Double sampleTime,
      @JsonProperty("longest_sample_time") @Nullable Double maxSampleTime,
      @Nullable StabilityMargins margins,
      @JsonIgnore boolean hasFixedSampleTime) {
    static LinearStability of(StabilityCheck check) {
      Double sampleTime = check.sampleTime() > 0 ? check.sampleTime() : null;
      SampledStabilityAnalyzer loop = check.linearizedLoop().orElse(null);
      if (loop == null) {
        return new LinearStability(Double.NaN, sampleTime, null, null, true);
      }
      double maxSampleTime = loop.findMaxStableSampleTime();
      return new LinearStability(
          loop.findGrowingHiddenMode(loop.hasFixedSampleTime() ? check.sampleTime() : 0)
              .map(SampledStabilityAnalyzer.HiddenMode::growthRate)
              .orElseGet(loop::computeContinuousAbscissa),
          sampleTime,
          Double.isFinite(maxSampleTime) ? maxSampleTime : null,
          check.computeMargins().orElse(null),
          loop.hasFixedSampleTime());
    }
  }

  /// A Monte Carlo estimate of the fraction of the state range from which the loop settles.
  public record ConvergenceEstimate(
      @JsonProperty("share") double fraction,
      @JsonProperty("converged") int convergedCount,
      @JsonProperty("sampled") int sampleCount) {
    static ConvergenceEstimate of(Score score) {
      int sampleCount = score.episodes().size();
      int convergedCount = sampleCount - score.getUnsettledEpisodes().size();
      return new ConvergenceEstimate(
          convergedCount / (double) sampleCount, convergedCount, sampleCount);
    }
  }

  /// The controller to evaluate.
  ///
  /// @param trainingScenario the actual-only keys under which it was trained. Nominal LQR is
  ///   designed for the same, so that both are equally informed
  public record NamedController(String name, Policy policy, ScenarioSpec trainingScenario) {}

  /// Evaluates `policy`. From the task's initial states it must pass the stability check. From
  /// `requestedStates` it must be linearly stable and must not diverge, but need not settle.
  ///
  /// @param requestedStates physical initial states; empty for those of the task
  /// @param evaluator that of `target`
  public static EvaluationReport of(
      EvaluationTarget target,
      Evaluator evaluator,
      NamedController controller,
      List<double[]> requestedStates) {
    Problem problem = target.trainer().getProblem();
    Policy policy = controller.policy();
    ScenarioSpec scenario = evaluator.getScenario().getSpec();
    List<double[]> initialStates =
        requestedStates.isEmpty() ? problem.scales().initialStates() : requestedStates;
    StabilityCheck check = evaluator.check(policy, initialStates);
    Score score = check.score();
    Score lqrScore = evaluator.score(designLqr(target, evaluator, controller), initialStates);
    boolean isFailureAllowed = !requestedStates.isEmpty() && isOnlyUnsettled(check);
    var warnings =
        new ArrayList<String>(isFailureAllowed ? List.of(check.getMessage()) : List.of());
    check.getWarnings().forEach(warning -> warnings.add(warning.message()));
    return new EvaluationReport(
        target.getTask().name(),
        controller.name(),
        target.plant().actual(),
        scenario.isEmpty() ? null : scenario,
        check.getStatus(),
        new CostComparison(
            check.horizonSeconds(),
            problem.scales().isHorizonStated(),
            initialStates.stream().map(state -> Arrays.stream(state).boxed().toList()).toList(),
            score.getCosts(),
            score.meanCost(),
            score.getStandardError(),
            evaluator.getScenario().hasNoise() ? score.getDrawCount() : null,
            score.getMedianCost(),
            score.getTailFraction(),
            lqrScore.getCosts(),
            lqrScore.meanCost(),
            lqrScore.getStandardError(),
            score.computeCostRatio(lqrScore),
            computeOptimalMeanCost(target, initialStates)),
        EpisodeOutcomes.of(score, lqrScore),
        LinearStability.of(check),
        target.description(),
        ConvergenceEstimate.of(evaluator.scoreRegionSample(policy)),
        isFailureAllowed ? "" : check.getMessage(),
        List.copyOf(warnings));
  }

  /// LQR is designed for the target itself if that is ideal, or if the design for the training
  /// scenario is bound to another sample time.
  private static Policy designLqr(
      EvaluationTarget target, Evaluator evaluator, NamedController controller) {
    Policy lqr =
        EvaluationTarget.of(
                target.trainer(),
                new PlantSpec(Map.of(), controller.trainingScenario().without(ScenarioSpec.PLANT)))
            .createEvaluator(1)
            .createNominalLqr();
    Scenario scenario = evaluator.getScenario();
    boolean hasOtherSampleTime =
        lqr.law() instanceof SampledLaw law
            && scenario.isSampled()
            && !scenario.isSampleTimeDefault()
            && law.getSamplePeriodSeconds() != scenario.getSampleTime();
    return target.plant().scenario().isIdeal() || hasOtherSampleTime
        ? evaluator.createNominalLqr()
        : lqr;
  }

  /// The task's optimal value function holds only for its own equations.
  private static @Nullable Double computeOptimalMeanCost(
      EvaluationTarget target, List<double[]> initialStates) {
    if (target.identifiedModel().isPresent()
        || target.resolveScenario().findPlantModel().isPresent()) {
      return null;
    }
    double meanCost =
        initialStates.stream()
            .mapToDouble(x ->
                target.getTask().computeOptimalCost(x, target.plant().actual()).orElse(Double.NaN))
            .average()
            .orElse(Double.NaN);
    return Double.isFinite(meanCost) ? meanCost : null;
  }

  /// A requested state may lie outside the region of attraction, where the cost is still a result.
  private static boolean isOnlyUnsettled(StabilityCheck check) {
    StabilityFailure failure = check.failure().orElse(null);
    return (failure instanceof StabilityFailure.UnsettledEpisodes
            || failure instanceof StabilityFailure.SteadyOffset
            || failure instanceof StabilityFailure.ForcedResponse)
        && check.score().episodes().stream()
            .allMatch(episode -> episode.outcome() == Outcome.COMPLETED);
  }
}
