package org.ctrlbench.adp.learn;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.adp.algorithm.PolicyIterate;
import org.ctrlbench.adp.algorithm.RankDeficiencyException;
import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.AdpLearningError;
import org.ctrlbench.adp.data.DataRequest;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.DivergenceException;
import org.ctrlbench.adp.data.SamplingRegion;
import org.ctrlbench.adp.selection.EvaluationStates;
import org.ctrlbench.adp.selection.PolicyEvaluator;
import org.ctrlbench.adp.selection.PolicySelector;
import org.ctrlbench.adp.settings.AdpSettings;
import org.ctrlbench.adp.settings.SearchSettings;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.budget.BudgetExhaustedException;
import org.ctrlbench.models.method.LearningContext;

/// The default loop. A pass extends the data under the selected policy, chooses a stage of bases on
/// them, and offers that stage's result to a [PolicySelector]. If the initial policy is unstable,
/// or the first pass fails, a pass near the trim learns the plant where it is linear.
final class ValidatedIterationLoop {
  /// A pass with a smaller improvement has stalled.
  private static final double MIN_IMPROVEMENT = 1e-3;

  /// A candidate that changes the input by less than this fraction of the cost needs no validation.
  private static final double MIN_CHANGE = 2e-4;

  /// An unchanged policy has converged only if its fit expects a smaller excess cost.
  private static final double MAX_CONVERGED_EXCESS = 2e-3;

  /// A candidate with a larger residual is only a step, and is compared on the fewest states.
  private static final double MAX_ACCURATE_RESIDUAL = 0.15;

  /// With limited data, a result may cost at most this fraction more than the initial policy.
  private static final double MAX_REJECTED_LOSS = 0.02;

  /// The samples beyond `search.points` for each weight, on the first stage and on later ones.
  private static final int FIRST_STAGE_EXTRA_SAMPLE_COUNT = 30;

  private static final int EXTRA_SAMPLE_COUNT = 200;

  private static final int MIN_SAMPLES_PER_ACTOR_WEIGHT = 2;

  /// The share of the remaining budget for each dataset.
  static final double BUDGET_SHARE = 0.25;

  private static final int MAX_CONFIRMATION_COUNT = 2;

  /// What a pass did to the selected policy.
  private enum PassOutcome {
    IMPROVED,
    /// The candidate was as good as the selected policy.
    TIED,
    /// No candidate was as good, or there was none.
    REJECTED,
    /// The data give the selected policy again, or an equal one that fits them accurately.
    UNCHANGED,
    /// The selected policy now fits the data exactly.
    EXACT
  }

  private final LearningRun run;
  private final SearchSettings search;
  private final LearningContext context;
  private final PolicySelector<PolicyIterate> selector;

  private final ValidationPlan plan;
  private final PolicyIterate initialIterate;

  /// The smallest stage of the next pass.
  private int stageIndex;

  private boolean ranNearTrimPass;

  /// Evaluates `initialIterate` on the plant.
  ValidatedIterationLoop(
      LearningRun run,
      LearningContext context,
      ValidationPlan plan,
      PolicyEvaluator evaluator,
      PolicyIterate initialIterate) {
    this.run = run;
    this.search = run.settings().search();
    this.context = context;
    this.plan = plan;
    this.initialIterate = initialIterate;
    Optional<double[]> firstState = context.initialState().map(run.plant()::convertNominalState);
    // A stream's name is part of its seed, so renaming it changes the results.
    List<double[]> states =
        EvaluationStates.sampleRanges(
            run.plant(), search.evaluationStateCount(), context.random("judge"), firstState);
    this.selector =
        new PolicySelector<>(
            evaluator,
            states,
            plan.minStateCount(),
            initialIterate,
            PolicyIterate::law,
            run.recorder());
  }

  /// Returns the number of sampled states in a dataset for `bases`.
  static int computeSampleCount(AdpSettings settings, BasisSet bases) {
    int extraCount = bases.degree() == 0 ? FIRST_STAGE_EXTRA_SAMPLE_COUNT : EXTRA_SAMPLE_COUNT;
    // An episode has one pulse direction, so with many inputs the actor sets the count.
    return Math.max(
            settings.search().statesPerWeight() * bases.critic().size(),
            MIN_SAMPLES_PER_ACTOR_WEIGHT * bases.countActorWeights())
        + extraCount;
  }

  /// Runs the first of `allStages`, and later ones while they improve the policy and the data
  /// source supports them.
  LoopResult runStages(List<BasisSet> allStages) {
    try {
      improvePolicy(allStages);
    } catch (BudgetExhaustedException e) {
      // The plan rests on the expected duration of an episode, so the last comparison may not fit.
      if (!selector.hasAcceptedCandidate()) {
        throw e;
      }
    }
    return selector.hasAcceptedCandidate() ? getSelectedResult() : getBestRejectedResult();
  }

