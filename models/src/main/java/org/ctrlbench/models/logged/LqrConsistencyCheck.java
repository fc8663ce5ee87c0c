package org.ctrlbench.models.logged;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.models.estimation.OutputFeedback;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.PlantEstimate;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.score.EpisodeResult;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.models.score.Score;
import org.ctrlbench.numerics.Internal;

/// Compares a policy that was learned from logs with LQR of the identified model. A log that
/// determines a linear model may still be insufficient for a method with many weights.
///
/// @param estimate the identified plant
/// @param evaluator evaluates on that plant
@Internal
public record LqrConsistencyCheck(
    Problem problem, LogReport report, PlantEstimate estimate, Evaluator evaluator) {
  /// The largest accepted ratio of the policy's cost to that of LQR.
  private static final double MAX_COST_RATIO = 1.1;

  /// The relative difference between the policy's gain and LQR's above which the run warns.
  private static final double GAIN_WARNING_THRESHOLD = 0.05;

  /// The relative change of A or B from the nominal model above which the run warns.
  private static final double MODEL_CHANGE_WARNING_THRESHOLD = 1;

  private static final int MAX_INITIAL_STATE_COUNT = 64;

  /// Returns a failure if the policy costs more than `MAX_COST_RATIO` times as much as LQR.
  public Optional<LearningFailure> findFailure(Learned learned) {
    Lqr lqr = Lqr.solveDecentralized(estimate.model().linearize(), problem.cost());
    double costRatio =
        computeCostRatio(
            problem, evaluator, learned.policy(), designController(lqr), MAX_INITIAL_STATE_COUNT);
    if (!(costRatio > MAX_COST_RATIO)) {
      return Optional.empty();
    }
    ErrorDetail error =
        Double.isInfinite(costRatio)
            ? ErrorDetail.of(LogValidationError.POLICY_DIVERGES)
            : ErrorDetail.of(LogValidationError.POLICY_WORSE_THAN_LQR, costRatio);
    return Optional.of(
        new LearningFailure(
            Status.INSUFFICIENT_DATA, error, learned.iterationCount(), learned.diagnostics()));
  }

  /// Returns `learned` with warnings about a gain far from LQR's and a large model correction.
  public Learned addWarnings(Learned learned) {
    var warnings = new ArrayList<>(List.of(learned.warning()));
    double[][] gain = problem.computeGainAtTrim(learned.policy());
    DesignModel model = estimate.model();
    // A linear law is redesigned for a hold, and any other keeps its continuous-time gain.
    double gainDifference =
        Stream.of(
                Lqr.solveDecentralized(model.linearize(), problem.cost()),
                Lqr.solveCentralized(model.linearize(), problem.cost()))
            .flatMap(lqr -> Stream.of(lqr.K(), problem.computeGainAtTrim(designController(lqr))))
            .mapToDouble(K -> GainMetric.computeRelativeDifference(problem, K, gain))
            .min()
            .orElseThrow();
    if (gainDifference > GAIN_WARNING_THRESHOLD) {
      warnings.add(
          "Its gain at the trim differs by %s %% from LQR of the identified model, because it is fitted over the whole range."
              .formatted(NumberFormats.formatNumber(100 * gainDifference, 2)));
    }
    if (Objects.requireNonNull(report.identifiedModel()).relativeChange()
        > MODEL_CHANGE_WARNING_THRESHOLD) {
      warnings.add(
          "The log differs greatly from the task's model: check the columns' order, signs and units.");
    }
    return new Learned(
        learned.policy(),
        learned.iterationCount(),
        learned.diagnostics(),
        String.join(" ", warnings).strip(),
        learned.plantEstimate());
  }

  /// Returns `lqr` as a complete controller for the identified plant.
  private Policy designController(Lqr lqr) {
    var policy = new Policy(estimate.model().getFrame(), new LinearLaw(lqr.K()));
    return OutputFeedback.design(problem, policy, Optional.of(estimate));
  }

  /// Returns an evenly spaced subset of the task's initial states.
  static List<double[]> selectInitialStates(Problem problem, int maxStateCount) {
    List<double[]> initialStates = problem.scales().initialStates();
    int subsetSize = Math.min(initialStates.size(), maxStateCount);
    return IntStream.range(0, subsetSize)
        .mapToObj(k -> initialStates.get((int) ((long) k * initialStates.size() / subsetSize)))
        .toList();
  }

  /// Returns the ratio of mean costs over an evenly spaced subset of the task's initial states,
  /// restricted to those from which LQR settles; NaN if there are none.
  static double computeCostRatio(
      Problem problem, Evaluator evaluator, Policy policy, Policy lqrPolicy, int maxStateCount) {
    List<double[]> subset = selectInitialStates(problem, maxStateCount);
    var lqrScore =
        new Score(
            evaluator.estimateScore(lqrPolicy, subset).episodes().stream()
                .filter(EpisodeResult::settled)
                .toList());
    if (lqrScore.episodes().isEmpty()) {
      return Double.NaN;
    }
    Double policyCost =
        evaluator
            .estimateScore(
                policy, lqrScore.episodes().stream().map(EpisodeResult::getInitialState).toList())
            .meanCost();
    return Objects.requireNonNullElse(policyCost, Double.POSITIVE_INFINITY)
        / Objects.requireNonNullElse(lqrScore.meanCost(), Double.NaN);
  }
}
