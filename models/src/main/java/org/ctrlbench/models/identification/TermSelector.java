package org.ctrlbench.models.identification;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.OptionalInt;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// Selects the optional unknowns: terms, sensor offsets and the delay.
///
/// A round screens every candidate by its score test, searches the subsets of the best ones on the
/// quadratic model, removes what held-out folds do not support, and refits. Rounds repeat because
/// the noise levels fall with each term, which reveals the next.
final class TermSelector {
  private static final int MAX_ROUND_COUNT = 6;
  private static final int SHORTLIST_SIZE = 48;

  /// The number of optional unknowns is at most this plus the number of states.
  private static final int BASE_UNKNOWN_COUNT = 4;

  /// Every optional unknown differs from its prior mean by at least this many standard errors.
  private static final double MIN_STANDARD_SCORE = 2.5;

  /// New unknowns may raise the error of the held-out simulation by this factor, which is its
  /// scatter.
  private static final double MAX_SIMULATION_ERROR_RATIO = 1.05;

  /// On held-out folds, an unknown must gain this fraction of its penalty.
  private static final double HELD_OUT_PENALTY_FRACTION = 0.5;

  private final FitData data;
  private final TermLibrary library;
  private final QuadraticModel model;
  private final int maxOptionalCount;

  /// The parameters that are at a bound stay there; every other unknown that is left out is 0.
  private final double[] fixedPoint;

  private final int[] parameterIndices;
  private final Set<Integer> admissibleIndices = new TreeSet<>();

  private TermSelector(FitData data, Predictor predictor, NormalEquations sums) {
    this.data = data;
    this.library = predictor.structure().library;
    this.model = new QuadraticModel(sums, predictor.values());
    this.maxOptionalCount = BASE_UNKNOWN_COUNT + predictor.structure().nominal.n;
    this.fixedPoint = new double[model.unknowns.size()];
    var freeParameters = IntStream.builder();
    for (int k = 0; k < fixedPoint.length; k++) {
      Unknown unknown = model.unknowns.get(k);
      if (unknown.isOptional()) {
        admissibleIndices.add(k);
      } else if (unknown.isAtBound(predictor.values()[k])) {
        fixedPoint[k] = model.currentPoint[k];
      } else {
        freeParameters.add(k);
      }
    }
    this.parameterIndices = freeParameters.build().toArray();
  }

  /// Returns the fit with the best supported subset of `candidates`; `initial` if none is better.
  static Fit selectUnknowns(PredictionFilter filter, Fit initial, List<Unknown> allCandidates) {
    var candidates = new ArrayList<>(allCandidates);
    Fit best = initial;
    // The last round has no candidates, so it can only remove.
    for (int round = 0; round <= MAX_ROUND_COUNT; round++) {
      Predictor predictor = best.predictor();
      List<Unknown> included = predictor.structure().unknowns;
      List<Unknown> shortlist =
          round < MAX_ROUND_COUNT ? createShortlist(filter, predictor, candidates) : List.of();
      if (shortlist.isEmpty() && included.stream().noneMatch(Unknown::isOptional)) {
        break;
      }
      NormalEquations sums = filter.runFilter(predictor, shortlist);
      SequencedMap<Unknown, Double> assignment =
          new TermSelector(filter.data, predictor, sums).findAssignment();
      if (assignment.keySet().equals(Set.copyOf(included))) {
        break;
      }
      Fit fit =
          PredictionErrorFitter.fitPredictor(filter, chooseStart(filter, predictor, assignment));
      // Removing an unknown that lacks support is accepted even if the in-sample score worsens.
      if (included.containsAll(assignment.keySet()) || isImprovement(filter, fit, best)) {
        best = fit;
      } else {
        // Other candidates may have been hidden by these.
        candidates.removeIf(
            unknown -> assignment.containsKey(unknown) && !included.contains(unknown));
      }
    }
    return best;
  }

  /// Returns the predictor with `assignment`, or with the same unknowns at their previous values if
  /// that predicts better. The quadratic model is poor for a large change of a parameter.
  private static Predictor chooseStart(
      PredictionFilter filter, Predictor previous, SequencedMap<Unknown, Double> assignment) {
    Predictor extrapolated = previous.withUnknowns(assignment);
    double[] values =
        extrapolated.structure().unknowns.stream()
            .mapToDouble(unknown -> {
              int index = previous.structure().unknowns.indexOf(unknown);
              return index < 0 ? unknown.priorMean() : previous.values()[index];
            })
            .toArray();
    Predictor unchanged = extrapolated.withValues(values);
    return filter.computeFixedGainError(extrapolated) < filter.computeFixedGainError(unchanged)
        ? extrapolated
        : unchanged;
  }