  private void improvePolicy(List<BasisSet> allStages) {
    long supportedCount =
        allStages.stream()
            .filter(bases -> run.dataSource().supportsWeightCount(bases.countWeights()))
            .count();
    List<BasisSet> stages = allStages.subList(0, (int) Math.max(1, supportedCount));
    if (2 * selector.countFailures() >= selector.getMinStateCount()) {
      runNearTrimPass();
    }
    if (runPasses(stages) == PassOutcome.EXACT || !selector.hasAcceptedCandidate()) {
      return;
    }
    // If the confirmation restores an earlier policy, the replaced policy's stage is learned again.
    if (!selector.confirmSelection(sampleConfirmationStates("confirmation"))) {
      PolicyIterate restored = selector.getSelectedCandidate();
      runPasses(stages);
      if (!selector.getSelectedCandidate().equals(restored)) {
        selector.confirmSelection(sampleConfirmationStates("second confirmation"));
      }
    }
  }

  /// Learns the actual plant's linear regulator, unless an earlier call did.
  private void runNearTrimPass() {
    if (ranNearTrimPass || !hasEvaluationBudget()) {
      return;
    }
    ranNearTrimPass = true;
    BasisSet bases = initialIterate.bases();
    Dataset dataset = collectData(bases, SamplingRegion.NEAR_TRIM);
    if (dataset.countRows() > 0) {
      var sequence =
          IterationSequence.runIterations(
              run, initialIterate, bases, dataset, /* nearTrim= */ true);
      if (!sequence.iterates().isEmpty()) {
        offerCandidates(sequence);
      }
    }
  }

  /// Runs passes until the policy stops improving, and returns the outcome of the last. A pass that
  /// does not improve it moves on to the next stage.
  private PassOutcome runPasses(List<BasisSet> stages) {
    int lastIndex = stages.size() - 1;
    int maxPassCount = search.maxPassCount() * stages.size();
    PassOutcome outcome = PassOutcome.REJECTED;
    int stalledCount = 0;
    for (int pass = 0; pass < maxPassCount && hasEvaluationBudget(); pass++) {
      // The first dataset shows whether the plant is linear. Later ones support a larger stage.
      int dataIndex = pass == 0 ? stageIndex : Math.min(stageIndex + 1, lastIndex);
      Dataset dataset = collectData(stages.get(dataIndex), SamplingRegion.STATE_RANGES);
      outcome = runPass(stages, dataset);
      if (pass == 0 && outcome == PassOutcome.REJECTED && !run.dataSource().isNoisy()) {
        runNearTrimPass();
      }
      context.progress().reportProgress(stageIndex + 1, stages.size());
      stalledCount =
          switch (outcome) {
            case IMPROVED -> 0;
            case REJECTED -> stalledCount + 1;
            case TIED -> stageIndex == lastIndex ? search.maxPassCount() : stalledCount + 2;
            case UNCHANGED, EXACT -> search.maxPassCount();
          };
      boolean repeatsData = !dataset.independent() && stageIndex == lastIndex;
      if (stalledCount >= search.maxPassCount() || repeatsData) {
        break;
      }
      if ((outcome != PassOutcome.IMPROVED && !run.dataSource().isNoisy())
          || !dataset.independent()) {
        stageIndex = Math.min(stageIndex + 1, lastIndex);
      }
    }
    return outcome;
  }

  private PassOutcome runPass(List<BasisSet> stages, Dataset dataset) {
    PolicyIterate selected = selector.getSelectedCandidate();
    List<StageFit> fits =
        dataset.countRows() == 0
            ? List.of()
            : StageFit.searchStages(run, selected, stages, stageIndex, dataset, dataset.episodes());
    if (fits.isEmpty()) {
      return PassOutcome.REJECTED;
    }
    StageFit best = fits.getFirst();
    double change =
        IterationSequence.computeRelativeChange(
            run.plant(), selected.law(), best.getFinalIterate().law(), dataset.episodes());
    if (change < MIN_CHANGE
        && best.estimateExcessCost() < MAX_CONVERGED_EXCESS
        && !best.sequence().exact()
        && selector.hasAcceptedCandidate()
        && selector.countFailures() == 0) {
      return PassOutcome.UNCHANGED;
    }
    PassOutcome outcome = offerCandidates(best.sequence());
    stageIndex = Math.max(stageIndex, stages.indexOf(selector.getSelectedCandidate().bases()));
    return outcome == PassOutcome.TIED
            && best.hasSufficientBases()
            && selector.hasAcceptedCandidate()
        ? PassOutcome.UNCHANGED
        : outcome;
  }

