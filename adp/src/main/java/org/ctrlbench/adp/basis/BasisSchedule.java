package org.ctrlbench.adp.basis;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.adp.settings.AdpSettingError;
import org.ctrlbench.adp.settings.AdpSettings;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.models.basis.Basis;
import org.ctrlbench.models.basis.MonomialSpecParser;
import org.ctrlbench.models.policy.BasisCritic;
import org.ctrlbench.models.problem.Problem;

/// Builds the stages of bases: first those of the settings, then with monomials of rising degree.
public final class BasisSchedule {
  /// A degree with more monomials than this is not enumerated.
  private static final int MAX_CANDIDATE_COUNT = 20_000;

  /// A stage that exceeds `search.most_terms` is pruned, instead of dropped, if the previous one is
  /// below this degree and the limit lets the critic grow by [#MIN_PARTIAL_GROWTH].
  private static final int PARTIAL_STAGE_DEGREE_LIMIT = 6;

  private static final double MIN_PARTIAL_GROWTH = 1.5;

  private final Problem problem;
  private final AdpSettings settings;
  private final List<String> stateNames;

  private BasisSchedule(Problem problem, AdpSettings settings) {
    this.problem = problem;
    this.settings = settings;
    this.stateNames = problem.coordinates().getFeedbackStateNames();
  }

  /// Returns the stages in order of increasing size.
  ///
  /// @throws BadInputException if a basis of `settings` is invalid or too large
  public static List<BasisSet> createStages(Problem problem, AdpSettings settings) {
    var schedule = new BasisSchedule(problem, settings);
    var stages = new ArrayList<>(List.of(schedule.parseFirstStage()));
    if (!settings.search().degrees().isEmpty()) {
      schedule.appendPolynomialStages(stages, SignSymmetry.detectSymmetries(problem));
    }
    return List.copyOf(stages);
  }

  private BasisSet parseFirstStage() {
    Basis critic = parseSetting("critic", settings.criticBasis());
    List<Basis> actor =
        settings.actorBasis().isEmpty()
            ? List.of()
            : Collections.nCopies(
                problem.coordinates().getInputCount(),
                parseSetting("actor", settings.actorBasis()));
    Basis drift =
        settings.driftBasis().isEmpty() ? critic : parseSetting("drift", settings.driftBasis());
    return new BasisSet(0, critic, actor, drift);
  }

  private void appendPolynomialStages(List<BasisSet> stages, SignSymmetry symmetry) {
    int maxTermCount = settings.search().maxTermCount();
    for (int degree : settings.search().degrees()) {
      BasisSet previous = stages.getLast();
      List<String> criticTerms =
          appendMonomials(
              previous.critic(), streamMonomials(2, degree).filter(symmetry::allowsInCritic));
      IntFunction<Basis> actorCandidates =
          input ->
              parseBasis(
                  appendMonomials(
                      previous.actor().get(input),
                      streamMonomials(1, degree - 1)
                          .filter(term -> symmetry.allowsInActor(term, input))));
      if (criticTerms.size() > maxTermCount) {
        if (previous.degree() < PARTIAL_STAGE_DEGREE_LIMIT
            && maxTermCount >= MIN_PARTIAL_GROWTH * previous.critic().size()) {
          stages.add(
              createPartialStage(previous, degree, parseBasis(criticTerms), actorCandidates));
        }
        return;
      }
      stages.add(createStage(previous, degree, parseBasis(criticTerms), actorCandidates));
    }
  }

  /// Returns a stage with the `search.most_terms` most significant of the candidates.
  private BasisSet createPartialStage(
      BasisSet previous, int degree, Basis criticCandidates, IntFunction<Basis> actorCandidates) {
    int maxTermCount = settings.search().maxTermCount();
    var selector = new MonomialSelector(problem, maxTermCount);
    MonomialSelector.Selection selection =
        selector.selectCriticTerms(criticCandidates, previous.critic().size(), maxTermCount);
    var critic = new BasisCritic(parseBasis(selection.terms()), selection.weights());
    IntFunction<Basis> actor =
        input -> {
          Basis candidates = actorCandidates.apply(input);
          int termCount = maxTermCount / previous.actor().size();
          int retainedCount = previous.actor().get(input).size();
          return candidates.size() <= termCount
              ? candidates
              : parseBasis(
                  selector
                      .selectActorTerms(critic, input, candidates, retainedCount, termCount)
                      .terms());
        };
    return createStage(previous, degree, critic.basis(), actor);
  }

  private BasisSet createStage(
      BasisSet previous, int degree, Basis critic, IntFunction<Basis> actor) {
    var driftTerms = new LinkedHashSet<>(previous.drift().getTerms());
    driftTerms.addAll(critic.getTerms().subList(previous.critic().size(), critic.size()));
    return new BasisSet(
        degree,
        critic,
        IntStream.range(0, previous.actor().size()).mapToObj(actor).toList(),
        settings.driftBasis().isEmpty() ? critic : parseBasis(List.copyOf(driftTerms)));
  }

  private Stream<int[]> streamMonomials(int minDegree, int maxDegree) {
    int stateCount = stateNames.size();
    return IntStream.rangeClosed(minDegree, maxDegree)
        .filter(
            degree -> MonomialSpecParser.countMonomials(stateCount, degree) <= MAX_CANDIDATE_COUNT)
        .boxed()
        .flatMap(degree -> MonomialSpecParser.listMonomials(stateCount, degree).stream());
  }

  /// Returns the terms of `basis` and then the new `monomials`, up to the size limit of a basis.
  private List<String> appendMonomials(Basis basis, Stream<int[]> monomials) {
    return Stream.concat(
            basis.getTerms().stream(),
            monomials.map(monomial -> MonomialSpecParser.formatMonomial(monomial, stateNames)))
        .distinct()
        .limit(MonomialSpecParser.MAX_TERM_COUNT)
        .toList();
  }

  private Basis parseBasis(List<String> terms) {
    return Basis.parse(terms, stateNames);
  }

  private Basis parseSetting(String key, List<String> entries) {
    Basis basis = BadInputException.at(key, () -> parseBasis(entries));
    if (basis.size() == 0) {
      throw new BadInputException(AdpSettingError.EMPTY_BASIS, key, "M(2)");
    }
    double[] trimValues = basis.computeValues(new double[stateNames.size()]);
    var distinctTerms = new HashSet<String>();
    for (int k = 0; k < trimValues.length; k++) {
      String term = basis.getTerms().get(k);
      if (!(Math.abs(trimValues[k]) < 1e-12)) {
        throw new BadInputException(
            AdpSettingError.BASIS_NONZERO_AT_TRIM, key, term, trimValues[k]);
      }
      if (!distinctTerms.add(term)) {
        throw new BadInputException(AdpSettingError.DUPLICATE_BASIS_TERM, key, term);
      }
    }
    return basis;
  }
}
