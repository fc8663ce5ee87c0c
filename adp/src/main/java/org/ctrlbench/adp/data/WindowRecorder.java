package org.ctrlbench.adp.data;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.ctrlbench.envs.log.EpisodeLogger;
import org.ctrlbench.envs.log.InputInterpolation;
import org.ctrlbench.envs.log.IntegrationWindow;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.log.SegmentedLog;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.Interval;

/// Converts one episode of a sampled plant to the integration windows that logs use. Their weighted
/// increments average the sensor noise, which the difference of two measurements would not.
public final class WindowRecorder {
  /// The shortest windows have this many sample periods, or last for the fastest time constant.
  private static final int MIN_WINDOW_STEP_COUNT = 8;

  /// The longest window, in units of the slowest time constant.
  private static final double MAX_WINDOW_TIME_CONSTANTS = 2;

  private static final int LENGTH_RATIO_PER_LEVEL = 3;

  /// Consecutive measurements are averaged into this many nodes, which reduces the bias that noise
  /// gives to their products.
  private static final int NODES_PER_WINDOW = 12;

  private static final int MIN_STEP_COUNT = 4;

  private final PlantContext plant;
  private final EpisodeLogger logger;

  /// The design state of each row, for the integrators, which a log does not hold.
  private final List<double[]> states = new ArrayList<>();

  private double noiseDistance;

  public WindowRecorder(PlantContext plant) {
    this.plant = plant;
    this.logger = new EpisodeLogger("episode", plant.getFrame());
  }

  /// Returns a controller that acts like `controller`, and whose calls are recorded.
  public Controller wrapController(Controller controller) {
    return (time, y, controllerState, v, controllerDerivative) -> {
      states.add(y.clone());
      controller.control(time, y, controllerState, v, controllerDerivative);
    };
  }

  /// Appends an interval that ran under a controller from [#wrapController].
  public void addInterval(Interval interval) {
    logger.addInterval(interval);
  }

  /// Returns [WindowWeighting#getNoiseDistance] for the last call of [#createObservations].
  public double getNoiseDistance() {
    return noiseDistance;
  }

  /// Returns about `maxWindowCount` windows within the first `stepCount` sample periods, in time
  /// order.
  public List<Observation> createObservations(int stepCount, int maxWindowCount) {
    if (stepCount < MIN_STEP_COUNT) {
      return List.of();
    }
    Log recorded =
        DeclaredActuator.replaceCommands(
            logger.buildLog(), plant.declaredScenario(), plant.nominalFrame().getTrim());
    var log = new SegmentedLog(recorded, plant.zeroDynamicsModel().getEquations());
    var weighting = new WindowWeighting(plant, log.getNoiseStandardDeviations());
    noiseDistance = weighting.getNoiseDistance();
    var observations = new ArrayList<Observation>();
    for (SegmentedLog.Segment rows : planWindows(stepCount, maxWindowCount)) {
      double[] y = states.get(rows.firstRow());
      double[] integrals =
          plant.getCoordinates().integrators().stream().mapToDouble(z -> y[z.index()]).toArray();
      int stepsPerNode = Math.max(1, rows.getStepCount() / NODES_PER_WINDOW);
      new IntegrationWindow(log, InputInterpolation.HELD, rows, stepsPerNode)
          .computeInterval(plant.getFrame(), integrals)
          .ifPresent(window -> observations.add(weighting.createObservation(window)));
    }
    return List.copyOf(observations);
  }

  /// Each length gets an equal share of the windows. They overlap by half at the start of the
  /// episode, where the fast modes of its transient are, and spread over the rest.
  private List<SegmentedLog.Segment> planWindows(int stepCount, int maxWindowCount) {
    double h = plant.getSampleSeconds();
    double minLength =
        Math.max(MIN_WINDOW_STEP_COUNT, 1 / (plant.scales().maxEigenvalueModulus() * h));
    double maxLength =
        Math.min(stepCount, MAX_WINDOW_TIME_CONSTANTS / (plant.scales().minDecayRate() * h));
    int levelCount =
        1 + (int) (Math.log(Math.max(1, maxLength / minLength)) / Math.log(LENGTH_RATIO_PER_LEVEL));
    var windows = new ArrayList<SegmentedLog.Segment>();
    for (int level = 0; level < levelCount; level++) {
      int length = (int) Math.min(stepCount, minLength * Math.pow(LENGTH_RATIO_PER_LEVEL, level));
      int maxOffset = stepCount - length;
      int count = Math.min(Math.ceilDiv(2 * maxOffset, length), maxWindowCount / levelCount);
      double denseOffset = Math.min(maxOffset, count * length / 2.0);
      for (int k = 0; k <= count; k++) {
        double fraction = (double) k / Math.max(1, count);
        int firstRow =
            (int) (fraction * denseOffset + Math.pow(fraction, 3) * (maxOffset - denseOffset));
        windows.add(new SegmentedLog.Segment(firstRow, firstRow + length));
      }
    }
    windows.sort(Comparator.comparingInt(rows -> rows.firstRow() + rows.lastRow()));
    return windows;
  }
}