  /// Offers the final iterate of `sequence`, and backtracks if that is clearly worse.
  private PassOutcome offerCandidates(IterationSequence sequence) {
    PolicyIterate candidate = sequence.iterates().getLast();
    boolean accurate = candidate.getRelativeResidual() <= MAX_ACCURATE_RESIDUAL;
    PolicySelector.Decision decision =
        selector.acceptIfNoWorse(candidate, accurate ? plan.computeMaxStateCount() : 0);
    if (decision.accepted() && sequence.exact()) {
      return PassOutcome.EXACT;
    }
    if (Math.abs(decision.improvement()) < MIN_IMPROVEMENT) {
      return PassOutcome.TIED;
    }
    return decision.accepted() || offerShorterSteps(sequence.iterates())
        ? PassOutcome.IMPROVED
        : PassOutcome.REJECTED;
  }

  private Dataset collectData(BasisSet bases, SamplingRegion region) {
    return run.dataSource()
        .collectData(
            new DataRequest(
                selector.getSelectedCandidate().law(),
                run.algorithm().getRequiredContent(),
                region,
                computeSampleCount(run.settings(), bases),
                bases.countWeights()));
  }

  /// Backtracks after the last of `iterates` was rejected: to early iterates, and then to fractions
  /// of a step. Returns whether one clearly improved the policy.
  private boolean offerShorterSteps(List<PolicyIterate> iterates) {
    // A flow's first steps are short, so its third goes about as far as policy iteration's first.
    int earlyIndex = run.algorithm().getInitialDamping() > 0 ? 2 : 0;
    PolicyIterate selected = selector.getSelectedCandidate();
    var candidates = new ArrayList<PolicyIterate>();
    if (earlyIndex < iterates.size() - 1) {
      candidates.add(iterates.get(earlyIndex));
    }
    candidates.add(selected.interpolateWeights(iterates.getLast(), 0.5, run.algorithm()));
    candidates.add(selected.interpolateWeights(iterates.getFirst(), 0.25, run.algorithm()));
    for (PolicyIterate candidate : candidates) {
      if (hasEvaluationBudget()) {
        PolicySelector.Decision decision = selector.acceptIfBetter(candidate, 0);
        if (decision.accepted()) {
          return decision.improvement() >= MIN_IMPROVEMENT;
        }
      }
    }
    return false;
  }

  /// Under a budget, some episodes remain for the policies that a failure would restore.
  private List<double[]> sampleConfirmationStates(String streamName) {
    int count = Math.min(search.evaluationStateCount(), plan.countAffordableEpisodes() / 2);
    return count == 0
        ? List.of()
        : EvaluationStates.sampleBoundary(run.plant(), count, context.random(streamName));
  }

  /// Returns whether the budget allows another comparison, and `search.judging_episodes` also
  /// allows both confirmations.
  private boolean hasEvaluationBudget() {
    int reservedCount = (2 + MAX_CONFIRMATION_COUNT) * search.evaluationStateCount();
    return plan.countAffordableEpisodes() > selector.getMinStateCount()
        && run.recorder().countEvaluationEpisodes() + reservedCount
            <= search.maxEvaluationEpisodeCount();
  }

  private LoopResult getSelectedResult() {
    LoopResult result = LoopResult.of(selector.getSelectedCandidate());
    if (selector.countFailures() > 0) {
      return result.withWarning(
          ErrorDetail.of(AdpLearningError.POLICY_DOES_NOT_SETTLE, selector.countFailures()));
    }
    return selector.computeTotalImprovement() > PolicySelector.IMPROVEMENT_TOLERANCE
        ? result
        : result.withWarning(ErrorDetail.of(AdpLearningError.NO_IMPROVEMENT));
  }

  /// A method never returns the initial policy under its own name.
  private LoopResult getBestRejectedResult() {
    boolean dataAreLimited =
        run.dataSource().isNoisy() || !run.plant().meter().getBudget().isUnlimited();
    if (dataAreLimited && selector.getBestRejectedImprovement() < -MAX_REJECTED_LOSS) {
      throw new RankDeficiencyException(
          null, ErrorDetail.of(AdpLearningError.NO_COMPARABLE_POLICY));
    }
    PolicyIterate iterate =
        selector
            .findBestRejectedCandidate()
            .orElseThrow(() ->
                new DivergenceException(null, ErrorDetail.of(AdpLearningError.NO_POSITIVE_CRITIC)));
    AdpLearningError warning =
        selector.getSelectedEvaluation().computeMeanCost() == null
            ? AdpLearningError.NO_POLICY_SETTLES
            : AdpLearningError.INITIAL_POLICY_IS_BEST;
    return LoopResult.of(iterate).withWarning(ErrorDetail.of(warning));
  }
}
