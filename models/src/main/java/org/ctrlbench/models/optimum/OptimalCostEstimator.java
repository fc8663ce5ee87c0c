package org.ctrlbench.models.optimum;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.optimum.DiscretizedProblem.Integration;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.SampledLaw;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.score.EpisodeResult;
import org.ctrlbench.numerics.concurrent.ParallelExecutor;

/// Searches for the lowest cost that a controller can attain, with full knowledge of the plant. The
/// result is a local optimum, and so an upper bound on the optimal cost.
///
/// With full information ([InformationStructure]) it optimizes the trajectory from each initial
/// state. Otherwise no controller could follow all of those, and it optimizes one feedback law.
public final class OptimalCostEstimator {
  /// The limit on the fast time constants simulated in one iteration: several seconds of CPU time.
  private static final double MAX_WORK = 3e7;

  // The limits on the loop evaluations of the adaptive searches, for each and for all together.
  private static final long MAX_EVALUATION_COUNT = 2_000_000;
  private static final long MAX_TOTAL_EVALUATION_COUNT = 12_000_000;

  private final Problem problem;
  private final DesignModel plant;
  private final Policy lqrPolicy;
  private final TrajectorySearch trajectorySearch;

  /// Creates an estimator for `plant`, whose frame is at its own trim.
  ///
  /// @throws BadInputException if the plant is not stabilizable
  public OptimalCostEstimator(Problem problem, DesignModel plant) {
    this.problem = problem;
    this.plant = plant;
    Lqr lqr = Lqr.solveCentralized(plant.linearize(), problem.cost());
    this.lqrPolicy = new Policy(plant.getFrame(), new LinearLaw(lqr.K()));
    this.trajectorySearch = new TrajectorySearch(problem, plant, lqr);
  }

  /// Returns an estimator for `plant`, unless it has no LQR solution to start from.
  public static Optional<OptimalCostEstimator> createIfStabilizable(
      Problem problem, DesignModel plant) {
    try {
      return Optional.of(new OptimalCostEstimator(problem, plant));
    } catch (BadInputException _) {
      // The cost was validated with the task, so only the plant can make the Riccati equation fail.
      return Optional.empty();
    }
  }

  /// Returns whether the optimization is fast enough to run by default. It is not if the horizon
  /// spans very many periods of a lightly damped mode.
  public static boolean isWithinWorkLimit(Problem problem, int initialStateCount) {
    double timeConstantCount = problem.scales().horizon() * TimeGrid.computeResolvedRate(problem);
    int variableCount = problem.coordinates().size() + problem.coordinates().getInputCount();
    return timeConstantCount * initialStateCount * variableCount <= MAX_WORK;
  }

  /// Returns the cost from each of the physical `initialStates`; infinity where the search does not
  /// reach the goal within the task's constraints.
  ///
  /// @param guesses policies from which the search starts, in addition to the plant's own LQR
  public double[] estimateCosts(
      List<double[]> initialStates, List<Policy> guesses, int threadCount) {
    var information = new InformationStructure(problem, plant, guesses);
    List<Policy> allGuesses =
        Stream.concat(Stream.of(lqrPolicy), guesses.stream())
            .filter(policy -> !(policy.law() instanceof SampledLaw))
            .toList();
    var policySearch = new FeedbackPolicySearch(problem, plant, information, threadCount);
    if (!information.isFull()) {
      return policySearch
          .optimizePolicy(initialStates, computeGains(allGuesses))
          .score()
          .episodes()
          .stream()
          .mapToDouble(OptimalCostEstimator::getCostIfSuccessful)
          .toArray();
    }
    List<TrajectorySearch.Result> results =
        ParallelExecutor.mapIndices(
            threadCount,
            initialStates.size(),
            k ->
                trajectorySearch.optimizeTrajectory(
                    initialStates.get(k), allGuesses, Integration.FIXED_STEP, Long.MAX_VALUE));
    double[] costs = results.stream().mapToDouble(TrajectorySearch.Result::cost).toArray();
    int[] unconfirmed =
        IntStream.range(0, costs.length).filter(k -> !results.get(k).confirmed()).toArray();
    if (unconfirmed.length > 0) {
      List<Double> refinedCosts =
          refineCosts(
              IntStream.of(unconfirmed).mapToObj(initialStates::get).toList(),
              allGuesses,
              policySearch,
              threadCount);
      for (int k = 0; k < unconfirmed.length; k++) {
        costs[unconfirmed[k]] = Math.min(costs[unconfirmed[k]], refinedCosts.get(k));
      }
    }
    return costs;
  }

  /// Returns the cost of `policy` on the optimizer's time grid, which is where the search begins.
  double computeGuessCost(double[] x, Policy policy) {
    return trajectorySearch.computeGuessCost(x, policy);
  }

  /// Searches again with the evaluator's solver throughout, where fixed steps missed a feature or
  /// the goal. An optimized feedback law is one more initial guess.
  private List<Double> refineCosts(
      List<double[]> initialStates,
      List<Policy> guesses,
      FeedbackPolicySearch policySearch,
      int threadCount) {
    FeedbackPolicySearch.Result feedback =
        policySearch.optimizePolicy(initialStates, computeGains(guesses));
    var allGuesses = new ArrayList<>(guesses);
    allGuesses.add(feedback.policy());
    long maxEvaluationCount =
        Math.min(MAX_EVALUATION_COUNT, MAX_TOTAL_EVALUATION_COUNT / initialStates.size());
    return ParallelExecutor.mapIndices(
        threadCount,
        initialStates.size(),
        k ->
            Math.min(
                getCostIfSuccessful(feedback.score().episodes().get(k)),
                trajectorySearch
                    .optimizeTrajectory(
                        initialStates.get(k), allGuesses, Integration.ADAPTIVE, maxEvaluationCount)
                    .cost()));
  }

  /// Returns the gain of each policy at the trim, followed by that of nominal LQR.
  private List<double[][]> computeGains(List<Policy> policies) {
    return Stream.concat(policies.stream(), Stream.of(problem.createLqrPolicy()))
        .map(problem::computeGainAtTrim)
        .toList();
  }

  private static double getCostIfSuccessful(EpisodeResult episode) {
    return episode.isSuccessful() ? episode.cost() : Double.POSITIVE_INFINITY;
  }
}
