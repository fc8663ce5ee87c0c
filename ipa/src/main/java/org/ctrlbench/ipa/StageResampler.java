package org.ctrlbench.ipa;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Sample;

/// Converts a stage that was recorded in continuous time to a log with uniform rows. A row has the
/// state at its time, and the mean of the input until the next row.
final class StageResampler {
  /// The samples through which a cubic is interpolated.
  private static final int STENCIL_SIZE = 4;

  /// The two Gauss-Legendre nodes are at ± this fraction of an interval from its center.
  private static final double NODE_OFFSET = 0.5 / Math.sqrt(3);

  /// The samples of one segment in time order. The input jumps only between segments.
  private record Segment(List<Sample> samples, double[] times) {
    static Segment of(Interval interval) {
      var samples = new ArrayList<Sample>();
      samples.add(interval.start());
      // A node of a vanishing solver step would make the interpolation singular.
      double minSpacing = 1e-6 * interval.getDurationSeconds();
      for (Sample node : interval.nodes()) {
        if (node.time() - samples.getLast().time() > minSpacing
            && interval.end().time() - node.time() > minSpacing) {
          samples.add(node);
        }
      }
      samples.add(interval.end());
      return new Segment(samples, samples.stream().mapToDouble(Sample::time).toArray());
    }

    double getEndTime() {
      return times[times.length - 1];
    }

    /// Adds `factor` times the value of `signal` at `time` to `sum`.
    void addValue(Function<Sample, double[]> signal, double time, double factor, double[] sum) {
      int position = Arrays.binarySearch(times, time);
      int count = Math.min(STENCIL_SIZE, times.length);
      int first =
          Math.clamp(
              (position < 0 ? -position - 1 : position) - count / 2, 0, times.length - count);
      for (int k = first; k < first + count; k++) {
        double weight = factor;
        for (int l = first; l < first + count; l++) {
          weight *= l == k ? 1 : (time - times[l]) / (times[k] - times[l]);
        }
        double[] values = signal.apply(samples.get(k));
        for (int i = 0; i < sum.length; i++) {
          sum[i] += weight * values[i];
        }
      }
    }
  }

  private StageResampler() {}

  /// Returns the first `maxRowCount` rows of `stage`, in physical units.
  ///
  /// @param frame the frame in which it was recorded
  static Log resampleStage(ExcitationStage stage, Frame frame, double rowSeconds, int maxRowCount) {
    int n = frame.getTrim().getStateCount();
    int m = frame.getTrim().getInputCount();
    var builder = new Log.Builder("episode", n + m);
    builder.startEpisode();
    List<Segment> segments = stage.segments().stream().map(Segment::of).toList();
    int index = 0;
    for (int row = 0; row < maxRowCount && !segments.isEmpty(); row++) {
      double time = segments.getFirst().times()[0] + row * rowSeconds;
      if (time + rowSeconds > segments.getLast().getEndTime()) {
        break;
      }
      while (segments.get(index).getEndTime() <= time) {
        index++;
      }
      double[] y = new double[frame.getCoordinates().size()];
      segments.get(index).addValue(Sample::state, time, 1, y);
      double[] v = new double[m];
      for (int k = index;
          k < segments.size() && segments.get(k).times()[0] < time + rowSeconds;
          k++) {
        Segment segment = segments.get(k);
        double from = Math.max(time, segment.times()[0]);
        double overlap = Math.min(time + rowSeconds, segment.getEndTime()) - from;
        segment.addValue(
            Sample::input, from + (0.5 - NODE_OFFSET) * overlap, 0.5 * overlap / rowSeconds, v);
        segment.addValue(
            Sample::input, from + (0.5 + NODE_OFFSET) * overlap, 0.5 * overlap / rowSeconds, v);
      }
      double[] values = Arrays.copyOf(frame.toPhysicalState(y), n + m);
      System.arraycopy(frame.toPhysicalInput(v), 0, values, n, m);
      builder.addRow(time, values);
    }
    return builder.build(List.of());
  }
}
