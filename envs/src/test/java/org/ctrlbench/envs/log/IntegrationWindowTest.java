package org.ctrlbench.envs.log;

import static org.ctrlbench.envs.log.InputInterpolation.HELD;
import static org.ctrlbench.envs.log.InputInterpolation.SMOOTH;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;
import org.ctrlbench.envs.log.SegmentedLog.Segment;
import org.ctrlbench.envs.log.WindowPlanner.SegmentSource;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Segmentation, window planning and quadrature, on logs whose signals have closed forms.
class IntegrationWindowTest {
  private static final Task SWINGUP = Tasks.load("swingup");

  @ParameterizedTest
  @CsvSource({"0, 0, 1e-7", "0.4, 0, 1e-6", "0.4, 2, 3e-4"})
  void integratesExponentialToClosedForm(double jitter, int stepsPerNode, double tolerance) {
    SegmentedLog log =
        sampleSignals(41, jitter, t -> new double[] {Math.exp(t), 0, Math.exp(t) - 2});
    Interval interval = integrateAllRows(log, SMOOTH, stepsPerNode);
    // ∫ (1 − cos ωt) eᵗ dt = (e^T − 1) ω² / (1 + ω²), and eᵗ is its own derivative.
    double T = interval.getDurationSeconds();
    double omega = Math.TAU / T;
    double expected =
        Math.exp(log.getLog().getTime(0)) * Math.expm1(T) * omega * omega / (1 + omega * omega);
    assertEquals(expected, interval.integral(node -> node.state()[0]), tolerance);
    assertEquals(expected - 2 * T, interval.integral(node -> node.input()[0]), tolerance);
    assertEquals(expected, computeIncrement(interval, node -> node.state()[0]), tolerance);
    assertEquals(0, computeIncrement(interval, _ -> 1e6), 1e-9);
  }

  @Test
  void integratesHeldInputToIncrementOfItsAntiderivative() {
    var random = new SplittableRandom(1);
    var builder = new Log.Builder("held", 3);
    double omega = 0;
    double time = 0;
    for (int row = 0; row <= 30; row++) {
      double u = random.nextDouble(-1, 1);
      double stepSeconds = random.nextDouble(0.015, 0.025);
      builder.addRow(time, new double[] {0, omega, u});
      omega += u * stepSeconds;
      time += stepSeconds;
    }
    Interval interval = integrateAllRows(segmentLog(builder), HELD, 0);
    assertEquals(
        interval.integral(node -> node.input()[0]),
        computeIncrement(interval, node -> node.state()[1]),
        1e-6);
  }

  @Test
  void splitsAtGapOutlierAndInputJumpButNotAtWrappedAngle() {
    var builder = new Log.Builder("discontinuous", 3);
    for (int row = 0; row < 400; row++) {
      double t = 0.01 * row + (row >= 100 ? 0.5 : 0);
      double omega = Math.sin(t) + (row == 200 ? 5 : 0);
      double u = Math.cos(t) + (row >= 300 ? 1 : 0);
      builder.addRow(t, new double[] {Math.IEEEremainder(3 * t, Math.TAU), omega, u});
    }
    SegmentedLog log = segmentLog(builder);
    var beforeGap = new Segment(0, 99);
    var beforeOutlier = new Segment(100, 199);
    assertEquals(List.of(beforeGap, beforeOutlier, new Segment(201, 399)), log.findSegments(HELD));
    assertEquals(
        List.of(beforeGap, beforeOutlier, new Segment(201, 299), new Segment(300, 399)),
        log.findSegments(SMOOTH));
    assertEquals(List.of(new Segment(0, 399)), log.findEpisodes());
    assertEquals(1, log.getGapCount());
    assertEquals(1, log.getStateJumpCount());
    assertEquals(3 * 2.99, log.getLog().getValue(0, 399) - log.getLog().getValue(0, 100), 1e-12);
  }

  @Test
  void estimatesNoiseWithNonuniformSampling() {
    var random = new SplittableRandom(3);
    SegmentedLog log =
        sampleSignals(
            4000,
            0.4,
            t -> new double[] {Math.sin(t) + 0.02 * random.nextGaussian(), Math.cos(t), 0});
    assertEquals(0.02, log.getNoiseStandardDeviations()[0], 0.0015);
    assertEquals(0, log.getNoiseStandardDeviations()[1], 1e-7);
  }

  @Test
  void retainsShortTransientWhenSubsamplingWindows() {
    SegmentedLog log =
        sampleSignals(
            100_000,
            0,
            t -> new double[] {Math.sin(t) * Math.exp(-Math.pow((t - 700) / 3, 2)), 0, 0});
    List<IntegrationWindow> allWindows =
        new WindowPlanner(10, 10, Integer.MAX_VALUE).planCoveringWindows(createSources(log));
    List<IntegrationWindow> windows = LeverageSampler.sampleWindows(allWindows, 5000);
    assertEquals(5000, windows.stream().mapToInt(IntegrationWindow::estimateNodeCount).sum(), 100);
    for (int transientRow : new int[] {34_900, 34_950, 35_000, 35_050, 35_100}) {
      assertTrue(
          windows.stream()
              .anyMatch(window -> Math.abs(window.segment().firstRow() - transientRow) <= 32));
    }
  }

  @Test
  void coversEveryRowOfLongLog() {
    SegmentedLog log = sampleSignals(100_000, 0.2, t -> new double[] {Math.sin(t), Math.cos(t), 0});
    List<IntegrationWindow> windows =
        new WindowPlanner(2, 1, 10_000).planCoveringWindows(createSources(log));
    var coveredRows = new BitSet();
    for (IntegrationWindow window : windows) {
      coveredRows.set(window.segment().firstRow(), window.segment().lastRow() + 1);
    }
    assertEquals(100_000, coveredRows.cardinality());
    assertEquals(
        10_000, windows.stream().mapToInt(IntegrationWindow::estimateNodeCount).sum(), 2000);
  }

  /// Samples `signals` every 0.02 s, each time shifted by up to `jitter` steps.
  private static SegmentedLog sampleSignals(
      int rowCount, double jitter, DoubleFunction<double[]> signals) {
    var random = new SplittableRandom(0);
    var builder = new Log.Builder("closed form", 3);
    for (int row = 0; row < rowCount; row++) {
      double t = 0.02 * (row + jitter * random.nextDouble(-1, 1));
      builder.addRow(t, signals.apply(t));
    }
    return segmentLog(builder);
  }

  private static SegmentedLog segmentLog(Log.Builder builder) {
    return new SegmentedLog(builder.build(List.of()), SWINGUP.equations());
  }

  private static List<SegmentSource> createSources(SegmentedLog log) {
    return List.of(new SegmentSource(log, SMOOTH, log.findSegments(SMOOTH)));
  }

  private static Interval integrateAllRows(
      SegmentedLog log, InputInterpolation interpolation, int stepsPerNode) {
    var allRows = new Segment(0, log.getLog().getRowCount() - 1);
    return new IntegrationWindow(log, interpolation, allRows, stepsPerNode)
        .computeInterval(SWINGUP.frame(), new double[0])
        .orElseThrow();
  }

  private static double computeIncrement(Interval interval, ToDoubleFunction<Sample> function) {
    return interval.differences().stream()
        .mapToDouble(sample -> sample.weight() * function.applyAsDouble(sample))
        .sum();
  }
}
