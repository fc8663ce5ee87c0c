package org.ctrlbench.adp.algorithm;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.ctrlbench.numerics.linalg.LeastSquares;

/// The statistics of one regression.
///
/// @param conditionNumber the ratio of the extreme singular values, without column scaling
/// @param rank the number of unknowns that the data determine
/// @param relativeResidual the norm of the residual divided by that of the targets
public record RegressionStatistics(
    @JsonProperty("condition") double conditionNumber,
    int rank,
    @JsonProperty("unknowns") int unknownCount,
    @JsonProperty("residual") double relativeResidual) {
  static RegressionStatistics of(LeastSquares solution) {
    return new RegressionStatistics(
        solution.computeConditionNumber(),
        solution.getRank(),
        solution.getRank() + solution.getUndeterminedIndices().length,
        solution.computeRelativeResidual());
  }
}
