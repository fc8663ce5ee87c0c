package org.ctrlbench.adp.selection;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.score.EpisodeResult;
import org.jspecify.annotations.Nullable;

/// Keeps the best policy so far, and replaces it by any candidate that is no worse on the plant.
///
/// Two policies are compared from the same initial states, whose number is doubled until the
/// comparison is conclusive. No policy runs twice from one state. Each selected policy is published
/// at once, so it survives an exception in a later iteration.
///
/// @param <T> a policy with whatever its caller keeps of it
public final class PolicySelector<T> {
  /// An improvement of smaller magnitude than this is within the error of an evaluation.
  public static final double IMPROVEMENT_TOLERANCE = 5e-5;

  /// The largest number of selected policies that one confirmation evaluates.
  private static final int MAX_CONFIRMED_COUNT = 4;

  /// A rollout fails as soon as its cost exceeds this multiple of the selected policy's.
  private static final double MAX_COST_RATIO = 30;

  /// Receives the selector's evaluations and decisions.
  public interface Listener<T> {
    /// Reports an evaluation that took `episodeCount` episodes, and whether its policy became or
    /// remained the preferred one.
    void recordEvaluation(EvaluationResult evaluation, int episodeCount, boolean accepted);

    /// Reports that `candidate` is now the selected policy.
    void publishPolicy(T candidate);
  }

  /// The outcome of one candidate's evaluation.
  ///
  /// @param improvement over the previously selected policy
  public record Decision(boolean accepted, double improvement) {}

  /// @param rollouts by the identity of their initial state
  private record ScoredCandidate<T>(
      T candidate, IdentityHashMap<double[], EpisodeResult> rollouts) {
    ScoredCandidate(T candidate) {
      this(candidate, new IdentityHashMap<>());
    }
  }

  private final PolicyEvaluator evaluator;
  private final Function<T, Law> lawAccessor;
  private final Listener<T> listener;
  private final List<double[]> states;

  /// The initial policy, and then each one that replaced its predecessor.
  private final List<ScoredCandidate<T>> history = new ArrayList<>();

  private int minStateCount;
  private int unreportedEpisodeCount;
  private @Nullable T bestRejectedCandidate;
  private double bestRejectedImprovement = Double.NEGATIVE_INFINITY;

  /// Evaluates and selects `initialCandidate`.
  ///
  /// @param minStateCount the number of `states` with which a comparison starts
  public PolicySelector(
      PolicyEvaluator evaluator,
      List<double[]> states,
      int minStateCount,
      T initialCandidate,
      Function<T, Law> lawAccessor,
      Listener<T> listener) {
    this.evaluator = evaluator;
    this.states = new ArrayList<>(states);
    this.minStateCount = Math.min(minStateCount, states.size());
    this.lawAccessor = lawAccessor;
    this.listener = listener;
    history.add(new ScoredCandidate<>(initialCandidate));
    reportEvaluation(getSelectedEvaluation(), true);
  }

  public T getSelectedCandidate() {
    return history.getLast().candidate();
  }

  /// Returns the selected policy's rollouts from the states with which a comparison starts.
  public EvaluationResult getSelectedEvaluation() {
    return evaluateCandidate(history.getLast(), states.subList(0, minStateCount));
  }

  /// Returns the number of episodes in the shortest comparison.
  public int getMinStateCount() {
    return minStateCount;
  }

  /// Returns whether any candidate has replaced the initial policy.
  public boolean hasAcceptedCandidate() {
    return history.size() > 1;
  }

  /// Returns the improvement of the selected policy over the initial one, from the states that both
  /// have run from.
  public double computeTotalImprovement() {
    List<double[]> sharedStates =
        states.stream()
            .filter(history.getFirst().rollouts()::containsKey)
            .filter(history.getLast().rollouts()::containsKey)
            .toList();
    return evaluateCandidate(history.getLast(), sharedStates)
        .computeImprovement(evaluateCandidate(history.getFirst(), sharedStates));
  }

  /// Returns from how many states the selected policy failed, in selection or in confirmation.
  public int countFailures() {
    return new EvaluationResult(List.copyOf(history.getLast().rollouts().values())).countFailures();
  }

  /// Returns the best candidate that [#acceptIfNoWorse] rejected.
  public Optional<T> findBestRejectedCandidate() {
    return Optional.ofNullable(bestRejectedCandidate);
  }

  /// Returns the improvement of that candidate, which is negative; −∞ if there is none.
  public double getBestRejectedImprovement() {
    return bestRejectedImprovement;
  }

