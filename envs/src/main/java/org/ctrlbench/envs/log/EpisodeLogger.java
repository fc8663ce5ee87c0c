package org.ctrlbench.envs.log;

import java.util.List;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Measurement;
import org.ctrlbench.envs.sim.Sample;
import org.jspecify.annotations.Nullable;

/// Collects the intervals of episodes in a [Log]. Not thread-safe.
///
/// A sampled interval gives one row for each measurement, whose input is the held command
/// ([InputInterpolation#HELD]); a state without a sensor is NaN. A continuous interval gives rows
/// for its start, its nodes and its end ([InputInterpolation#SMOOTH]), so uniform rows need short
/// intervals without nodes.
public final class EpisodeLogger {
  private final Log.Builder builder;
  private final int stateCount;
  private final @Nullable Frame frame;

  /// The last row, which is withheld until the input that follows it is known.
  private final double[] pendingRow;

  private double pendingTime = Double.NaN;
  private boolean startsEpisode = true;

  /// Creates a logger for the intervals of a `DesignEnvironment` with this `frame`.
  public EpisodeLogger(String name, Frame frame) {
    this(name, frame.getTrim().getStateCount(), frame.getTrim().getInputCount(), frame);
  }

  /// Creates a logger for the intervals of an environment in physical units.
  public EpisodeLogger(String name, int stateCount, int inputCount) {
    this(name, stateCount, inputCount, null);
  }

  private EpisodeLogger(String name, int stateCount, int inputCount, @Nullable Frame frame) {
    this.builder = new Log.Builder(name, stateCount + inputCount);
    this.stateCount = stateCount;
    this.frame = frame;
    this.pendingRow = new double[stateCount + inputCount];
  }

  /// Marks the next interval as the first after a reset.
  public void startEpisode() {
    flushRow();
    startsEpisode = true;
  }

  /// Appends `interval`, which continues the previous one unless [#startEpisode] was called.
  public void addInterval(Interval interval) {
    List<Measurement> measurements = interval.measurements();
    if (!measurements.isEmpty()) {
      // The first measurement repeats the pending row, with the command that followed it.
      pendingTime = Double.NaN;
      measurements.forEach(row -> addRow(row.time(), row.state(), row.command()));
      return;
    }
    addSample(interval.start());
    interval.nodes().forEach(this::addSample);
    addSample(interval.end());
  }

  /// Returns the rows so far. More intervals may be added afterwards.
  public Log buildLog() {
    flushRow();
    return builder.build(List.of());
  }

  private void addSample(Sample sample) {
    double[] x = frame == null ? sample.state() : frame.toPhysicalState(sample.state());
    double[] u = frame == null ? sample.input() : frame.toPhysicalInput(sample.input());
    boolean repeatsRow = sample.time() == pendingTime;
    for (int j = 0; j < u.length; j++) {
      repeatsRow &= u[j] == pendingRow[stateCount + j];
    }
    // Two rows with the same time are the limits of a jump in the input.
    if (!repeatsRow) {
      addRow(sample.time(), x, u);
    }
  }

  private void addRow(double time, double[] x, double[] u) {
    flushRow();
    System.arraycopy(x, 0, pendingRow, 0, stateCount);
    System.arraycopy(u, 0, pendingRow, stateCount, u.length);
    pendingTime = time;
  }

  private void flushRow() {
    if (Double.isNaN(pendingTime)) {
      return;
    }
    if (startsEpisode) {
      builder.startEpisode();
      startsEpisode = false;
    }
    builder.addRow(pendingTime, pendingRow);
    pendingTime = Double.NaN;
  }
}