  /// Returns whether `fit` has the lower score, and does not simulate held-out data worse. Terms
  /// that stand in for missing states can improve the prediction of one step and spoil that of
  /// many.
  private static boolean isImprovement(PredictionFilter filter, Fit fit, Fit previous) {
    if (!(fit.computeScore() < previous.computeScore())) {
      return false;
    }
    double error = new HeldOutSimulation(filter, fit).computeOverallError();
    filter.runFilter(previous.predictor());
    return error
        < MAX_SIMULATION_ERROR_RATIO
            * new HeldOutSimulation(filter, previous).computeOverallError();
  }

  /// Returns the candidates with the highest score statistics net of their penalties, taken in turn
  /// from each target. It is empty if none comes near its penalty and there is none to replace.
  private static List<Unknown> createShortlist(
      PredictionFilter filter, Predictor predictor, List<Unknown> allCandidates) {
    List<Unknown> included = predictor.structure().unknowns;
    List<Unknown> candidates = allCandidates.stream().filter(c -> !included.contains(c)).toList();
    if (candidates.size() <= SHORTLIST_SIZE) {
      return candidates;
    }
    double[] gains = computeScoreStatistics(filter.screenCandidates(predictor, candidates));
    if (included.stream().noneMatch(Unknown::isOptional)
        && IntStream.range(0, gains.length)
            .noneMatch(k -> gains[k] > candidates.get(k).computePenalty(filter.data) / 2)) {
      return List.of();
    }
    var rankInTarget = new HashMap<Integer, Integer>();
    var ranks = new int[candidates.size()];
    List<Integer> order =
        IntStream.range(0, gains.length)
            .boxed()
            .sorted(Comparator.comparingDouble(k -> candidates.get(k).penalty() - gains[k]))
            .toList();
    for (int position = 0; position < order.size(); position++) {
      int k = order.get(position);
      // The best half of the list is taken regardless of the targets.
      ranks[k] =
          position >= SHORTLIST_SIZE / 2 && candidates.get(k).role() instanceof Unknown.Term term
              ? rankInTarget.merge(term.targetIndex(), 1, Integer::sum)
              : 0;
    }
    return order.stream()
        .sorted(Comparator.comparingInt(k -> ranks[k]))
        .limit(SHORTLIST_SIZE)
        .map(candidates::get)
        .toList();
  }

  /// Returns, for each candidate, the decrease of the cost if it alone is added and the included
  /// unknowns are refitted: g² / (1 + H_cc − H_caᵀ (H_aa + I)⁻¹ H_ac).
  private static double[] computeScoreStatistics(NormalEquations sums) {
    int q = sums.fullRowCount;
    double[][] inverse = new double[q][q];
    if (q > 0) {
      SimpleMatrix information = SimpleMatrix.identity(q);
      for (int a = 0; a < q; a++) {
        for (int b = 0; b < q; b++) {
          information.set(a, b, information.get(a, b) + sums.getInformation(0, a, b));
        }
      }
      inverse = information.invert().toArray2();
    }
    double[] statistics = new double[sums.unknowns.size() - q];
    double[] coupling = new double[q];
    for (int k = 0; k < statistics.length; k++) {
      int c = q + k;
      Arrays.setAll(coupling, a -> sums.getInformation(0, a, c));
      double ownInformation = sums.getInformation(0, c, c);
      double residualInformation =
          Math.max(
              1e-9 * ownInformation,
              ownInformation - Matrices.computeQuadraticForm(inverse, coupling));
      double statistic = Math.pow(sums.getGradient(0, c), 2) / (1 + residualInformation);
      statistics[k] = Double.isFinite(statistic) ? statistic : 0;
    }
    return statistics;
  }

