package org.ctrlbench.envs.sim;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.ctrlbench.numerics.ode.EventLocatingSolver;
import org.ctrlbench.numerics.ode.StepObserver;
import org.ctrlbench.numerics.ode.TrajectoryState;
import org.jspecify.annotations.Nullable;

/// An episode of a [SimulatedEnvironment] under a zero-order hold. Everything that it returns is a
/// function of the measurements and the commands. The controller's states take forward Euler steps,
/// c ← c + h dc/dt. Not thread-safe.
final class HeldEpisode implements Episode {
  private static final double[] NO_RATE = {};

  private final SimulatedEnvironment environment;
  private final EnvironmentSpec spec;
  private final PhysicalLoopPlant plant;
  private final CallbackAdapter adapter = new CallbackAdapter();
  private final ClosedLoopSystem system;
  private final ClosedLoopSimulation simulation;
  private final double[] initialState;
  private final int stateCount;

  /// The solver and the trajectory, whose tolerances are those of `accuracy`.
  private record Integration(
      Accuracy accuracy, EventLocatingSolver solver, List<TrajectoryState> batch) {}

  private @Nullable Integration integration;

  /// The next sample at which the controller runs.
  private long sampleIndex;

  /// The last measurement that was taken, which an episode that has ended keeps returning.
  private double[] lastMeasurement;

  private double[] lastCommand;

  HeldEpisode(
      SimulatedEnvironment environment,
      PhysicalLoopPlant plant,
      ClosedLoopSimulation simulation,
      double[] initialState) {
    this.environment = environment;
    this.spec = environment.getSpec();
    this.plant = plant;
    this.system = new ClosedLoopSystem(plant, adapter, environment.getScenario());
    this.simulation = simulation;
    this.initialState = initialState;
    this.stateCount = plant.getStateCount() - environment.getScenario().getFurtherStateCount();
    this.lastMeasurement = new double[stateCount];
    this.lastCommand = plant.getTrimInput();
  }

  @Override
  public Interval advance(
      Controller controller,
      double[] controllerState,
      double durationSeconds,
      Recording recording) {
    EnvironmentArgumentException.checkDuration(durationSeconds);
    Integration current = prepareIntegration(recording.accuracy());
    TrajectoryState trajectory = current.batch().getFirst();
    var record = new IntervalRecord(controller, controllerState.clone());
    adapter.record = record;
    long periodCount = Math.min(spec.countSamples(durationSeconds), Integer.MAX_VALUE);
    double endTime = (sampleIndex + periodCount) * spec.sampleTime();
    simulation.advanceTrajectories(
        system, current.solver(), current.batch(), endTime, StepObserver.NONE);
    List<Measurement> measurements = record.measurements;
    if (trajectory.isActive()) {
      lastMeasurement = new double[stateCount];
      simulation.readMeasurement(system, current.batch(), 0, sampleIndex, lastMeasurement);
    }
    if (trajectory.isActive() || measurements.isEmpty()) {
      measurements.add(
          new Measurement(trajectory.getTime(), lastMeasurement.clone(), lastCommand.clone()));
      record.controllerStates.add(record.controllerState);
    }
    int last = measurements.size() - 1;
    return new Interval(
        record.createSample(0, measurements.getFirst().time()),
        record.createSample(last, trajectory.getTime()),
        recording.nodesPerStep() > 0 ? record.createMidpoints() : List.of(),
        last,
        Outcome.of(trajectory.getStatus()),
        List.of(),
        measurements);
  }

  private Integration prepareIntegration(Accuracy accuracy) {
    Integration previous = integration;
    if (previous != null
        && (previous.accuracy().equals(accuracy) || !previous.batch().getFirst().isActive())) {
      return previous;
    }
    double[] loopState =
        previous == null
            ? Arrays.copyOf(initialState, system.getDimension())
            : previous.batch().getFirst().getState();
    TrajectoryState trajectory =
        environment.createTrajectory(
            previous == null ? 0 : previous.batch().getFirst().getTime(), loopState, accuracy);
    integration =
        new Integration(
            accuracy,
            LoopSolvers.createQuadratureSolver(accuracy.relative(), accuracy.maxSteps()),
            List.of(trajectory));
    return integration;
  }

  /// The controller of one interval, and its measurements and states at each sample instant.
  private final class IntervalRecord {
    private final Controller controller;
    private final List<Measurement> measurements = new ArrayList<>();
    private final List<double[]> controllerStates = new ArrayList<>();
    private double[] controllerState;

    IntervalRecord(Controller controller, double[] controllerState) {
      this.controller = controller;
      this.controllerState = controllerState;
    }

    void runController(double time, double[] measurement, double[] command) {
      lastMeasurement = measurement.clone();
      double[] nextState = new double[controllerState.length];
      controller.control(time, measurement, controllerState, command, nextState);
      plant.saturateInput(command);
      lastCommand = command.clone();
      measurements.add(new Measurement(time, lastMeasurement, lastCommand));
      controllerStates.add(controllerState);
      for (int i = 0; i < nextState.length; i++) {
        nextState[i] = controllerState[i] + spec.sampleTime() * nextState[i];
      }
      controllerState = nextState;
      sampleIndex++;
    }

    Sample createSample(int index, double time) {
      Measurement measurement = measurements.get(index);
      return new Sample(
          time,
          0,
          measurement.state().clone(),
          controllerStates.get(index).clone(),
          measurement.command().clone(),
          NO_RATE);
    }

    /// The midpoint rule on each period, which has order 2 and is exact for the held command.
    List<Sample> createMidpoints() {
      var nodes = new ArrayList<Sample>(measurements.size());
      for (int k = 0; k + 1 < measurements.size(); k++) {
        Measurement start = measurements.get(k);
        nodes.add(
            new Sample(
                start.time() + spec.sampleTime() / 2,
                spec.sampleTime(),
                computeMean(start.state(), measurements.get(k + 1).state()),
                computeMean(controllerStates.get(k), controllerStates.get(k + 1)),
                start.command().clone(),
                NO_RATE));
      }
      return nodes;
    }

    private static double[] computeMean(double[] first, double[] second) {
      double[] mean = new double[first.length];
      for (int i = 0; i < mean.length; i++) {
        mean[i] = (first[i] + second[i]) / 2;
      }
      return mean;
    }
  }

  /// Passes each sample to the controller of the current interval.
  private static final class CallbackAdapter implements LoopController {
    private @Nullable IntervalRecord record;

    @Override
    public int getStateCount() {
      return 0;
    }

    @Override
    public int getSignalCount() {
      return 0;
    }

    @Override
    public void computeOutput(double time, double[] loopState, double[] input, double[] signals) {
      throw new UnsupportedOperationException("A sampled controller reads only measurements.");
    }

    @Override
    public void sampleOutputs(
        int[] trajectoryIndices,
        double[] times,
        double[][] loopStates,
        double[][] measurements,
        double[][] inputs,
        double[][] signals) {
      Objects.requireNonNull(record).runController(times[0], measurements[0], inputs[0]);
    }

    @Override
    public void computeDerivative(double[] loopState, double[] signals, double[] derivative) {}
  }
}
