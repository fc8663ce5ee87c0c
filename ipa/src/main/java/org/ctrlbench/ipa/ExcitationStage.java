package org.ctrlbench.ipa;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Region;
import org.ctrlbench.models.score.TerminationCriteria;

/// One stage of the episode. Loops may have different intervals, so a stage is recorded as the
/// segments between all their boundaries.
///
/// @param amplitude the scale of the held probe
/// @param boundaryIndices for each loop, the number of segments before each of its interval
///   boundaries, starting with 0
/// @param termination why the episode ended within this stage; empty if the stage completed
record ExcitationStage(
    double amplitude,
    List<Interval> segments,
    List<int[]> boundaryIndices,
    Optional<Termination> termination) {

  /// The early end of an episode.
  ///
  /// @param solverLimit whether the ODE solver reached a limit, which says nothing about the loop
  record Termination(String reason, boolean solverLimit) {
    /// The episode has diverged when its distance from the trim has grown by ten half-ranges. It is
    /// never tested for settling.
    private static final TerminationCriteria CRITERIA = new TerminationCriteria(0, 10, 0);

    /// Returns why the episode ends after an interval with `outcome`, if it does.
    ///
    /// @param distance from the trim at `timeSeconds`, in half-ranges
    static Optional<Termination> find(
        Outcome outcome, double timeSeconds, double distance, double initialDistance) {
      boolean isCompleted = outcome == Outcome.COMPLETED;
      if (isCompleted && !CRITERIA.hasDiverged(distance - initialDistance)) {
        return Optional.empty();
      }
      String cause =
          isCompleted
              ? "the state was %s half-ranges from the trim"
                  .formatted(NumberFormats.formatNumber(distance))
              : outcome.getDescription();
      return Optional.of(
          new Termination(
              "%s at t = %s s".formatted(cause, NumberFormats.formatNumber(timeSeconds)),
              outcome.isSolverLimit()));
    }

    /// Returns the failure of a run that cannot continue, with `divergence` if the plant diverged.
    LearningFailure createFailure(ErrorDetail divergence) {
      return solverLimit
          ? new LearningFailure(Status.FAILED, IpaError.SOLVER_LIMIT, reason)
          : new LearningFailure(Status.DIVERGED, divergence);
    }
  }

  /// Groups a log's windows into stages, with one interval per window in every loop.
  ///
  /// A stage with the relative amplitude a has the windows that stay within 2a times the log's
  /// largest distance from the trim. Except for the largest, it needs `minWindowCount` of them.
  static List<ExcitationStage> groupWindows(
      List<Interval> windows, double[] amplitudes, int minWindowCount, Problem problem) {
    Region region = problem.scales().region();
    double[] distances =
        windows.stream().mapToDouble(window -> computeMaxDistance(window, region)).toArray();
    double maxAmplitude = Arrays.stream(amplitudes).max().orElseThrow();
    double maxDistance = Arrays.stream(distances).max().orElse(0);
    var stages = new ArrayList<ExcitationStage>();
    for (double amplitude : amplitudes) {
      List<Interval> stageWindows =
          IntStream.range(0, distances.length)
              .filter(k -> distances[k] <= 2 * amplitude / maxAmplitude * maxDistance)
              .mapToObj(windows::get)
              .toList();
      if (amplitude == maxAmplitude || stageWindows.size() >= minWindowCount) {
        List<int[]> boundaryIndices =
            Collections.nCopies(
                problem.coordinates().loops().size(),
                IntStream.rangeClosed(0, stageWindows.size()).toArray());
        stages.add(new ExcitationStage(amplitude, stageWindows, boundaryIndices, Optional.empty()));
      }
    }
    return stages;
  }

  private static double computeMaxDistance(Interval window, Region region) {
    return window.nodes().stream()
        .mapToDouble(node -> region.computeNormalizedDistance(node.state()))
        .max()
        .orElse(0);
  }
}
