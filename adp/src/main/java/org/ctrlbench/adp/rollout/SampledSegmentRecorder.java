package org.ctrlbench.adp.rollout;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.adp.data.Observation;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.WindowRecorder;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.Episode;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.Policy;
import org.jspecify.annotations.Nullable;

/// Records a sampled plant, whose measurements may be noisy. Each pulse lasts for half a segment,
/// and the observations are integration windows over the whole episode.
final class SampledSegmentRecorder implements SegmentRecorder {
  private static final int WINDOWS_PER_TRANSIENT = 50;

  private static final Recording RECORDING = Recording.endpoints(Accuracy.of(1e-6, 1e-8));

  private final PlantContext plant;
  private final Episode episode;
  private final Policy policy;
  private final @Nullable WindowRecorder windows;

  /// The number of samples up to the end of each segment.
  private final List<Integer> sampleCounts = new ArrayList<>();

  private int sampleCount;

  SampledSegmentRecorder(PlantContext plant, Episode episode, Law law, boolean recordsData) {
    this.plant = plant;
    this.episode = episode;
    this.policy = plant.createPolicy(law);
    this.windows = recordsData ? new WindowRecorder(plant) : null;
  }

  @Override
  public SegmentEnd advanceSegment(double seconds, double[] offset, double[] pulse) {
    double h = plant.getSampleSeconds();
    int length = (int) Math.max(1, Math.floor(seconds / h + 1e-6));
    var controller = new SegmentController(length, offset, pulse);
    Interval interval =
        episode.advance(
            windows == null ? controller : windows.wrapController(controller),
            length * h,
            RECORDING);
    if (windows != null && interval.completed()) {
      windows.addInterval(interval);
      sampleCount += length;
      sampleCounts.add(sampleCount);
    }
    return new SegmentEnd(
        interval.outcome(),
        length * h,
        interval.end().state(),
        controller.costRateSum * h,
        controller.valueCount == 0
            ? plant.valueMetric().computeNormalizedValue(interval.end().state())
            : controller.valueSum / controller.valueCount);
  }

  @Override
  public List<Observation> createObservations(int segmentCount) {
    if (windows == null || sampleCounts.isEmpty()) {
      return List.of();
    }
    int stepCount = sampleCounts.get(Math.min(segmentCount, sampleCounts.size()) - 1);
    double transientCount = stepCount * plant.getSampleSeconds() / plant.getTransientSeconds();
    return windows.createObservations(
        stepCount, (int) (WINDOWS_PER_TRANSIENT * Math.max(1, transientCount)));
  }

  @Override
  public double getNoiseDistance() {
    return windows == null ? 0 : windows.getNoiseDistance();
  }

  /// Adds the excitation, and sums the measured cost rate, and the value over the second half.
  private final class SegmentController implements Controller {
    private final int length;
    private final double[] offset;
    private final double[] pulse;
    private double[] previousState = {};
    private int sampleIndex;
    private double costRateSum;
    private double valueSum;
    private int valueCount;

    SegmentController(int length, double[] offset, double[] pulse) {
      this.length = length;
      this.offset = offset;
      this.pulse = pulse;
    }

    @Override
    public void control(double time, double[] y, double[] state, double[] v, double[] derivative) {
      policy.act(y, v);
      costRateSum += plant.cost().rate(y, v);
      boolean isSecondHalf = 2 * sampleIndex++ >= length;
      for (int j = 0; j < v.length; j++) {
        v[j] += offset[j] + (isSecondHalf ? -pulse[j] : pulse[j]);
      }
      if (isSecondHalf) {
        // White noise does not bias the product of two consecutive measurements.
        valueSum += plant.valueMetric().computeNormalizedProduct(previousState, y);
        valueCount++;
      }
      previousState = y.clone();
    }
  }
}
