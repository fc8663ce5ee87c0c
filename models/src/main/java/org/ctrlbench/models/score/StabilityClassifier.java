package org.ctrlbench.models.score;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.models.problem.Region;
import org.ctrlbench.models.score.StabilityFailure.ForcedResponse;
import org.ctrlbench.models.score.StabilityFailure.SolverFailure;
import org.ctrlbench.models.score.StabilityFailure.SteadyOffset;
import org.ctrlbench.models.score.StabilityFailure.UnsettledEpisodes;
import org.ctrlbench.models.score.StabilityFailure.UnstableDelay;
import org.ctrlbench.models.score.StabilityFailure.UnstableHiddenMode;
import org.ctrlbench.models.score.StabilityFailure.UnstablePole;
import org.ctrlbench.models.score.StabilityFailure.UnstableSampleTime;
import org.hipparchus.util.MathArrays;

/// Derives the cause of a failed stability check from the linearized loop and from the episodes.
///
/// @param frame the task's design coordinates about the plant's trim
/// @param stateNames those of the physical states
record StabilityClassifier(Frame frame, List<String> stateNames, Region region) {
  /// The distance in half-ranges, just beyond the settling distance, from which a loop with an
  /// offset does not return.
  private static final double PROBE_DISTANCE =
      1.01 * TerminationCriteria.SCORING.settlingDistance();

  /// An offset remains the status if at most this many episodes are lost for each that rests. The
  /// message then reports both.
  private static final double MAX_LOST_FRACTION = 0.1;

  /// Returns the instability of `loop` with `sampleTime` seconds between samples, or 0 for none.
  static Optional<StabilityFailure> findLinearFailure(
      SampledStabilityAnalyzer loop, double sampleTime) {
    if (loop.isStableAt(sampleTime)) {
      return loop.findGrowingHiddenMode(sampleTime)
          .map(mode -> new UnstableHiddenMode(mode.stateName(), mode.growthRate()));
    }
    if (loop.getDelaySeconds() > 0 && !loop.hasFixedSampleTime()) {
      OptionalDouble margin = loop.findUndelayedMargin(sampleTime);
      if (margin.isPresent()) {
        return Optional.of(new UnstableDelay(loop.getDelaySeconds(), margin.getAsDouble()));
      }
    }
    double abscissa = loop.computeContinuousAbscissa();
    return Optional.of(
        abscissa < 0 && sampleTime > 0
            ? new UnstableSampleTime(sampleTime, loop.findMaxStableSampleTime())
            : new UnstablePole(abscissa));
  }

  /// Returns why not all episodes settle: an offset if nearly all of those come to rest, then
  /// evidence of instability, then a limit of the solver.
  ///
  /// @param settlesFrom whether the loop settles from a physical state. If it does from just beyond
  ///   the settling distance, the episodes rest at another equilibrium, which is not an offset
  Optional<StabilityFailure> findEpisodeFailure(Score score, Predicate<double[]> settlesFrom) {
    int episodeCount = score.episodes().size();
    List<EpisodeResult> unsettled = score.getUnsettledEpisodes();
    List<EpisodeResult> resting = filterEpisodes(unsettled, StabilityClassifier::restsOffTrim);
    Optional<EpisodeResult> offsetEpisode =
        resting.stream()
            .max(
                Comparator.comparingDouble(
                    e -> region.computeNormalizedDistance(getFinalDesignState(e))))
            .filter(farthest -> !settlesFrom.test(createProbeState(farthest)));
    List<EpisodeResult> lost =
        offsetEpisode.isPresent() ? filterEpisodes(unsettled, e -> !restsOffTrim(e)) : unsettled;
    Optional<StabilityFailure> loss = classifyLostEpisodes(lost, episodeCount);
    return offsetEpisode
        .filter(_ -> lost.size() <= MAX_LOST_FRACTION * resting.size())
        .<StabilityFailure>map(episode -> createOffset(resting.size(), episodeCount, episode, loss))
        .or(() -> loss);
  }

