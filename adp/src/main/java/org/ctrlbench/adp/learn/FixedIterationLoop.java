package org.ctrlbench.adp.learn;

import java.util.List;
import org.ctrlbench.adp.algorithm.AdpAlgorithm;
import org.ctrlbench.adp.algorithm.PolicyIterate;
import org.ctrlbench.adp.algorithm.RankDeficiencyException;
import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.AdpLearningError;
import org.ctrlbench.adp.data.DataRequest;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.DivergenceException;
import org.ctrlbench.adp.data.SamplingRegion;
import org.ctrlbench.adp.data.SolverLimitException;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.policy.Law;

/// The published loop: a fixed number of iterations, none of which is validated on the plant.
record FixedIterationLoop(LearningRun run, ProgressListener progress) {
  /// Nothing detects a polynomial that oscillates between the data, so the degree is limited.
  private static final int MAX_DEGREE = 4;

  /// One dataset covers the states of a small stage well enough for this higher degree.
  private static final int MAX_SMALL_STAGE_DEGREE = 8;

  private static final int MAX_SMALL_STAGE_TERM_COUNT = 50;

  /// Iterates from `initialIterate` on each stage, with one dataset from `behaviorPolicy`. Of the
  /// positive definite critics, it returns the one with the smallest residual.
  LoopResult runStages(List<BasisSet> stages, PolicyIterate initialIterate, Law behaviorPolicy) {
    Dataset dataset = collectData(stages.getLast(), behaviorPolicy);
    LoopResult result = LoopResult.of(runIterations(initialIterate, stages.getFirst(), dataset));
    for (BasisSet bases : stages.subList(1, stages.size())) {
      PolicyIterate best = result.iterate();
      if (!isSafeWithoutValidation(bases)
          || best.getRelativeResidual() < IterationSequence.EXACT_RESIDUAL) {
        break;
      }
      try {
        PolicyIterate candidate = runIterations(initialIterate, bases, dataset);
        if (isPositiveDefinite(candidate)
            && (candidate.getRelativeResidual() < best.getRelativeResidual()
                || !isPositiveDefinite(best))) {
          result = LoopResult.of(candidate);
        }
      } catch (DivergenceException | RankDeficiencyException | SolverLimitException e) {
        result =
            result.withWarning(ErrorDetail.of(AdpLearningError.STAGE_FAILED, bases.degree(), e));
        break;
      }
    }
    return isPositiveDefinite(result.iterate())
        ? result
        : result.withWarning(ErrorDetail.of(AdpLearningError.CRITIC_NOT_POSITIVE_DEFINITE));
  }

  static boolean isSafeWithoutValidation(BasisSet bases) {
    return bases.degree()
        <= (bases.critic().size() <= MAX_SMALL_STAGE_TERM_COUNT
            ? MAX_SMALL_STAGE_DEGREE
            : MAX_DEGREE);
  }

  private Dataset collectData(BasisSet largestBases, Law behaviorPolicy) {
    int sampleCount =
        Math.max(
            run.settings().data().intervalCount(),
            ValidatedIterationLoop.computeSampleCount(run.settings(), largestBases));
    return run.dataSource()
        .collectData(
            new DataRequest(
                behaviorPolicy,
                run.algorithm().getRequiredContent(),
                SamplingRegion.STATE_RANGES,
                sampleCount,
                largestBases.countWeights()));
  }

  private PolicyIterate runIterations(
      PolicyIterate initialIterate, BasisSet bases, Dataset dataset) {
    AdpAlgorithm.IterationStep step = run.algorithm().createStep(bases, dataset);
    int iterationCount = run.settings().iterationCount();
    double damping = run.algorithm().getInitialDamping();
    PolicyIterate iterate = initialIterate;
    for (int k = 0; k < iterationCount; k++) {
      iterate = step.computeNextIterate(iterate, damping);
      run.recorder().recordIteration(iterate, damping);
      run.recorder().publishPolicy(iterate);
      progress.reportProgress(k + 1, iterationCount);
      damping /= IterationSequence.DAMPING_DECAY;
    }
    return iterate;
  }

  private boolean isPositiveDefinite(PolicyIterate iterate) {
    return CriticChecks.isPositiveDefinite(run.plant(), iterate);
  }
}
