package org.ctrlbench.envs.log;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.log.SegmentedLog.Segment;
import org.ctrlbench.numerics.Internal;

/// Plans the integration windows of logs. Windows have several lengths, one per level, so that both
/// fast and slow modes have a high signal-to-noise ratio. They overlap by half, so that every row
/// has a nonzero weight.
///
/// @param maxRate the fastest rate of interest, in 1/s
/// @param minRate the slowest rate of interest, in 1/s
/// @param maxNodeCount to stay within this, consecutive steps are averaged, and then windows are
///   subsampled by leverage
@Internal
public record WindowPlanner(double maxRate, double minRate, int maxNodeCount) {
  private static final int MIN_WINDOW_STEP_COUNT = 8;
  private static final int LENGTH_RATIO_PER_LEVEL = 4;
  private static final int LEVEL_COUNT = 5;

  /// The maximum length of a window above level 0, in units of the slowest time constant.
  private static final double MAX_WINDOW_SPAN = 8;

  /// The span of an averaged node, in units of the fastest time constant.
  private static final double NODE_SPAN = 0.1;

  /// Noise biases products of states, so the nodes of a noisy log span this many times more steps.
  private static final double NOISY_SPAN_FACTOR = 3;

  /// The maximum span of a node of the covering level, in units of the fastest time constant.
  private static final double MAX_COVERING_NODE_SPAN = 1;

  /// The minimum fraction of the nodes that is reserved for windows outside the covering level.
  private static final double MIN_SAMPLED_FRACTION = 0.2;

  private static final int MIN_AVERAGED_NODE_COUNT = 16;
  private static final int MAX_UNAVERAGED_STEP_COUNT = 512;

  /// The segments of one log, and the interpolation of its input.
  public record SegmentSource(
      SegmentedLog segmentedLog, InputInterpolation interpolation, List<Segment> segments) {
    private double computeMeanStepSeconds(Segment segment) {
      return segmentedLog.getDurationSeconds(segment) / segment.getStepCount();
    }

    /// Returns evenly spaced windows from the first row of `segment` to its last.
    private List<IntegrationWindow> tileSegment(
        Segment segment, int stepCount, double maxStride, double requestedStepsPerNode) {
      int stepsPerNode =
          Math.max((int) Math.rint(requestedStepsPerNode), stepCount / MAX_UNAVERAGED_STEP_COUNT);
      int maxOffset = segment.getStepCount() - stepCount;
      int strideCount = (int) Math.ceil(maxOffset / maxStride);
      var windows = new ArrayList<IntegrationWindow>();
      for (long k = 0; k <= strideCount; k++) {
        int firstRow = segment.firstRow() + (int) (k * maxOffset / Math.max(1, strideCount));
        var rows = new Segment(firstRow, firstRow + stepCount);
        var window = new IntegrationWindow(segmentedLog, interpolation, rows, stepsPerNode);
        if (window.getDurationSeconds() > 0) {
          windows.add(window);
        }
      }
      return windows;
    }
  }

  /// Returns windows that cover every segment, even if that exceeds `maxNodeCount`.
  public List<IntegrationWindow> planCoveringWindows(List<SegmentSource> sources) {
    List<IntegrationWindow> windows = planAllLevels(sources);
    if (countNodes(windows) <= maxNodeCount) {
      return windows;
    }
    List<IntegrationWindow> coveringWindows = planCoveringLevel(sources);
    double remainingNodeCount = (double) (maxNodeCount - countNodes(coveringWindows));
    List<IntegrationWindow> sampledWindows =
        LeverageSampler.sampleWindows(
            windows, Math.max(remainingNodeCount, MIN_SAMPLED_FRACTION * maxNodeCount));
    return Stream.concat(sampledWindows.stream(), coveringWindows.stream()).toList();
  }