  /// Selects `candidate` unless it is measurably worse than the selected policy.
  ///
  /// @param maxStateCount the largest number of states in the comparison
  public Decision acceptIfNoWorse(T candidate, int maxStateCount) {
    Decision decision = compareCandidate(candidate, -IMPROVEMENT_TOLERANCE, maxStateCount);
    if (!decision.accepted() && decision.improvement() > bestRejectedImprovement) {
      bestRejectedCandidate = candidate;
      bestRejectedImprovement = decision.improvement();
    }
    return decision;
  }

  /// Selects `candidate` only if it is measurably better. A shortened step needs this test, because
  /// it ties with the selected policy as its length goes to 0.
  public Decision acceptIfBetter(T candidate, int maxStateCount) {
    return compareCandidate(candidate, IMPROVEMENT_TOLERANCE, maxStateCount);
  }

  private Decision compareCandidate(T candidate, double minImprovement, int maxStateCount) {
    var scored = new ScoredCandidate<>(candidate);
    int maxCount = Math.clamp(maxStateCount, minStateCount, states.size());
    int nextTestCount = minStateCount;
    for (int count = 1; ; count++) {
      EvaluationResult baseline = evaluateCandidate(history.getLast(), states.subList(0, count));
      EvaluationResult evaluation = evaluateCandidate(scored, states.subList(0, count));
      boolean conclusive = evaluation.countFailures() > 0 && countFailures() == 0;
      if (count == nextTestCount) {
        conclusive |= evaluation.isConclusive(baseline);
        nextTestCount *= 2;
      }
      if (conclusive || count == maxCount) {
        double improvement = evaluation.computeImprovement(baseline);
        boolean accepted = improvement > minImprovement;
        reportEvaluation(evaluation, accepted);
        if (accepted) {
          selectCandidate(scored);
        }
        return new Decision(accepted, improvement);
      }
    }
  }

  /// Runs the selected policy from `newStates`, because it may fail between those on which it was
  /// selected. The states from which it fails join every later comparison, and its predecessors run
  /// from them, newest first. One that fails less often from all states of a comparison is
  /// restored.
  ///
  /// @return whether the selected policy is unchanged
  public boolean confirmSelection(List<double[]> newStates) {
    ScoredCandidate<T> selected = history.getLast();
    EvaluationResult confirmation = evaluateCandidate(selected, newStates);
    reportEvaluation(confirmation, true);
    List<double[]> failedStates =
        IntStream.range(0, newStates.size())
            .filter(k -> !confirmation.rollouts().get(k).settled())
            .limit(minStateCount)
            .mapToObj(newStates::get)
            .toList();
    if (failedStates.isEmpty()) {
      return true;
    }
    states.addAll(0, failedStates);
    minStateCount += failedStates.size();
    ScoredCandidate<T> best = selected;
    int minFailureCount = getSelectedEvaluation().countFailures();
    int oldestIndex = Math.max(1, history.size() - MAX_CONFIRMED_COUNT);
    for (int index = history.size() - 2; index >= oldestIndex && minFailureCount > 0; index--) {
      EvaluationResult result =
          evaluateCandidate(history.get(index), states.subList(0, minStateCount));
      boolean better = result.countFailures() < minFailureCount;
      reportEvaluation(result, better);
      if (better) {
        best = history.get(index);
        minFailureCount = result.countFailures();
      }
    }
    if (best.equals(selected)) {
      return true;
    }
    history.subList(1, history.size()).clear();
    selectCandidate(best);
    return false;
  }

  /// Returns the rollouts of `scored` from `initialStates`, and runs those that are missing.
  private EvaluationResult evaluateCandidate(
      ScoredCandidate<T> scored, List<double[]> initialStates) {
    var rollouts = new ArrayList<EpisodeResult>();
    for (double[] y : initialStates) {
      rollouts.add(scored.rollouts().computeIfAbsent(y, _ -> runRollout(scored.candidate(), y)));
    }
    return new EvaluationResult(rollouts);
  }

  private EpisodeResult runRollout(T candidate, double[] y) {
    EpisodeResult baseline = history.getLast().rollouts().get(y);
    double maxCost =
        baseline != null && baseline.hasCost()
            ? MAX_COST_RATIO * baseline.cost()
            : Double.POSITIVE_INFINITY;
    unreportedEpisodeCount++;
    return evaluator.runRollout(lawAccessor.apply(candidate), y, maxCost);
  }

  private void reportEvaluation(EvaluationResult evaluation, boolean accepted) {
    listener.recordEvaluation(evaluation, unreportedEpisodeCount, accepted);
    unreportedEpisodeCount = 0;
  }

  private void selectCandidate(ScoredCandidate<T> scored) {
    history.add(scored);
    listener.publishPolicy(scored.candidate());
  }
}
