package org.ctrlbench.models.score;

import java.util.Optional;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.score.LongTermBehavior.NoiseExcess;

/// The reason why a controller failed the [StabilityCheck].
public sealed interface StabilityFailure {
  /// The continuous-time loop, linearized at the plant's trim, is unstable.
  ///
  /// @param realPart the spectral abscissa, in 1/s
  record UnstablePole(double realPart) implements StabilityFailure {}

  /// The linearized loop is stable in continuous time, but not under the hold. Times are in
  /// seconds.
  record UnstableSampleTime(double sampleTime, double maxSampleTime) implements StabilityFailure {}

  /// The linearized loop is stable without the scenario's delay, but not with it. Times are in
  /// seconds.
  ///
  /// @param delayMargin the shortest delay of one input that destabilizes the undelayed loop
  record UnstableDelay(double delay, double delayMargin) implements StabilityFailure {}

  /// The loop settles without the scenario's persistent disturbance, which keeps it moving.
  ///
  /// @param distance the peak of that motion, in half-ranges
  record ForcedResponse(int unsettledCount, int episodeCount, double distance)
      implements StabilityFailure {}

  /// Under a law with internal state, a small perturbation of the trim grew.
  record UnstablePerturbation(EpisodeResult episode) implements StabilityFailure {}

  /// The trim is stable, but some initial states do not return to it.
  record UnsettledEpisodes(int unsettledCount, int episodeCount, EpisodeResult firstUnsettled)
      implements StabilityFailure {}

  /// The feedback states are stable at the trim, but a hidden state is not.
  ///
  /// @param realPart the real part of its pole, in 1/s
  record UnstableHiddenMode(String stateName, double realPart) implements StabilityFailure {}

  /// The loop is stable and comes to rest, but beyond the settling distance.
  ///
  /// @param offsetCount the number of episodes that rest there
  /// @param stateName the physical state with the largest offset, relative to its half-range
  /// @param value its value at rest, in physical units
  /// @param distance the offset in half-ranges
  /// @param otherFailure the cause for a few further episodes, which neither settle nor come to
  ///   rest
  record SteadyOffset(
      int offsetCount,
      int episodeCount,
      String stateName,
      double value,
      double trimValue,
      double distance,
      Optional<StabilityFailure> otherFailure)
      implements StabilityFailure {}

  /// The ODE solver reached one of its limits, and no other episode shows an instability.
  record SolverFailure(int failedCount, int episodeCount, EpisodeResult firstFailed)
      implements StabilityFailure {}

  /// Returns the status of a run that has this failure.
  default Status getStatus() {
    return switch (this) {
      case SteadyOffset _, ForcedResponse _ -> Status.OFFSET;
      case SolverFailure _ -> Status.FAILED;
      case UnstablePole _,
          UnstableSampleTime _,
          UnstableDelay _,
          UnstablePerturbation _,
          UnsettledEpisodes _,
          UnstableHiddenMode _ ->
          Status.UNSTABLE;
    };
  }

  /// Returns the error code, the fields and the message.
  default ErrorDetail getDetail() {
    return switch (this) {
      case UnstablePole(double realPart) -> ErrorDetail.of(ScoreError.UNSTABLE_POLE, realPart);
      case UnstableSampleTime(double sampleTime, double maxSampleTime) ->
          ErrorDetail.of(ScoreError.UNSTABLE_SAMPLE_TIME, sampleTime, maxSampleTime);
      case UnstableDelay(double delay, double delayMargin) ->
          ErrorDetail.of(ScoreError.UNSTABLE_DELAY, delay, delayMargin);
      case ForcedResponse(int unsettledCount, int episodeCount, double distance) ->
          ErrorDetail.of(
              ScoreError.FORCED_RESPONSE,
              unsettledCount,
              episodeCount,
              100 * distance,
              100 * TerminationCriteria.SCORING.settlingDistance());
      case UnstablePerturbation(EpisodeResult episode) ->
          ErrorDetail.of(
              ScoreError.UNSTABLE_PERTURBATION,
              episode.getInitialState(),
              formatCause(episode),
              episode.getEndTime());
      case UnsettledEpisodes(int unsettledCount, int episodeCount, EpisodeResult episode) ->
          ErrorDetail.of(
              ScoreError.UNSETTLED_EPISODES,
              unsettledCount,
              episodeCount,
              episode.getInitialState(),
              formatCause(episode),
              episode.getEndTime());
      case UnstableHiddenMode(String stateName, double realPart) ->
          ErrorDetail.of(ScoreError.UNSTABLE_HIDDEN_MODE, stateName, realPart);
      case SteadyOffset offset ->
          ErrorDetail.of(
              ScoreError.STEADY_OFFSET,
              offset.offsetCount(),
              offset.episodeCount(),
              offset.stateName(),
              offset.value(),
              offset.trimValue(),
              100 * offset.distance(),
              100 * TerminationCriteria.SCORING.settlingDistance(),
              offset
                  .otherFailure()
                  .map(other -> " Another " + other.getDetail().message())
                  .orElse(""));
      case SolverFailure(int failedCount, int episodeCount, EpisodeResult episode) ->
          ErrorDetail.of(
              ScoreError.SOLVER_LIMIT,
              failedCount,
              episodeCount,
              episode.getInitialState(),
              episode.outcome().getDescription(),
              episode.getEndTime());
    };
  }

  private static String formatCause(EpisodeResult episode) {
    Optional<String> hiddenState = episode.longTerm().growingHiddenState();
    if (hiddenState.isPresent()) {
      return "the hidden state %s is growing".formatted(hiddenState.get());
    }
    if (episode.outcome() != Outcome.COMPLETED) {
      return episode.outcome().getDescription();
    }
    Optional<NoiseExcess> excess = episode.longTerm().noiseExcess();
    if (excess.isPresent()) {
      return "under noise the RMS error of %s is %s %% of its half-range, and the tolerance is %s %%,"
          .formatted(
              excess.get().stateName(),
              NumberFormats.formatNumber(100 * excess.get().rmsDistance(), 3),
              NumberFormats.formatNumber(100 * excess.get().tolerance(), 3));
    }
    double peakDistance = episode.longTerm().peakDistance();
    return episode.longTerm().atRest()
        ? "the state rests at another equilibrium, %s,"
            .formatted(NumberFormats.formatVector(episode.states().getLast()))
        : "the state does not stay within %s %% of each half-range of the trim, and is still moving%s"
            .formatted(
                NumberFormats.formatNumber(100 * TerminationCriteria.SCORING.settlingDistance()),
                peakDistance > 0
                    ? ", up to %s %% away,"
                        .formatted(NumberFormats.formatNumber(100 * peakDistance, 3))
                    : "");
  }
}
