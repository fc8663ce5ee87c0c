package org.ctrlbench.adp.algorithm;

import org.ctrlbench.envs.ErrorDetail;
import org.jspecify.annotations.Nullable;

/// Signals that the data do not determine the weights of a regression.
public final class RankDeficiencyException extends RuntimeException {
  private static final long serialVersionUID = 2L;

  private final ErrorDetail detail;
  private final transient @Nullable RegressionStatistics statistics;

  public RankDeficiencyException(@Nullable RegressionStatistics statistics, ErrorDetail detail) {
    super(detail.message(), null, false, false);
    this.detail = detail;
    this.statistics = statistics;
  }

  public ErrorDetail getDetail() {
    return detail;
  }

  /// Returns the statistics of the regression, or null if it had no rows.
  public @Nullable RegressionStatistics getStatistics() {
    return statistics;
  }
}
