package org.ctrlbench.experiments.recording;

import java.util.List;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.Environment;
import org.ctrlbench.envs.sim.EnvironmentSpec;
import org.ctrlbench.envs.sim.Episode;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Measurement;
import org.ctrlbench.envs.sim.Sample;
import org.jspecify.annotations.Nullable;

/// Records the episodes that a method runs, one after the other. Not thread-safe.
///
/// A sampled episode gives its own measurements. A continuous one is simulated twice, because
/// stopping the method's own simulation at every row would change the solver's steps, and so the
/// method's data.
final class RecordingEnvironment implements Environment {
  /// Each continuous interval gets at least this many rows after its first.
  private static final int MIN_ROWS_PER_INTERVAL = 4;

  private final Environment delegate;
  private final double sampleRateHz;
  private final LogRecorder recorder;

  /// The end of the last sampled interval, whose command the next interval may replace.
  private @Nullable Measurement pendingRow;

  RecordingEnvironment(Environment delegate, double sampleRateHz, LogRecorder recorder) {
    this.delegate = delegate;
    this.sampleRateHz = sampleRateHz;
    this.recorder = recorder;
  }

  @Override
  public EnvironmentSpec getSpec() {
    return delegate.getSpec();
  }

  @Override
  public Episode start(double[] state) {
    return recordEpisode(delegate.start(state), state);
  }

  @Override
  public Episode startIndexedEpisode(double[] state, long episodeIndex) {
    return recordEpisode(delegate.startIndexedEpisode(state, episodeIndex), state);
  }

  /// Records the last measurement of the current episode.
  void flushRow() {
    if (pendingRow != null) {
      recordMeasurement(pendingRow);
      pendingRow = null;
    }
  }

  private Episode recordEpisode(Episode episode, double[] initialState) {
    flushRow();
    recorder.startEpisode();
    Episode replica = getSpec().isSampled() ? null : delegate.start(initialState);
    return (controller, controllerState, durationSeconds, recording) -> {
      Interval interval = episode.advance(controller, controllerState, durationSeconds, recording);
      if (interval.completed() && replica != null) {
        recordInterval(replica, controller, interval);
      } else if (interval.completed()) {
        List<Measurement> rows = interval.measurements();
        rows.subList(0, rows.size() - 1).forEach(this::recordMeasurement);
        pendingRow = rows.getLast();
      }
      return interval;
    };
  }

  private void recordMeasurement(Measurement row) {
    double sampleTime = getSpec().sampleTime();
    if (Math.round(row.time() / sampleTime) % Math.round(1 / (sampleRateHz * sampleTime)) == 0) {
      recorder.addRow(row.time(), row.state(), row.command());
    }
  }

  /// Repeats `interval` on `replica` in equal steps, and records a row after each.
  private void recordInterval(Episode replica, Controller controller, Interval interval) {
    double duration = interval.getDurationSeconds();
    long rowCount =
        Math.max(MIN_ROWS_PER_INTERVAL, (long) Math.ceil(duration * sampleRateHz - 1e-6));
    Sample sample = interval.start();
    recorder.addRow(sample.time(), sample.state(), sample.input());
    for (long k = 1; k <= rowCount; k++) {
      Sample end =
          replica
              .advance(
                  controller, sample.controllerState(), duration / rowCount, LogGenerator.RECORDING)
              .end();
      // The last row must have exactly the time and state at which the next interval starts.
      sample = k < rowCount ? end : interval.end();
      recorder.addRow(sample.time(), sample.state(), sample.input());
    }
  }
}