  /// Returns the selected unknowns with their values on the quadratic model.
  private SequencedMap<Unknown, Double> findAssignment() {
    Set<Integer> selected = new TreeSet<>();
    admissibleIndices.stream().filter(k -> model.currentPoint[k] != 0).forEach(selected::add);
    Set<Integer> subset = searchSubsets(selected);
    for (OptionalInt index = findUnsupported(subset);
        index.isPresent();
        index = findUnsupported(subset)) {
      admissibleIndices.remove(index.getAsInt());
      subset = searchSubsets(toggle(subset, index.getAsInt()));
    }
    double[] values = model.toValues(minimize(subset).point());
    var assignment = new LinkedHashMap<Unknown, Double>();
    for (int k = 0; k < values.length; k++) {
      if (!model.unknowns.get(k).isOptional() || subset.contains(k)) {
        assignment.put(model.unknowns.get(k), values[k]);
      }
    }
    return assignment;
  }

  /// Applies the best addition, removal or exchange until none lowers the penalized cost. It starts
  /// from `initial` and from the empty set, because two wrong terms can stand in for one right one.
  private Set<Integer> searchSubsets(Set<Integer> initial) {
    return Stream.of(initial, Set.<Integer>of())
        .distinct()
        .map(this::descend)
        .min(Comparator.comparingDouble(this::computePenalizedCost))
        .orElseThrow();
  }

  private Set<Integer> descend(Set<Integer> initial) {
    Set<Integer> best = initial;
    double bestCost = computePenalizedCost(best);
    while (true) {
      Set<Integer> current = best;
      var neighbors = new ArrayList<Set<Integer>>();
      for (int k : admissibleIndices) {
        neighbors.add(toggle(current, k));
        if (!current.contains(k)) {
          current.forEach(removed -> neighbors.add(toggle(toggle(current, k), removed)));
        }
      }
      for (Set<Integer> neighbor : neighbors) {
        double cost = computePenalizedCost(neighbor);
        if (cost < bestCost - 0.01) {
          best = neighbor;
          bestCost = cost;
        }
      }
      if (best.equals(current)) {
        return best;
      }
    }
  }

  private static Set<Integer> toggle(Set<Integer> subset, int index) {
    var result = new TreeSet<>(subset);
    if (!result.remove(index)) {
      result.add(index);
    }
    return result;
  }

  private double computePenalizedCost(Set<Integer> subset) {
    if (subset.size() > maxOptionalCount) {
      return Double.POSITIVE_INFINITY;
    }
    QuadraticModel.Solution solution = minimize(subset);
    double cost = solution.cost();
    for (int k : subset) {
      Unknown unknown = model.unknowns.get(k);
      cost +=
          unknown.bounds().contains(model.toValue(k, solution.point()[k]))
              ? unknown.computePenalty(data)
              : Double.POSITIVE_INFINITY;
    }
    return cost;
  }

  private QuadraticModel.Solution minimize(Set<Integer> subset) {
    int[] indices =
        IntStream.concat(Arrays.stream(parameterIndices), subset.stream().mapToInt(k -> k))
            .toArray();
    return model.minimize(indices, fixedPoint, 0);
  }

  /// A nonlinear term can extrapolate badly, so it must earn its whole penalty by its robust
  /// standard error too. That error rests on K folds, so the test is Student's: K ln(1 + t² / (K −
  /// 1)).
  private double getMinSquaredScore(Unknown unknown) {
    int foldCount = model.getFoldCount();
    return library.isNonlinearTerm(unknown)
        ? (foldCount - 1) * Math.expm1(unknown.penalty() / foldCount)
        : MIN_STANDARD_SCORE * MIN_STANDARD_SCORE;
  }

  /// Returns the member of `subset` with the least support, unless every member has enough.
  private OptionalInt findUnsupported(Set<Integer> subset) {
    if (subset.isEmpty()) {
      return OptionalInt.empty();
    }
    QuadraticModel.Solution solution = minimize(subset);
    SimpleMatrix factor = model.computeCovarianceFactor(solution);
    double heldOutCost = model.computeHeldOutCost(solution);
    OptionalInt weakest = OptionalInt.empty();
    double minSupport = 1;
    for (int position = parameterIndices.length; position < solution.indices().length; position++) {
      int k = solution.indices()[position];
      double standardScore = Math.abs(solution.point()[k]) / factor.getRow(position).normF();
      double heldOutGain = model.computeHeldOutCost(minimize(toggle(subset, k))) - heldOutCost;
      double support =
          Math.min(
              standardScore * standardScore / getMinSquaredScore(model.unknowns.get(k)),
              heldOutGain
                  / (HELD_OUT_PENALTY_FRACTION * model.unknowns.get(k).computePenalty(data)));
      if (!(support >= minSupport)) {
        weakest = OptionalInt.of(k);
        minSupport = support;
      }
    }
    return weakest;
  }
}