  private List<IntegrationWindow> planAllLevels(List<SegmentSource> sources) {
    long rowCount = countRows(sources);
    if (rowCount <= maxNodeCount / 4) {
      List<IntegrationWindow> windows = tileAllLevels(sources, false, true);
      if (countNodes(windows) <= maxNodeCount) {
        return windows;
      }
    }
    return tileAllLevels(sources, true, rowCount <= 2L * maxNodeCount);
  }

  private List<IntegrationWindow> tileAllLevels(
      List<SegmentSource> sources, boolean averageSteps, boolean overlap) {
    var windows = new ArrayList<IntegrationWindow>();
    for (int level = 0; level < LEVEL_COUNT; level++) {
      for (SegmentSource source : sources) {
        double spanFactor =
            source.segmentedLog().isNoisy() ? NOISY_SPAN_FACTOR : averageSteps ? 1 : 0;
        for (Segment segment : source.segments()) {
          double stepSeconds = source.computeMeanStepSeconds(segment);
          int stepCount = computeWindowStepCount(segment, stepSeconds, level);
          if (stepCount > 0) {
            double stepsPerNode =
                spanFactor * computeStepsPerNode(stepCount, stepSeconds, NODE_SPAN);
            double stride = overlap ? stepCount / 2.0 : stepCount;
            windows.addAll(source.tileSegment(segment, stepCount, stride, stepsPerNode));
          }
        }
      }
    }
    return windows;
  }

  /// Returns each segment's longest windows, without overlap, averaged to fit the node budget.
  private List<IntegrationWindow> planCoveringLevel(List<SegmentSource> sources) {
    double requiredStepsPerNode = countRows(sources) / ((1 - MIN_SAMPLED_FRACTION) * maxNodeCount);
    var windows = new ArrayList<IntegrationWindow>();
    for (SegmentSource source : sources) {
      for (Segment segment : source.segments()) {
        double stepSeconds = source.computeMeanStepSeconds(segment);
        int stepCount =
            IntStream.range(0, LEVEL_COUNT)
                .map(level -> computeWindowStepCount(segment, stepSeconds, level))
                .max()
                .orElseThrow();
        double preferredStepsPerNode =
            Math.max(
                requiredStepsPerNode,
                NOISY_SPAN_FACTOR * computeStepsPerNode(stepCount, stepSeconds, NODE_SPAN));
        double stepsPerNode =
            Math.min(
                preferredStepsPerNode,
                computeStepsPerNode(stepCount, stepSeconds, MAX_COVERING_NODE_SPAN));
        windows.addAll(source.tileSegment(segment, stepCount, stepCount, stepsPerNode));
      }
    }
    return windows;
  }

  /// Returns the number of steps in a window of `level`, or 0 if that level is too long.
  private int computeWindowStepCount(Segment segment, double stepSeconds, int level) {
    double stepCount =
        Math.max(MIN_WINDOW_STEP_COUNT, 1 / (maxRate * stepSeconds))
            * Math.pow(LENGTH_RATIO_PER_LEVEL, level);
    boolean fits =
        stepCount * stepSeconds <= MAX_WINDOW_SPAN / minRate
            && stepCount <= 2 * segment.getStepCount();
    return level == 0 || fits ? (int) Math.min(stepCount, segment.getStepCount()) : 0;
  }

  /// Returns the number of steps in a node that spans at most `nodeSpan / maxRate` seconds.
  private double computeStepsPerNode(int windowStepCount, double stepSeconds, double nodeSpan) {
    return Math.min(
        windowStepCount / (double) MIN_AVERAGED_NODE_COUNT, nodeSpan / (maxRate * stepSeconds));
  }

  private static long countRows(List<SegmentSource> sources) {
    return sources.stream().mapToLong(source -> source.segmentedLog().getLog().getRowCount()).sum();
  }

  private static long countNodes(List<IntegrationWindow> windows) {
    return windows.stream().mapToLong(IntegrationWindow::estimateNodeCount).sum();
  }
}
