package org.ctrlbench.adp.learn;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.ctrlbench.adp.algorithm.PolicyIterate;
import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.EpisodeSpec;

/// The iterations of one stage of bases on one dataset.
///
/// @param sequence has at least one iterate
/// @param error the final iterate's [HoldoutError]
record StageFit(int stageIndex, IterationSequence sequence, double error) {
  /// A stage after the first needs this many rows for each weight, so that each half determines
  /// them.
  private static final double MIN_ROWS_PER_WEIGHT = 4;

  /// A critic with the relative residual ρ costs roughly this factor times ρ² more than the
  /// optimum.
  private static final double RESIDUAL_COST_FACTOR = 2;

  /// A smaller expected excess cost is not worth a larger stage.
  private static final double NEGLIGIBLE_EXCESS = 2e-4;

  private static final double NEGLIGIBLE_RESIDUAL = 3e-3;

  /// The search ends at a stage that does not lower the expected excess cost to this fraction.
  private static final double MIN_EXCESS_RATIO = 0.9;

  /// A larger residual shows only that the stage is too small, so the search continues.
  private static final double MAX_INFORMATIVE_RESIDUAL = 0.25;

  /// Fits `stages` from `firstIndex` upward, while the data support them and the expected excess
  /// cost falls. That takes no episode. Returns the fits, the best one first.
  ///
  /// @param testStates where the policies' errors count
  static List<StageFit> searchStages(
      LearningRun run,
      PolicyIterate initialIterate,
      List<BasisSet> stages,
      int firstIndex,
      Dataset dataset,
      List<EpisodeSpec> testStates) {
    var fits = new ArrayList<StageFit>();
    for (int k = firstIndex; k < stages.size(); k++) {
      BasisSet bases = stages.get(k);
      if (k > firstIndex && dataset.countRows() < MIN_ROWS_PER_WEIGHT * bases.countWeights()) {
        break;
      }
      var sequence = IterationSequence.runIterations(run, initialIterate, bases, dataset, false);
      if (sequence.iterates().isEmpty()) {
        if (k > firstIndex) {
          break;
        }
        continue;
      }
      PolicyIterate iterate = sequence.iterates().getLast();
      var fit =
          new StageFit(
              k,
              sequence,
              HoldoutError.estimateError(run, dataset, initialIterate.law(), iterate, testStates));
      boolean worse =
          !fits.isEmpty()
              && fit.estimateExcessCost() > MIN_EXCESS_RATIO * fits.getLast().estimateExcessCost();
      fits.add(fit);
      if ((worse && sequence.basisResidual() < MAX_INFORMATIVE_RESIDUAL)
          || fit.estimateExcessCost() < NEGLIGIBLE_EXCESS
          || fit.hasSufficientBases()) {
        break;
      }
    }
    fits.sort(Comparator.comparingDouble(StageFit::estimateExcessCost));
    return fits;
  }

  PolicyIterate getFinalIterate() {
    return sequence.iterates().getLast();
  }

  /// Returns whether a larger stage could only add to the error of the data.
  boolean hasSufficientBases() {
    return sequence.basisResidual() < NEGLIGIBLE_RESIDUAL;
  }

  /// Returns the expected relative excess cost, from the error of the basis and that of the data.
  double estimateExcessCost() {
    return RESIDUAL_COST_FACTOR * Math.pow(sequence.basisResidual(), 2) + error;
  }
}
