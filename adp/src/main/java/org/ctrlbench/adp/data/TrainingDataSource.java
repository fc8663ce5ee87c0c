package org.ctrlbench.adp.data;

import java.util.Optional;
import org.ctrlbench.envs.ErrorDetail;

/// Supplies the data on which an algorithm iterates. An instance serves one call of a learner.
public interface TrainingDataSource {
  /// Runs the plant, or reads a log, for one dataset.
  ///
  /// @throws DivergenceException if an episode that the dataset cannot omit diverges
  Dataset collectData(DataRequest request);

  /// Returns whether the source can supply enough data to determine `weightCount` weights.
  default boolean supportsWeightCount(int weightCount) {
    return true;
  }

  /// Returns whether sensor noise, and not only the bases, limits the accuracy of a fit.
  default boolean isNoisy() {
    return false;
  }

  /// Returns a warning about the data that were supplied so far, if there is one.
  default Optional<ErrorDetail> findWarning() {
    return Optional.empty();
  }
}
