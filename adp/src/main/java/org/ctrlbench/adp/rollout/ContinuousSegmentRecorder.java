package org.ctrlbench.adp.rollout;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.ctrlbench.adp.data.LqrValueMetric;
import org.ctrlbench.adp.data.Observation;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.WeightedInterval;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.Episode;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.Policy;

/// Records a plant with exact, continuous measurements. A segment starts with two short intervals
/// under opposite pulses, which form its observation. The rest contributes only to the cost.
final class ContinuousSegmentRecorder implements SegmentRecorder {
  static final int INTERVALS_PER_OBSERVATION = 2;

  private static final int NODES_PER_STEP = 4;

  private static final Accuracy COST_ACCURACY = Accuracy.of(1e-5, 1e-6);

  private final PlantContext plant;
  private final Episode episode;
  private final Policy policy;
  private final double intervalSeconds;
  private final double lagSeconds;
  private final Accuracy dataAccuracy;
  private final List<Observation> observations = new ArrayList<>();

  /// The cost so far in units of LQR's mean value, and then the output of any declared actuator
  /// lag.
  private double[] controllerState;

  /// Creates a recorder that records no data if `intervalSeconds` is 0.
  ContinuousSegmentRecorder(
      PlantContext plant, Episode episode, Law law, double intervalSeconds, double tolerance) {
    this.plant = plant;
    this.episode = episode;
    this.lagSeconds = plant.declaredScenario().getActuatorTimeConstant();
    this.controllerState =
        new double[1 + (lagSeconds > 0 ? plant.getCoordinates().getInputCount() : 0)];
    this.policy = plant.createPolicy(law);
    this.intervalSeconds = intervalSeconds;
    this.dataAccuracy = Accuracy.of(tolerance, 1e-3 * tolerance);
  }

  @Override
  public SegmentEnd advanceSegment(double seconds, double[] offset, double[] pulse) {
    double initialCost = controllerState[0];
    double pulseSeconds = Math.min(intervalSeconds, seconds / INTERVALS_PER_OBSERVATION);
    double remainingSeconds = seconds - INTERVALS_PER_OBSERVATION * pulseSeconds;
    var intervals = new ArrayList<Interval>();
    for (int k = 0; k < INTERVALS_PER_OBSERVATION && pulseSeconds > 0; k++) {
      double sign = k == 0 ? 1 : -1;
      double[] excitation = new double[pulse.length];
      Arrays.setAll(excitation, j -> offset[j] + sign * pulse[j]);
      if (intervals.stream().allMatch(Interval::completed)) {
        intervals.add(advanceInterval(excitation, pulseSeconds, dataAccuracy, NODES_PER_STEP));
      }
    }
    boolean completed = intervals.stream().allMatch(Interval::completed);
    if (completed && pulseSeconds > 0) {
      observations.add(createObservation(intervals, seconds));
    }
    Interval last =
        completed && remainingSeconds > 1e-6 * seconds
            ? advanceInterval(offset, remainingSeconds, COST_ACCURACY, 0)
            : intervals.getLast();
    LqrValueMetric metric = plant.valueMetric();
    double[] y = last.end().state();
    double cost = (controllerState[0] - initialCost) * metric.getMeanValue();
    return new SegmentEnd(last.outcome(), seconds, y, cost, metric.computeNormalizedValue(y));
  }

  private Interval advanceInterval(
      double[] excitation, double seconds, Accuracy accuracy, int nodesPerStep) {
    Controller controller =
        (_, y, state, v, derivative) -> {
          policy.act(y, v);
          derivative[0] = plant.cost().rate(y, v) / plant.valueMetric().getMeanValue();
          for (int j = 0; j < v.length; j++) {
            v[j] += excitation[j];
          }
          if (lagSeconds > 0) {
            double[] command = v.clone();
            plant.getFrame().saturateInput(command);
            for (int j = 0; j < v.length; j++) {
              derivative[1 + j] = (command[j] - state[1 + j]) / lagSeconds;
            }
          }
        };
    int maxStepCount =
        (int) Math.min(300 + 5 * seconds * plant.scales().maxEigenvalueModulus(), 1e6);
    var recording = new Recording(accuracy.withMaxSteps(maxStepCount), nodesPerStep, false);
    Interval interval = episode.advance(controller, controllerState, seconds, recording);
    controllerState = interval.end().controllerState();
    return lagSeconds == 0 && plant.declaredScenario().getInputGain() == 1
        ? interval
        : new Interval(
            replaceCommand(interval.start()),
            replaceCommand(interval.end()),
            interval.nodes().stream().map(this::replaceCommand).toList(),
            interval.stepCount(),
            interval.outcome());
  }

  /// Returns `sample` with the input that the task's declared lag and gain apply to the plant.
  private Sample replaceCommand(Sample sample) {
    double gain = plant.declaredScenario().getInputGain();
    double[] v = new double[sample.input().length];
    Arrays.setAll(
        v, j -> gain * (lagSeconds > 0 ? sample.controllerState()[1 + j] : sample.input()[j]));
    return new Sample(
        sample.time(), sample.weight(), sample.state(), sample.controllerState(), v, sample.rate());
  }

  /// The weight 1 / √distance balances small states and large ones.
  private Observation createObservation(List<Interval> intervals, double segmentSeconds) {
    LqrValueMetric metric = plant.valueMetric();
    double[] y = intervals.getFirst().start().state();
    var weightedIntervals = new ArrayList<WeightedInterval>();
    for (Interval interval : intervals) {
      double costRate =
          plant.cost().computeStateRate(interval.end().state())
              + plant.cost().computeQuadraticInputRate(interval.start().input());
      double outlierWeight = metric.computeOutlierWeight(interval.start().state(), costRate);
      weightedIntervals.add(
          new WeightedInterval(interval, outlierWeight * metric.computeRowWeight(y)));
    }
    return new Observation(y, metric.computeSamplingWeight(y, segmentSeconds), weightedIntervals);
  }

  @Override
  public List<Observation> createObservations(int segmentCount) {
    return List.copyOf(observations.subList(0, Math.min(segmentCount, observations.size())));
  }
}
