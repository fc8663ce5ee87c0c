package org.ctrlbench.experiments.analysis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.experiments.statistics.Statistics;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.models.optimum.InformationStructure;
import org.ctrlbench.models.optimum.OptimalCostEstimator;
import org.ctrlbench.models.policy.EstimatorBasedLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.models.score.Score;
import org.ctrlbench.numerics.linalg.Matrices;

/// The costs with which a plant's controllers are compared, one for each initial state. NaN marks a
/// cost that diverged or was not computed.
///
/// @param lqrScore the episodes of nominal LQR
/// @param bestCosts the minimum known costs of reaching the goal; NaN where nothing reaches it
/// @param source the origin of `bestCosts`
/// @param isIdealized whether `bestCosts` leave out sampling, delay, noise or disturbances that the
///   controllers meet
record ReferenceCosts(Score lqrScore, double[] bestCosts, Source source, boolean isIdealized) {
  private static final int MAX_INITIAL_GUESS_COUNT = 4;

  enum Source {
    CLOSED_FORM("from the task's closed form"),
    TRAJECTORIES("by trajectory optimization on the actual plant"),
    FEEDBACK_LAW("of one feedback law optimized on the actual plant");

    private final String description;

    Source(String description) {
      this.description = description;
    }
  }

  static ReferenceCosts of(PlantResults plant, int threadCount) {
    Trainer trainer = plant.trainer();
    Score lqrScore =
        plant.evaluator().score(plant.evaluator().createNominalLqr(), plant.initialStates());
    double[] optimalCosts =
        plant.initialStates().stream().mapToDouble(plant::computeOptimalCost).toArray();
    boolean isClosedForm = Matrices.isFinite(optimalCosts);
    if (isClosedForm
        || !plant.measurements().optimum()
        || plant.evaluator().getScenario().getFurtherStateCount() > 0
        || !OptimalCostEstimator.isWithinWorkLimit(
            trainer.getProblem(), plant.initialStates().size())) {
      return new ReferenceCosts(
          lqrScore,
          optimalCosts,
          isClosedForm ? Source.CLOSED_FORM : Source.TRAJECTORIES,
          hasImperfections(plant));
    }
    return searchBestCosts(plant, lqrScore, threadCount);
  }

  /// The costs of nominal LQR, with NaN at each initial state from which it does not succeed.
  double[] getSuccessfulLqrCosts() {
    return getSuccessfulCosts(lqrScore);
  }

  /// Whether the best cost is known from at least one initial state.
  boolean hasBestCosts() {
    return Statistics.countNumbers(bestCosts) > 0;
  }

  double computeLqrMean() {
    return Statistics.computeMean(lqrScore.getCostsOrNaN());
  }

  double computeBestMean() {
    return Statistics.computeMean(bestCosts);
  }

  boolean isClosedForm() {
    return source == Source.CLOSED_FORM;
  }

  /// The label of `bestCosts` in tables and legends.
  String getBestLabel() {
    return (isClosedForm() ? "optimum" : "best known") + (isIdealized ? " (ideal plant)" : "");
  }

  /// The origin of `bestCosts`, as a phrase for a table's note.
  String getBestDescription() {
    return source.description + (isIdealized ? " without the scenario's imperfections" : "");
  }

  /// Takes the best of the search, nominal LQR and every trial. That is the minimum from each
  /// initial state only under full information; otherwise no one controller might attain it. Costs
  /// under a scenario's imperfections are left out, because they belong to another problem.
  private static ReferenceCosts searchBestCosts(
      PlantResults plant, Score lqrScore, int threadCount) {
    Problem problem = plant.trainer().getProblem();
    DesignModel actualModel =
        plant
            .trainer()
            .getTask()
            .createActualModel(plant.trainer().resolveScenario(plant.conditions().plant()));
    List<Policy> guesses = selectInitialGuesses(plant);
    var candidates = new ArrayList<double[]>();
    candidates.add(
        getSuccessfulCosts(
            hasImperfections(plant)
                ? new Evaluator(problem, actualModel, threadCount)
                    .score(problem.createLqrPolicy(), plant.initialStates())
                : lqrScore));
    OptimalCostEstimator.createIfStabilizable(problem, actualModel)
        .map(estimator -> estimator.estimateCosts(plant.initialStates(), guesses, threadCount))
        .ifPresent(candidates::add);
    plant.groups().stream()
        .flatMap(group -> group.trials().stream())
        .map(TrialSummary::getSuccessfulCosts)
        .filter(costs -> costs.length > 0 && !hasImperfections(plant))
        .forEach(candidates::add);
    boolean fullInformation = new InformationStructure(problem, actualModel, guesses).isFull();
    double[] bestCosts =
        fullInformation ? computeMinimum(candidates) : selectBestController(candidates);
    return new ReferenceCosts(
        lqrScore,
        Arrays.stream(bestCosts).map(cost -> Double.isFinite(cost) ? cost : Double.NaN).toArray(),
        fullInformation ? Source.TRAJECTORIES : Source.FEEDBACK_LAW,
        hasImperfections(plant));
  }

  /// A `plant` file is part of the optimized equations, and a reset rule affects training only.
  private static boolean hasImperfections(PlantResults plant) {
    return !plant
        .trainer()
        .resolveScenario(plant.conditions().plant())
        .getSpec()
        .without(ScenarioSpec.PLANT, ScenarioSpec.RESET)
        .isEmpty();
  }

  /// Returns the lowest-cost controllers, at most one from each group.
  private static List<Policy> selectInitialGuesses(PlantResults plant) {
    Comparator<TrialSummary> byCost = Comparator.comparingDouble(TrialSummary::getMeanCost);
    return plant.groups().stream()
        .flatMap(
            group -> group.trials().stream().filter(TrialSummary::hasPolicy).min(byCost).stream())
        .sorted(byCost)
        .limit(MAX_INITIAL_GUESS_COUNT)
        .map(TrialSummary::loadPolicy)
        .map(policy ->
            policy.law() instanceof EstimatorBasedLaw law
                ? new Policy(policy.frame(), law.getStateFeedback())
                : policy)
        .toList();
  }

  /// Returns the elementwise minimum of the finite costs.
  private static double[] computeMinimum(List<double[]> candidates) {
    return IntStream.range(0, candidates.getFirst().length)
        .mapToDouble(k ->
            candidates.stream()
                .mapToDouble(costs -> costs[k])
                .filter(Double::isFinite)
                .min()
                .orElse(Double.NaN))
        .toArray();
  }

  /// Returns the candidate that succeeds from the most initial states, at the lowest total cost.
  private static double[] selectBestController(List<double[]> candidates) {
    return Collections.min(
        candidates,
        Comparator.<double[]>comparingLong(
                costs -> -Arrays.stream(costs).filter(Double::isFinite).count())
            .thenComparingDouble(costs -> Arrays.stream(costs).filter(Double::isFinite).sum()));
  }

  private static double[] getSuccessfulCosts(Score score) {
    return score.episodes().stream()
        .mapToDouble(episode -> episode.isSuccessful() ? episode.cost() : Double.NaN)
        .toArray();
  }
}