  /// Returns the failure of a loop that only a persistent disturbance keeps from settling.
  ///
  /// @param settlesWithoutDisturbance whether the undisturbed loop settles from all of a list of
  ///   physical states
  static Optional<StabilityFailure> findForcedResponse(
      Score score, Predicate<List<double[]>> settlesWithoutDisturbance) {
    List<EpisodeResult> unsettled = score.getUnsettledEpisodes();
    boolean isBounded =
        unsettled.stream()
            .allMatch(episode ->
                episode.outcome() == Outcome.COMPLETED
                    && episode.longTerm().growingHiddenState().isEmpty()
                    && episode.longTerm().noiseExcess().isEmpty());
    if (!isBounded
        || !settlesWithoutDisturbance.test(
            unsettled.stream().map(episode -> episode.states().getLast()).toList())) {
      return Optional.empty();
    }
    return unsettled.stream()
        .map(episode -> episode.longTerm().peakDistance())
        .max(Double::compare)
        .map(distance -> new ForcedResponse(unsettled.size(), score.episodes().size(), distance));
  }

  private static Optional<StabilityFailure> classifyLostEpisodes(
      List<EpisodeResult> lost, int episodeCount) {
    List<EpisodeResult> unstable = filterEpisodes(lost, e -> !e.outcome().isSolverLimit());
    if (!unstable.isEmpty()) {
      return Optional.of(new UnsettledEpisodes(unstable.size(), episodeCount, unstable.getFirst()));
    }
    return lost.stream()
        .findFirst()
        .map(first -> new SolverFailure(lost.size(), episodeCount, first));
  }

  private static List<EpisodeResult> filterEpisodes(
      List<EpisodeResult> episodes, Predicate<EpisodeResult> predicate) {
    return episodes.stream().filter(predicate).toList();
  }

  /// Returns whether the unsettled `episode` has come to rest, with no hidden state growing.
  static boolean restsOffTrim(EpisodeResult episode) {
    return episode.longTerm().atRest() && episode.longTerm().growingHiddenState().isEmpty();
  }

  /// Returns the physical state at the probe distance, on the line from the trim to the rest point.
  private double[] createProbeState(EpisodeResult episode) {
    double[] y = getFinalDesignState(episode);
    double factor = Math.min(1, PROBE_DISTANCE / region.computeNormalizedDistance(y));
    return frame.toPhysicalState(MathArrays.scale(factor, y));
  }

  /// Names the physical state if the design state with the largest offset is a multiple of one, and
  /// otherwise that design state.
  private SteadyOffset createOffset(
      int offsetCount,
      int episodeCount,
      EpisodeResult episode,
      Optional<StabilityFailure> otherFailure) {
    double[] y = getFinalDesignState(episode);
    double[] halfRanges = region.getHalfRanges();
    int index =
        Arrays.stream(frame.getCoordinates().getFeedbackPlantStateIndices())
            .boxed()
            .max(Comparator.comparingDouble(i -> Math.abs(y[i]) / halfRanges[i]))
            .orElseThrow();
    double distance = Math.abs(y[index]) / halfRanges[index];
    double[] weights = frame.getCoordinates().Sx()[index];
    int[] stateIndices = IntStream.range(0, weights.length).filter(i -> weights[i] != 0).toArray();
    if (stateIndices.length != 1) {
      String name = frame.getCoordinates().stateNames().get(index);
      return new SteadyOffset(offsetCount, episodeCount, name, y[index], 0, distance, otherFailure);
    }
    int stateIndex = stateIndices[0];
    double trimValue = frame.getTrim().x()[stateIndex];
    return new SteadyOffset(
        offsetCount,
        episodeCount,
        stateNames.get(stateIndex),
        trimValue + y[index] / weights[stateIndex],
        trimValue,
        distance,
        otherFailure);
  }

  /// Returns y at the end of `episode`, with angles wrapped.
  private double[] getFinalDesignState(EpisodeResult episode) {
    return frame.getCoordinates().wrapAngles(frame.toDesignState(episode.states().getLast()));
  }
}
