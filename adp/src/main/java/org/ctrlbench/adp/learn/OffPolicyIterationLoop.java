package org.ctrlbench.adp.learn;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.ctrlbench.adp.algorithm.PolicyIterate;
import org.ctrlbench.adp.algorithm.RankDeficiencyException;
import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.AdpLearningError;
import org.ctrlbench.adp.data.DataRequest;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.EpisodeSpec;
import org.ctrlbench.adp.data.ExcitationSignal;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.SamplingRegion;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.models.method.ProgressListener;

/// The default loop under a budget that is too small for validation episodes. All of it goes to
/// data, and a [HoldoutError] decides between the policies and the stages.
final class OffPolicyIterationLoop {
  /// The share of the remaining budget for each dataset.
  static final double BUDGET_SHARE = 0.5;

  private static final int PASS_COUNT = 4;

  /// The largest [StageFit#estimateExcessCost] of a result.
  private static final double MAX_ERROR = 0.05;

  /// A first policy with a smaller excess is accepted even if it is no better than the initial one.
  private static final double NEGLIGIBLE_ERROR = 0.01;

  private static final int TEST_STATE_COUNT = 128;
  private static final double TEST_RANGE_FACTOR = 1.1;

  private final LearningRun run;
  private final List<EpisodeSpec> testStates;
  private final ProgressListener progress;
  private PolicyIterate selected;
  private boolean hasResult;
  private double minError = Double.POSITIVE_INFINITY;

  OffPolicyIterationLoop(LearningRun run, ProgressListener progress, PolicyIterate initialIterate) {
    this.run = run;
    this.testStates = sampleTestStates(run.plant());
    this.progress = progress;
    this.selected = initialIterate;
  }

  /// Returns the last accepted policy.
  ///
  /// @throws RankDeficiencyException if the data support none
  LoopResult runStages(List<BasisSet> allStages) {
    List<BasisSet> stages =
        allStages.stream().takeWhile(FixedIterationLoop::isSafeWithoutValidation).toList();
    BasisSet largest = stages.getLast();
    for (int pass = 0; pass < PASS_COUNT; pass++) {
      Dataset dataset =
          run.dataSource()
              .collectData(
                  new DataRequest(
                      selected.law(),
                      run.algorithm().getRequiredContent(),
                      SamplingRegion.STATE_RANGES,
                      ValidatedIterationLoop.computeSampleCount(run.settings(), largest),
                      largest.countWeights()));
      if (dataset.countRows() >= 2 * selected.bases().countWeights()) {
        for (StageFit fit :
            StageFit.searchStages(
                run, selected, stages, stages.indexOf(selected.bases()), dataset, testStates)) {
          if (offerCandidate(fit)) {
            if (fit.sequence().exact()) {
              return LoopResult.of(selected);
            }
            break;
          }
        }
      }
      progress.reportProgress(pass + 1, PASS_COUNT);
    }
    if (!hasResult) {
      throw new RankDeficiencyException(
          null, ErrorDetail.of(AdpLearningError.BUDGET_TOO_SMALL, minError, MAX_ERROR));
    }
    return LoopResult.of(selected).withWarning(ErrorDetail.of(AdpLearningError.NOT_VALIDATED));
  }

  private boolean offerCandidate(StageFit fit) {
    PlantContext plant = run.plant();
    PolicyIterate candidate = fit.getFinalIterate();
    double excess = fit.estimateExcessCost();
    minError = Math.min(minError, excess);
    // The change contains the error once, and the candidate loses its excess cost.
    double change =
        IterationSequence.computeRelativeChange(plant, selected.law(), candidate.law(), testStates);
    boolean accepted =
        excess < MAX_ERROR
            && (change > fit.error() + excess || (!hasResult && excess < NEGLIGIBLE_ERROR))
            && CriticChecks.isConvexAtTrim(plant, candidate)
            && CriticChecks.isPositiveDefinite(plant, candidate);
    if (accepted) {
      selected = candidate;
      hasResult = true;
      run.recorder().publishPolicy(candidate);
    }
    return accepted;
  }

  /// Returns states over the ranges. Half are moved toward the boundary and beyond, where a
  /// polynomial is least certain and where transients overshoot.
  private static List<EpisodeSpec> sampleTestStates(PlantContext plant) {
    var states = new ArrayList<EpisodeSpec>();
    for (double[] point : Points.latin(plant.getCoordinates().size(), TEST_STATE_COUNT, 7)) {
      double factor = states.size() % 2 == 0 ? 1 : 2;
      Arrays.setAll(
          point, i -> Math.clamp(factor * point[i], -TEST_RANGE_FACTOR, TEST_RANGE_FACTOR));
      states.add(new EpisodeSpec(plant.mapUnitPoint(point), 1, ExcitationSignal.NONE));
    }
    return states;
  }
}
