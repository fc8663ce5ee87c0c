package org.ctrlbench.envs.budget;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.Environment;
import org.ctrlbench.envs.sim.EnvironmentArgumentException;
import org.ctrlbench.envs.sim.EnvironmentSpec;
import org.ctrlbench.envs.sim.Episode;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.PlantUsage;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.numerics.Internal;

/// Counts the use of an environment and enforces its [Budget], so that no method reports its own
/// use of the plant.
///
/// An interval is charged before it runs, so a controller that throws an exception has paid for
/// what it saw. Only the time after an early end, which the plant did not run, is returned.
@Internal
public final class MeteredEnvironment implements Environment, UsageMeter {
  private static final PlantUsage ONE_EPISODE = new PlantUsage(1, 0, 0, 0);

  private final Environment delegate;
  private final EnvironmentSpec spec;
  private final BudgetMeter meter;

  public MeteredEnvironment(Environment delegate) {
    this(delegate, Budget.UNLIMITED);
  }

  public MeteredEnvironment(Environment delegate, Budget budget) {
    this.delegate = delegate;
    this.spec = delegate.getSpec();
    this.meter = new BudgetMeter(budget);
  }

  /// Returns the counts, for another environment that draws on the same budget.
  public BudgetMeter getMeter() {
    return meter;
  }

  @Override
  public EnvironmentSpec getSpec() {
    return spec;
  }

  @Override
  public Episode start(double[] state) {
    long episodeIndex = meter.allocateEpisodes(ONE_EPISODE).firstIndex();
    return new MeteredEpisode(state, episodeIndex, new Account(Budget.UNLIMITED));
  }

  @Override
  public PlantUsage getUsage() {
    return meter.getUsage();
  }

  @Override
  public Budget getBudget() {
    return meter.getBudget();
  }

  @Override
  public Budget getRemainingBudget() {
    return meter.getRemainingBudget();
  }

  @Override
  public List<EpisodeReservation> reserveEpisodes(int episodeCount, double secondsEach) {
    if (episodeCount < 0 || !(secondsEach >= 0 && Double.isFinite(secondsEach))) {
      throw new IllegalArgumentException(
          "episodeCount and secondsEach must be finite and at least 0, not %d and %s"
              .formatted(episodeCount, secondsEach));
    }
    double seconds = secondsEach == 0 ? 0 : spec.roundDuration(secondsEach);
    double measurements = secondsEach == 0 ? 0 : (double) countMinMeasurements(secondsEach, true);
    BudgetMeter.Allocation allocation =
        meter.allocateEpisodes(
            new PlantUsage(
                episodeCount, 0, episodeCount * seconds, (long) (episodeCount * measurements)));
    long measurementsLeft = allocation.remaining().maxMeasurementCount();
    var reservations = new ArrayList<EpisodeReservation>();
    for (int k = 0; k < episodeCount; k++) {
      var share =
          new Budget(
              1,
              allocation.remaining().maxPlantSeconds() / episodeCount,
              measurementsLeft / (measurementsLeft == Long.MAX_VALUE ? 1 : episodeCount));
      reservations.add(new Reservation(allocation.firstIndex() + k, new Account(share)));
    }
    return List.copyOf(reservations);
  }

  /// A sampled interval takes one new measurement in each period, after that of the initial state.
  /// A continuous one returns its two endpoints, and a number of nodes that is not known yet.
  private long countMinMeasurements(double seconds, boolean isFirstInterval) {
    return spec.isSampled()
        ? Math.min(spec.countSamples(seconds), 1L << 53) + (isFirstInterval ? 1 : 0)
        : 2;
  }

  private final class Reservation implements EpisodeReservation {
    private final long episodeIndex;
    private final Account share;

    Reservation(long episodeIndex, Account share) {
      this.episodeIndex = episodeIndex;
      this.share = share;
    }

    @Override
    public long getEpisodeIndex() {
      return episodeIndex;
    }

    @Override
    public EnvironmentSpec getSpec() {
      return spec;
    }

    @Override
    public Episode start(double[] state) {
      return new MeteredEpisode(state, episodeIndex, share);
    }
  }

  private final class MeteredEpisode implements Episode {
    private final Episode episode;
    private final Account share;
    private boolean isFirstInterval = true;

    MeteredEpisode(double[] state, long episodeIndex, Account share) {
      this.share = share;
      // Checked here too, because a user's own environment may accept any start.
      spec.findStartIndex(state);
      meter.chargeUsage(ONE_EPISODE, share);
      try {
        this.episode = delegate.startIndexedEpisode(state, episodeIndex);
      } catch (EnvironmentArgumentException e) {
        meter.refundUsage(ONE_EPISODE, share);
        throw e;
      }
    }

    @Override
    public Interval advance(
        Controller controller,
        double[] controllerState,
        double durationSeconds,
        Recording recording) {
      // Checked here too, because a user's own environment may accept any duration.
      EnvironmentArgumentException.checkDuration(durationSeconds);
      double seconds = spec.roundDuration(durationSeconds);
      long minMeasurements = countMinMeasurements(seconds, isFirstInterval);
      meter.chargeUsage(new PlantUsage(0, 0, seconds, minMeasurements), share);
      isFirstInterval = false;
      Interval interval = episode.advance(controller, controllerState, seconds, recording);

      double elapsed = interval.getDurationSeconds();
      // A negative or NaN duration from a user's own environment returns nothing.
      if (!interval.completed() && elapsed >= 0 && elapsed < seconds) {
        // The period in which a sampled interval ends counts as a whole one.
        long unusedSamples =
            spec.isSampled() ? (long) ((seconds - elapsed) / spec.sampleTime()) : 0;
        meter.refundUsage(new PlantUsage(0, 0, seconds - elapsed, unusedSamples), share);
        minMeasurements -= unusedSamples;
      }
      long samples =
          recording.continuous()
              ? Math.max(0, interval.stepCount())
              : Math.max(1, recording.closes());
      long furtherMeasurements = Math.max(0, countNewVectors(interval) - minMeasurements);
      meter.chargeUsage(new PlantUsage(0, samples, 0, furtherMeasurements), share);
      return interval;
    }

    /// The samples of a sampled interval are functions of its measurements, the first of which
    /// ended the previous interval.
    private long countNewVectors(Interval interval) {
      long sampleVectorCount = (long) interval.nodes().size() + interval.differences().size();
      long measurementCount = interval.measurements().size();
      return spec.isSampled()
          ? Math.max(measurementCount - 1, sampleVectorCount)
          : Math.max(measurementCount, 2 + sampleVectorCount);
    }
  }
}
