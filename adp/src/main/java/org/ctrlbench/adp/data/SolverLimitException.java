package org.ctrlbench.adp.data;

import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.sim.Interval;

/// Signals that the ODE solver reached a limit during learning, which says nothing about the
/// stability of the policy.
public final class SolverLimitException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ErrorDetail detail;

  public SolverLimitException(ErrorDetail detail) {
    super(detail.message(), null, false, false);
    this.detail = detail;
  }

  /// Throws if `interval` ended at a limit of the solver.
  public static void checkInterval(Interval interval) {
    if (interval.outcome().isSolverLimit()) {
      throw new SolverLimitException(
          ErrorDetail.of(
              AdpLearningError.SOLVER_LIMIT,
              interval.outcome().getDescription(),
              interval.end().time()));
    }
  }

  public ErrorDetail getDetail() {
    return detail;
  }
}
