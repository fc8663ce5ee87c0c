package org.ctrlbench.fvi.backend;

import java.util.List;
import org.ctrlbench.models.score.TerminationCriteria;

/// The termination and classification of a validation episode.
///
/// The value in `criteria` is the quadratic value scale |e|², which is the LQR cost-to-go if the
/// features are whitened. The divergence distance is taken over all fed-back states. An episode has
/// settled if it has not diverged and one of these conditions holds:
///
/// - its value has converged;
/// - it reached a limit after `settlingSeconds` or more, within the settling distance of the goal;
/// - it reached a limit earlier, with a value below the initial one.
///
/// The `EpisodeResult` has the running cost plus the final value as its cost. Its states are the
/// initial state, intermediate states at the spacing below, and the final state.
///
/// @param settlingStateIndices the design states over which the settling distance is taken

public record ValidationSpec(
    TerminationCriteria criteria,
    double maxSeconds,
    int maxStepCount,
    double settlingSeconds,
    List<Integer> settlingStateIndices) {
  /// The spacing of recorded states, as a fraction of min(1, distance from the goal).
  public static final double RELATIVE_POINT_SPACING = 0.2;

  /// The minimum spacing of recorded states, in half-ranges.
  public static final double MIN_POINT_SPACING = 0.002;

  /// The maximum number of recorded states before the final one.
  public static final int MAX_POINT_COUNT = 200;

  public ValidationSpec {
    settlingStateIndices = List.copyOf(settlingStateIndices);
  }
}
