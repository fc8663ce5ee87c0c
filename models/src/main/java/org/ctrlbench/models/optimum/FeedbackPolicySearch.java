package org.ctrlbench.models.optimum;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.models.optimum.ScheduledGainLaw.Term;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.score.EpisodeResult;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.models.score.Score;

/// Minimizes the mean cost over initial states with respect to the coefficients of one
/// [ScheduledGainLaw], first the linear ones and then all. The objective is the evaluator's score,
/// so the result is a controller that attains its cost under all the rules of scoring.
final class FeedbackPolicySearch {
  /// The objective covers at most this many of the initial states. The result is scored on all.
  private static final int MAX_SAMPLE_COUNT = 12;

  /// The limit on the solver steps of each of the two stages: a few seconds of CPU time.
  private static final double MAX_STEP_COUNT = 3e5;

  private static final int MAX_ITERATION_COUNT = 30;

  /// The first gain is also tried with these factors, since a local search does not find a gain
  /// that overcomes friction or a barrier, or that respects a constraint.
  private static final double[] GAIN_FACTORS = {0.25, 0.5, 2, 4, 8, 16, 32};

  /// The unit of a gain is at least this fraction of the input's scale for each half-range.
  private static final double MIN_GAIN_SCALE = 0.1;

  /// The most successes first, and then the lowest cost.
  private static final Comparator<Result> RANKING =
      Comparator.<Result>comparingDouble(result -> -result.score().getSuccessRate())
          .thenComparingDouble(result -> sumSuccessfulCosts(result.score()));

  private final Problem problem;
  private final DesignModel plant;
  private final InformationStructure information;
  private final Evaluator evaluator;
  private final int threadCount;

  /// A controller and its check from each initial state.
  record Result(Policy policy, Score score) {}

  FeedbackPolicySearch(
      Problem problem, DesignModel plant, InformationStructure information, int threadCount) {
    this.problem = problem;
    this.plant = plant;
    this.information = information;
    this.evaluator = new Evaluator(problem, plant, 1);
    this.threadCount = threadCount;
  }

  /// Returns the best controller found for the physical `initialStates`.
  ///
  /// @param gains the initial guesses; entries outside the information structure are ignored
  Result optimizePolicy(List<double[]> initialStates, List<double[][]> gains) {
    List<double[]> sample = selectSample(initialStates);
    var candidates = new ArrayList<>(gains);
    for (double factor : GAIN_FACTORS) {
      candidates.add(
          Arrays.stream(gains.getFirst())
              .map(row -> Arrays.stream(row).map(entry -> factor * entry).toArray())
              .toArray(double[][]::new));
    }
    List<Result> initialResults =
        candidates.stream().map(K -> checkPolicy(createLinearPolicy(K), sample)).toList();
    Result initial = initialResults.stream().min(RANKING).orElseThrow();
    double[][] K = candidates.get(initialResults.indexOf(initial));
    List<double[]> settledSample =
        IntStream.range(0, sample.size())
            .filter(k -> initial.score().episodes().get(k).isSuccessful())
            .mapToObj(sample::get)
            .toList();
    var policies = new ArrayList<>(List.of(initial.policy()));
    if (!settledSample.isEmpty()) {
      List<Term> terms = createTerms(K);
      double[] linear = optimizeCoefficients(terms, createCoefficients(terms, K), settledSample);
      double[] padded = Arrays.copyOf(linear, ScheduledGainLaw.COEFFICIENT_COUNT * linear.length);
      policies.add(createPolicy(terms, linear));
      policies.add(createPolicy(terms, optimizeCoefficients(terms, padded, settledSample)));
    }
    return policies.stream()
        .map(policy -> checkPolicy(policy, initialStates))
        .min(RANKING)
        .orElseThrow();
  }

  private double[] optimizeCoefficients(List<Term> terms, double[] initial, List<double[]> sample) {
    Policy initialPolicy = createPolicy(terms, initial);
    double stepCount =
        evaluator.estimateScore(initialPolicy, sample).episodes().stream()
            .mapToLong(EpisodeResult::stepCount)
            .sum();
    // An iteration scores two neighbors for each coefficient.
    double iterationCount = MAX_STEP_COUNT / (2 * initial.length * stepCount);
    // The check also tests the trim, which matters for modes that no initial state excites.
    boolean passed = evaluator.check(initialPolicy, sample).isPassed();
    return new BfgsMinimizer(
            coefficients -> computeObjective(createPolicy(terms, coefficients), sample),
            coefficients -> {
              var check = evaluator.check(createPolicy(terms, coefficients), sample);
              return passed ? check.isPassed() : check.score().getSuccessRate() == 1;
            },
            threadCount)
        .minimizeObjective(initial, (int) Math.min(iterationCount, MAX_ITERATION_COUNT));
  }

  private double computeObjective(Policy policy, List<double[]> sample) {
    Score score = evaluator.estimateScore(policy, sample);
    Double meanCost = score.meanCost();
    return meanCost == null || score.getConstraintViolationRate() > 0
        ? Double.POSITIVE_INFINITY
        : meanCost;
  }

  private Result checkPolicy(Policy policy, List<double[]> initialStates) {
    return new Result(policy, evaluator.check(policy, initialStates).score());
  }

  private Policy createLinearPolicy(double[][] K) {
    List<Term> terms = createTerms(K);
    return createPolicy(terms, createCoefficients(terms, K));
  }

  private Policy createPolicy(List<Term> terms, double[] coefficients) {
    return new Policy(plant.getFrame(), new ScheduledGainLaw(terms, coefficients));
  }

  private List<Term> createTerms(double[][] K) {
    double[] halfRanges = problem.scales().region().getHalfRanges();
    double[] inputScales = problem.scales().inputScales();
    var terms = new ArrayList<Term>();
    for (int j = 0; j < K.length; j++) {
      for (int i = 0; i < K[j].length; i++) {
        if (information.allowsFeedback(j, i)) {
          double minScale = MIN_GAIN_SCALE * inputScales[j] / halfRanges[i];
          terms.add(new Term(j, i, halfRanges[i], Math.max(Math.abs(K[j][i]), minScale)));
        }
      }
    }
    return terms;
  }

  private static double[] createCoefficients(List<Term> terms, double[][] K) {
    return terms.stream()
        .mapToDouble(term -> K[term.inputIndex()][term.stateIndex()] / term.gainScale())
        .toArray();
  }

  /// Takes indices at multiples of the golden ratio, which do not align with the rows of a grid.
  private static List<double[]> selectSample(List<double[]> initialStates) {
    int count = initialStates.size();
    if (count <= MAX_SAMPLE_COUNT) {
      return initialStates;
    }
    return IntStream.iterate(0, k -> k + 1)
        .map(k -> (int) (k * (Math.sqrt(5) - 1) / 2 % 1 * count))
        .distinct()
        .limit(MAX_SAMPLE_COUNT)
        .mapToObj(initialStates::get)
        .toList();
  }

  private static double sumSuccessfulCosts(Score score) {
    return score.episodes().stream()
        .filter(EpisodeResult::isSuccessful)
        .mapToDouble(EpisodeResult::cost)
        .sum();
  }
}
