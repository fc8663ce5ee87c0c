package org.ctrlbench.ipa;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.score.EpisodeResult;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.models.score.Score;
import org.ctrlbench.numerics.linalg.Matrices;
import org.hipparchus.util.MathArrays;

/// Compares candidates by simulating a model. It takes no data from the plant.
final class CandidateSelector {
  private static final int SAMPLED_STATE_COUNT = 32;
  private static final double GOLDEN_RATIO_CONJUGATE = 0.6180339887498949;

  /// Policies are equivalent if their inputs differ by at most this, relative, in the norm of R.
  private static final double EQUIVALENCE_TOLERANCE = 1e-4;

  private static final double RELATIVE_COST_TOLERANCE = 1e-5;
  private static final double MAX_STEP_SIZE = 2;

  private static final Comparator<CandidateScore> BEST_FIRST =
      Comparator.comparingLong(CandidateScore::unsettledCount)
          .thenComparingDouble(CandidateScore::totalCost);

  private record CandidateScore(PolicyCandidate candidate, long unsettledCount, double totalCost) {}

  private final Problem problem;
  private final DesignModel model;
  private final int threadCount;
  private final List<double[]> initialStates;

  CandidateSelector(Problem problem, DesignModel model, int threadCount) {
    this.problem = problem;
    this.model = model;
    this.threadCount = threadCount;
    this.initialStates = sampleStates(problem.scales().initialStates());
  }

  /// Returns the candidate with the fewest unsettled episodes, and among those the lowest cost.
  PolicyCandidate selectBestCandidate(List<PolicyCandidate> candidates) {
    var distinctCandidates = new ArrayList<PolicyCandidate>();
    for (PolicyCandidate candidate : candidates) {
      if (distinctCandidates.stream()
          .noneMatch(other -> areEquivalent(other.policy(), candidate.policy()))) {
        distinctCandidates.add(candidate);
      }
    }
    if (distinctCandidates.size() == 1) {
      return distinctCandidates.getFirst();
    }
    var evaluator = new Evaluator(problem, model, threadCount);
    return selectBest(
        distinctCandidates.stream().map(candidate -> scoreCandidate(candidate, evaluator)));
  }

  /// Returns `fullStep`, unless nominal LQR has a lower cost. In that case it returns the best of
  /// the step sizes 1, ½ and the minimizer of the parabola through the costs at 0, ½ and 1.
  ///
  /// @param fullStep the candidate for the step size 1
  PolicyCandidate searchStepSize(
      PolicyCandidate fullStep, DoubleFunction<PolicyCandidate> candidateByStepSize) {
    var lqr = new PolicyCandidate(problem.createLqrPolicy(), fullStep.diagnostics());
    if (areEquivalent(fullStep.policy(), lqr.policy())) {
      return fullStep;
    }
    var evaluator = new Evaluator(problem, model, threadCount);
    CandidateScore fullScore = scoreCandidate(fullStep, evaluator);
    CandidateScore lqrScore = scoreCandidate(lqr, evaluator);
    if (lqrScore.unsettledCount > 0
        || fullScore.unsettledCount > 0
        || fullScore.totalCost <= (1 + RELATIVE_COST_TOLERANCE) * lqrScore.totalCost) {
      return fullStep;
    }
    double zeroCost = scoreCandidate(candidateByStepSize.apply(0), evaluator).totalCost;
    CandidateScore halfScore = scoreCandidate(candidateByStepSize.apply(0.5), evaluator);
    // J(a) = J(0) + c₁ a + c₂ a²
    double c2 = 2 * (fullScore.totalCost - 2 * halfScore.totalCost + zeroCost);
    double c1 = fullScore.totalCost - zeroCost - c2;
    double stepSize = c2 > 0 ? Math.clamp(-c1 / (2 * c2), -MAX_STEP_SIZE, MAX_STEP_SIZE) : -1;
    CandidateScore vertexScore = scoreCandidate(candidateByStepSize.apply(stepSize), evaluator);
    return selectBest(Stream.of(fullScore, halfScore, vertexScore));
  }

  private static PolicyCandidate selectBest(Stream<CandidateScore> scores) {
    return scores.min(BEST_FIRST).orElseThrow().candidate();
  }

  private CandidateScore scoreCandidate(PolicyCandidate candidate, Evaluator evaluator) {
    if (!(evaluator.computeSpectralAbscissa(candidate.policy()) < 0)) {
      return new CandidateScore(candidate, Long.MAX_VALUE, 0);
    }
    Score score = evaluator.estimateScore(candidate.policy(), initialStates);
    double totalCost = 0;
    for (EpisodeResult episode : score.episodes()) {
      totalCost += episode.hasCost() ? episode.cost() : 0;
    }
    return new CandidateScore(candidate, score.getUnsettledEpisodes().size(), totalCost);
  }

  /// Subsamples a long list by the golden-ratio sequence, which does not alias with a grid's rows.
  /// Index k comes with index N − 1 − k, which on a grid is its mirror image.
  private static List<double[]> sampleStates(List<double[]> states) {
    if (states.size() <= SAMPLED_STATE_COUNT + SAMPLED_STATE_COUNT / 2) {
      return states;
    }
    return IntStream.range(0, SAMPLED_STATE_COUNT / 2)
        .map(k -> (int) (states.size() * (k * GOLDEN_RATIO_CONJUGATE % 1)))
        .flatMap(k -> IntStream.of(k, states.size() - 1 - k))
        .mapToObj(states::get)
        .toList();
  }

  /// Compares the inputs at the initial states, and at 30 % of their distance from the trim.
  private boolean areEquivalent(Policy policy, Policy otherPolicy) {
    double[][] R = problem.cost().R();
    double[] v = new double[R.length];
    double[] otherV = new double[R.length];
    double squaredNorm = 0;
    double squaredDistance = 0;
    for (double[] x : initialStates) {
      for (double fraction : new double[] {1, 0.3}) {
        double[] y = MathArrays.scale(fraction, policy.frame().toDesignState(x));
        policy.act(y, v);
        otherPolicy.act(y, otherV);
        squaredNorm += Matrices.computeQuadraticForm(R, v);
        squaredDistance += Matrices.computeQuadraticForm(R, MathArrays.ebeSubtract(otherV, v));
      }
    }
    return squaredDistance <= EQUIVALENCE_TOLERANCE * EQUIVALENCE_TOLERANCE * squaredNorm;
  }
}
