package org.ctrlbench.envs.sim;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.sampling.NoiseStream;
import org.ctrlbench.envs.sampling.SampleDelay;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.numerics.ode.OdeSolver;
import org.ctrlbench.numerics.ode.StepObserver;
import org.ctrlbench.numerics.ode.TrajectoryState;

/// Runs the controller of a batch of trajectories at t = k h, and delivers its commands after the
/// input delay d h + r, where 0 ≤ r < h.
///
/// The applied command changes at t = j h + r, to command j − d. Measurements come from the
/// solver's dense output, so unless the controller has continuous states, those are the only
/// instants at which the integration stops: the controller runs there, late but with the
/// measurement and the time of its sample. Not thread-safe.
final class ZeroOrderHold {
  private final ClosedLoopSystem system;
  private final double sampleTime;
  private final SampleDelay inputDelay;
  private final boolean stopsAtSamples;
  private final HeldLoopSystem[] heldSystems;
  private long nextSampleIndex;
  private long nextArrivalIndex;

  // The controller's arguments, with one row for each active trajectory.
  private int[] activeIndices = {};
  private final double[] times;
  private final double[][] measurements;
  private final double[][] measuredStates;
  private final double[][] commands;
  private final double[][] signals;

  /// Starts `trajectories`, which are at t = 0.
  ZeroOrderHold(
      ClosedLoopSystem system,
      Scenario scenario,
      NoiseStream[] noiseStreams,
      List<TrajectoryState> trajectories) {
    int count = trajectories.size();
    this.system = system;
    this.sampleTime = scenario.getSampleTime();
    this.inputDelay = SampleDelay.of(scenario.getInputDelay(), sampleTime);
    this.stopsAtSamples = system.getSignalCount() > 0;
    this.heldSystems = new HeldLoopSystem[count];
    for (int k = 0; k < count; k++) {
      heldSystems[k] =
          new HeldLoopSystem(
              system,
              scenario,
              inputDelay.sampleCount(),
              noiseStreams[k],
              trajectories.get(k).readState());
    }
    LoopPlant plant = system.getPlant();
    this.times = new double[count];
    this.measurements =
        new double[count][plant.getPhysicalStateCount() - scenario.getFurtherStateCount()];
    this.measuredStates = new double[count][system.getDimension()];
    this.commands = new double[count][plant.getInputCount()];
    this.signals = new double[count][system.getSignalCount()];
  }

  HeldLoopSystem getHeldSystem(int index) {
    return heldSystems[index];
  }

  /// Updates the set of active trajectories, which can only shrink.
  void selectActiveTrajectories(List<TrajectoryState> trajectories) {
    int activeCount = 0;
    for (int k = 0; k < trajectories.size(); k++) {
      activeCount += trajectories.get(k).isActive() ? 1 : 0;
    }
    if (activeCount != activeIndices.length) {
      activeIndices =
          IntStream.range(0, trajectories.size())
              .filter(index -> trajectories.get(index).isActive())
              .toArray();
    }
  }

  /// Runs the controller and delivers a command, if either is due at `time`.
  ///
  /// @return the next time at which the integration has to stop
  double updateOutputs(List<TrajectoryState> trajectories, double time) {
    if (nextSampleIndex * sampleTime <= time) {
      runController(trajectories);
    }
    if (getArrivalTime(nextArrivalIndex) <= time) {
      for (int index : activeIndices) {
        heldSystems[index].receiveCommand(nextArrivalIndex - inputDelay.sampleCount());
      }
      nextArrivalIndex++;
    }
    double arrivalTime = getArrivalTime(nextArrivalIndex);
    return stopsAtSamples ? Math.min(arrivalTime, nextSampleIndex * sampleTime) : arrivalTime;
  }

  /// Integrates the active trajectories to `endTime`, and returns whether any is still active.
  boolean integrateSpan(
      OdeSolver solver, List<TrajectoryState> trajectories, double endTime, StepObserver observer) {
    boolean allActive = true;
    for (int index : activeIndices) {
      TrajectoryState trajectory = trajectories.get(index);
      heldSystems[index].integrateSpan(solver, trajectory, endTime, observer);
      allActive &= trajectory.isActive();
    }
    if (!allActive) {
      selectActiveTrajectories(trajectories);
    }
    return activeIndices.length > 0;
  }

  /// Adds the evaluations that bypassed the model to its usage counts.
  void countEvaluations() {
    if (system.getPlant() instanceof DesignLoopPlant design) {
      long count = 0;
      for (HeldLoopSystem held : heldSystems) {
        count += held.takeFusedEvaluationCount();
      }
      design.model().countEvaluations(count, 0);
    }
  }

  /// Returns the sample instant or arrival time that is within `tolerance` of `time`, if there is
  /// one, and otherwise `time`.
  double alignTime(double time, double tolerance) {
    double sampleInstant = Math.rint(time / sampleTime) * sampleTime;
    if (Math.abs(time - sampleInstant) <= tolerance) {
      return sampleInstant;
    }
    double arrivalTime =
        getArrivalTime(Math.round((time - inputDelay.remainderSeconds()) / sampleTime));
    return Math.abs(time - arrivalTime) <= tolerance ? arrivalTime : time;
  }

  private double getArrivalTime(long arrivalIndex) {
    return arrivalIndex * sampleTime + inputDelay.remainderSeconds();
  }

  private void runController(List<TrajectoryState> trajectories) {
    int[] indices = activeIndices;
    Arrays.fill(times, 0, indices.length, nextSampleIndex * sampleTime);
    for (int row = 0; row < indices.length; row++) {
      HeldLoopSystem held = heldSystems[indices[row]];
      held.readMeasurement(nextSampleIndex, measurements[row]);
      held.computeMeasuredState(
          trajectories.get(indices[row]).readState(), measurements[row], measuredStates[row]);
    }
    system
        .getController()
        .sampleOutputs(indices, times, measuredStates, measurements, commands, signals);
    for (int row = 0; row < indices.length; row++) {
      system.getPlant().saturateInput(commands[row]);
      heldSystems[indices[row]].setOutputs(commands[row], signals[row]);
    }
    nextSampleIndex++;
  }
}
