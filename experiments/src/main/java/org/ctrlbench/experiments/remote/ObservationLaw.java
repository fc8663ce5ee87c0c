package org.ctrlbench.experiments.remote;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.step.ObservationFilter;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.policy.ControlSession;
import org.ctrlbench.models.policy.ControllerBatch;
import org.ctrlbench.models.policy.MeasurementLaw;

/// A policy in another process, which gets the observations of a step environment once for each
/// sample, and may keep state for each trajectory. Not thread-safe.
final class ObservationLaw implements MeasurementLaw {
  /// The other process.
  @FunctionalInterface
  interface ActionSource {
    /// Returns the physical input for each row. No id is used for two trajectories, and a
    /// trajectory that is missing from one call has ended.
    double[][] computeActions(long[] trajectoryIds, double[][] observations);
  }

  private final Frame frame;
  private final double sampleTime;
  private final ObservationFilter prototype;
  private final List<Integer> measuredIndices;
  private final ActionSource source;
  private long nextTrajectoryId;
  private long callCount;

  /// @param scenario supplies the sample time and the sensors
  ObservationLaw(Task task, Scenario scenario, ActionSource source) {
    this.frame = task.frame();
    this.sampleTime = scenario.getSampleTime();
    this.prototype = new ObservationFilter(task, scenario.getUnmeasuredStates(), sampleTime);
    this.measuredIndices =
        IntStream.range(0, task.equations().getStates().size())
            .boxed()
            .filter(i -> !scenario.getUnmeasuredStates().contains(i))
            .toList();
    this.source = source;
  }

  @Override
  public double getSamplePeriodSeconds() {
    return sampleTime;
  }

  @Override
  public List<Integer> getMeasuredIndices() {
    return measuredIndices;
  }

  @Override
  public boolean isSingleThreaded() {
    return true;
  }

  @Override
  public ControllerBatch createBatch(int trajectoryCount) {
    return new Batch(trajectoryCount);
  }

  @Override
  public ControlSession createSession() {
    var batch = new Batch(1);
    double[] commands = new double[frame.getCoordinates().integrators().size()];
    return (time, _, state, input) -> {
      double[][] measurements = {frame.toPhysicalState(state)};
      double[][] inputs = new double[1][input.length];
      if (time == 0) {
        batch.start(0, measurements[0]);
      }
      batch.computeInputs(new int[] {0}, 1, measurements, commands, inputs);
      System.arraycopy(frame.toDesignInput(inputs[0]), 0, input, 0, input.length);
    };
  }

  private final class Batch implements ControllerBatch {
    private final ObservationFilter[] filters;
    private final long[] trajectoryIds;

    /// For each trajectory, the only call in which it may appear next; −1 before its first sample.
    private final long[] nextCallIndices;

    Batch(int trajectoryCount) {
      filters = new ObservationFilter[trajectoryCount];
      Arrays.setAll(filters, _ -> prototype.createSibling());
      trajectoryIds = new long[trajectoryCount];
      nextCallIndices = new long[trajectoryCount];
    }

    @Override
    public void start(int trajectoryIndex, double[] measurement) {
      trajectoryIds[trajectoryIndex] = nextTrajectoryId++;
      nextCallIndices[trajectoryIndex] = -1;
    }

    @Override
    public void computeInputs(
        int[] trajectoryIndices,
        int count,
        double[][] measurements,
        double[] commands,
        double[][] inputs) {
      long[] ids = new long[count];
      double[][] observations = new double[count][];
      for (int k = 0; k < count; k++) {
        int index = trajectoryIndices[k];
        if (nextCallIndices[index] < 0) {
          filters[index].startTrajectory(measurements[k], commands);
        } else if (nextCallIndices[index] != callCount) {
          throw new IllegalStateException("Trajectory %d has skipped a call.".formatted(index));
        }
        nextCallIndices[index] = callCount + 1;
        ids[k] = trajectoryIds[index];
        observations[k] = filters[index].createObservation(measurements[k]);
      }
      callCount++;
      double[][] actions = source.computeActions(ids, observations);
      for (int k = 0; k < count; k++) {
        System.arraycopy(actions[k], 0, inputs[k], 0, actions[k].length);
        filters[trajectoryIndices[k]].advanceSample(measurements[k], actions[k], commands);
      }
    }
  }
}
