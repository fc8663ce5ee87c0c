package org.ctrlbench.envs.step;

import java.util.List;
import java.util.Objects;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.sim.ClosedLoopSimulation;
import org.ctrlbench.envs.sim.ClosedLoopSystem;
import org.ctrlbench.envs.sim.DesignLoopPlant;
import org.ctrlbench.envs.sim.EnvironmentArgumentException;
import org.ctrlbench.envs.sim.EnvironmentError;
import org.ctrlbench.envs.sim.EnvironmentSpec;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.ode.StepObserver;
import org.ctrlbench.numerics.ode.TrajectoryState;
import org.jspecify.annotations.Nullable;

/// Steps the closed loop that the evaluator integrates, whose state is (y, a, J).
final class SimulatedStepEnvironment implements StepEnvironment {
  private final StepPlant plant;
  private final CommandedLoopController controller;
  private final ObservationFilter filter;
  private final ClosedLoopSystem system;
  private final double[] measurement;
  private final int inputCount;

  private record RunningEpisode(ClosedLoopSimulation simulation, List<TrajectoryState> batch) {}

  /// Null before the first reset and after the end of an episode.
  private @Nullable RunningEpisode episode;

  private long sampleIndex;

  SimulatedStepEnvironment(StepPlant plant) {
    this.plant = plant;
    this.controller = new CommandedLoopController(plant.model.getFrame());
    this.filter = plant.filterPrototype.createSibling();
    this.system =
        new ClosedLoopSystem(
            new DesignLoopPlant(plant.model, true), controller, plant.task.cost(), plant.scenario);
    this.measurement = new double[plant.task.equations().getStates().size()];
    this.inputCount = plant.task.equations().getInputs().size();
  }

  @Override
  public EnvironmentSpec getSpec() {
    return plant.spec;
  }

  @Override
  public double[] resetEpisode(long seed, double @Nullable [] initialState) {
    Frame frame = plant.model.getFrame();
    double[] x = frame.getTrim().x();
    if (initialState != null) {
      EnvironmentArgumentException.checkStateLength(initialState, measurement.length);
      if (!Matrices.isFinite(initialState)) {
        throw EnvironmentArgumentException.of(EnvironmentError.START_NOT_FINITE, initialState);
      }
      if (plant.spec.findStartIndex(initialState) != 0) {
        System.arraycopy(initialState, 0, x, 0, initialState.length);
      }
    }
    plant.chargeReset();
    TrajectoryState trajectory = plant.createTrajectory(frame.toDesignState(x));
    var started =
        new RunningEpisode(
            new ClosedLoopSimulation(plant.scenario, "stepping", new long[] {seed}),
            List.of(trajectory));
    started.simulation().readMeasurement(system, started.batch(), 0, 0, measurement);
    filter.startTrajectory(measurement);
    episode = started;
    sampleIndex = 0;
    return filter.createObservation(measurement);
  }

  @Override
  public StepResult applyInput(double[] input) {
    checkInput(input);
    plant.chargeSteps(1);
    return runChargedStep(input);
  }

  void checkInput(double[] input) {
    if (episode == null) {
      throw EnvironmentArgumentException.of(EnvironmentError.NO_RUNNING_EPISODE);
    }
    boolean isValid = input.length == inputCount;
    for (double value : input) {
      isValid &= Double.isFinite(value);
    }
    if (!isValid) {
      throw EnvironmentArgumentException.of(EnvironmentError.INVALID_INPUT, inputCount, input);
    }
  }

  /// Runs a step that has been checked and charged.
  StepResult runChargedStep(double[] input) {
    RunningEpisode running = Objects.requireNonNull(episode);
    ClosedLoopSimulation simulation = running.simulation();
    TrajectoryState trajectory = running.batch().getFirst();
    int costIndex = system.getDimension() - 1;
    double initialCost = trajectory.getStateEntry(costIndex);
    controller.setOutputs(input, filter.advanceSample(measurement, input));
    sampleIndex++;
    simulation.advanceTrajectories(
        system,
        plant.solver,
        running.batch(),
        sampleIndex * plant.spec.sampleTime(),
        StepObserver.NONE);
    if (trajectory.isActive()) {
      simulation.readMeasurement(system, running.batch(), 0, sampleIndex, measurement);
    } else {
      episode = null;
    }
    double[] loopState = trajectory.readState();
    double[] appliedInput = simulation.computeInput(system, 0, trajectory.getTime(), loopState);
    Outcome outcome = Outcome.of(trajectory.getStatus());
    return new StepResult(
        filter.createObservation(measurement),
        loopState[costIndex] - initialCost,
        plant.task.cost().rate(loopState, appliedInput),
        outcome != Outcome.COMPLETED && !outcome.isSolverLimit(),
        outcome.isSolverLimit());
  }
}
