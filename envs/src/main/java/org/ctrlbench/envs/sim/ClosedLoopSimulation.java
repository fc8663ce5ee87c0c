package org.ctrlbench.envs.sim;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.ctrlbench.envs.sampling.NoiseStream;
import org.ctrlbench.envs.sampling.SampleDelay;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.ode.EventLocatingSolver;
import org.ctrlbench.numerics.ode.OdeSolver;
import org.ctrlbench.numerics.ode.ShortSpanSolver;
import org.ctrlbench.numerics.ode.StepObserver;
import org.ctrlbench.numerics.ode.TrajectoryState;
import org.ctrlbench.numerics.ode.WeightedBranches;
import org.jspecify.annotations.Nullable;

/// Integrates a batch of trajectories of a [ClosedLoopSystem] under a [Scenario], in spans on which
/// the applied input is smooth. Spans end at the edges of disturbances and at the updates of the
/// [ZeroOrderHold], which runs the controller once for the whole batch.
///
/// All trajectories start at t = 0 and are identified by their index, which must be the same in
/// every call. Under a hold the system must be the same too. Not thread-safe.
@Internal
public final class ClosedLoopSimulation {
  /// Times within this relative distance are the same instant. Under a hold this takes over from
  /// [SampleDelay#INSTANT_TOLERANCE] after 1,000 samples.
  private static final double TIME_TOLERANCE = 1e-12;

  private final Scenario scenario;

  /// h in seconds; 0 for a continuous-time controller.
  private final double sampleTime;

  private final NoiseStream[] noiseStreams;
  private @Nullable ZeroOrderHold hold;
  private @Nullable ShortSpanSolver spanSolver;
  private List<TrajectoryState> currentTrajectories = List.of();

  /// Creates a simulation whose trajectory k has the random draws of episode k.
  public ClosedLoopSimulation(Scenario scenario, int trajectoryCount) {
    this(scenario, "simulation", LongStream.range(0, trajectoryCount).toArray());
  }

  /// Creates a simulation whose trajectory k has the random draws of the scenario's seed, `purpose`
  /// and `episodeIndices[k]`.
  public ClosedLoopSimulation(Scenario scenario, String purpose, long[] episodeIndices) {
    this.scenario = scenario;
    this.sampleTime = scenario.getSampleTime();
    this.noiseStreams = new NoiseStream[episodeIndices.length];
    Arrays.setAll(
        noiseStreams, k -> new NoiseStream(scenario.getSeed(), purpose, episodeIndices[k]));
  }

  /// Advances the active trajectories to `endTime`, which may lie between two samples. The solver's
  /// step limit applies to each span.
  public void advanceTrajectories(
      ClosedLoopSystem system,
      OdeSolver solver,
      List<TrajectoryState> trajectories,
      double endTime,
      StepObserver observer) {
    currentTrajectories = trajectories;
    if (sampleTime == 0) {
      advanceContinuously(system, solver, trajectories, endTime, observer);
      return;
    }
    ZeroOrderHold activeHold = prepareHold(system, trajectories);
    OdeSolver heldSolver = getSpanSolver(solver);
    double alignedEndTime = activeHold.alignTime(endTime, getTolerance(endTime));
    double time = findActiveTime(trajectories);
    while (time < alignedEndTime) {
      double updateTime = activeHold.updateOutputs(trajectories, time);
      time = startSpan(system, time, Math.min(alignedEndTime, updateTime));
      if (!activeHold.integrateSpan(heldSolver, trajectories, time, observer)) {
        break;
      }
    }
    activeHold.countEvaluations();
  }

  private void advanceContinuously(
      ClosedLoopSystem system,
      OdeSolver solver,
      List<TrajectoryState> trajectories,
      double endTime,
      StepObserver observer) {
    double time = findActiveTime(trajectories);
    while (time < endTime) {
      time = startSpan(system, time, endTime);
      if (system.hasOpaqueController() && solver instanceof EventLocatingSolver eventSolver) {
        new ChatterMonitor(system, eventSolver, time, observer).advanceTrajectories(trajectories);
      } else {
        solver.integrateBatch(system, trajectories, time, observer);
      }
    }
  }

  /// Runs the controller if the trajectories are at a sample instant that has not been processed.
  /// Call it before [#computeInput] to get the input that applies from this instant on.
  public void updateHeldOutputs(ClosedLoopSystem system, List<TrajectoryState> trajectories) {
    double time = findActiveTime(trajectories);
    if (Double.isFinite(time)) {
      startSpan(system, time, time);
      if (sampleTime != 0) {
        prepareHold(system, trajectories).updateOutputs(trajectories, time);
      }
    }
  }

  /// Writes measurement `sampleIndex` of the trajectory `index`, which is at that sample instant,
  /// without running the controller.
  public void readMeasurement(
      ClosedLoopSystem system,
      List<TrajectoryState> trajectories,
      int index,
      long sampleIndex,
      double[] measurement) {
    prepareHold(system, trajectories)
        .getHeldSystem(index)
        .readMeasurement(sampleIndex, measurement);
  }

  /// Selects the mode in which `trajectory`, the only one, continues under continuous control.
  void startInterval(
      ClosedLoopSystem system, EventLocatingSolver solver, TrajectoryState trajectory) {
    currentTrajectories = List.of(trajectory);
    updateHeldOutputs(system, currentTrajectories);
    solver.selectMode(system, trajectory);
  }

  /// Returns the input applied to the trajectory `index`, which is in `state` at `time`, a point of
  /// its current step. It includes the actuator's lag and gain, its noise and the disturbances.
  public double[] computeInput(ClosedLoopSystem system, int index, double time, double[] state) {
    return sampleTime != 0
        ? Objects.requireNonNull(hold).getHeldSystem(index).computeAppliedInput(time, state)
        : system
            .computeAppliedInput(time, state, computeCommand(system, index, time, state))
            .clone();
  }

  /// Returns the controller's limited command at the same point: under a hold, its latest one. In a
  /// sliding motion it is the mean of the switching command.
  public double[] computeCommand(ClosedLoopSystem system, int index, double time, double[] state) {
    if (sampleTime != 0) {
      return Objects.requireNonNull(hold).getHeldSystem(index).getLatestCommand();
    }
    List<WeightedBranches> terms = computeSlidingTerms(index, time, state);
    return terms.isEmpty()
        ? system.computeCommand(time, state)
        : system.getSwitchedLoop().computeMeanInput(time, state, terms);
  }

  /// Overwrites `derivative` with the first entries of the continuous-time loop's derivative, if
  /// the trajectory `index` is sliding at this point of its current step.
  void applySlidingMotion(
      ClosedLoopSystem system, int index, double time, double[] state, double[] derivative) {
    List<WeightedBranches> terms = computeSlidingTerms(index, time, state);
    if (terms.isEmpty()) {
      return;
    }
    double[][] termDerivative = {new double[state.length]};
    Arrays.fill(derivative, 0);
    for (WeightedBranches term : terms) {
      system
          .getSwitchedLoop()
          .computeBranchDerivatives(
              new double[] {time},
              new double[][] {state},
              new double[][] {term.branches()},
              termDerivative,
              1);
      Arrays.setAll(derivative, i -> derivative[i] + term.weight() * termDerivative[0][i]);
    }
  }

  private List<WeightedBranches> computeSlidingTerms(int index, double time, double[] state) {
    return currentTrajectories.isEmpty()
        ? List.of()
        : currentTrajectories.get(index).computeSlidingTerms(time, state);
  }

  /// Selects the disturbances that act from `time` on, and returns the end of the span: the next
  /// edge of a disturbance, or `maxEndTime`.
  private double startSpan(ClosedLoopSystem system, double time, double maxEndTime) {
    double edgeTime = system.getActuator().selectDisturbances(time + getTolerance(time));
    return edgeTime < maxEndTime - getTolerance(maxEndTime) ? edgeTime : maxEndTime;
  }

  private double getTolerance(double time) {
    return Math.max(SampleDelay.INSTANT_TOLERANCE * sampleTime, TIME_TOLERANCE * time);
  }

  private ZeroOrderHold prepareHold(ClosedLoopSystem system, List<TrajectoryState> trajectories) {
    if (hold == null) {
      hold = new ZeroOrderHold(system, scenario, noiseStreams, trajectories);
    }
    hold.selectActiveTrajectories(trajectories);
    return hold;
  }

  @SuppressWarnings("ReferenceEquality") // Comparing nested records costs as much as a step.
  private OdeSolver getSpanSolver(OdeSolver solver) {
    if (!(solver instanceof EventLocatingSolver eventSolver)) {
      return solver;
    }
    if (spanSolver == null || spanSolver.fallback() != eventSolver) {
      spanSolver = new ShortSpanSolver(eventSolver);
    }
    return spanSolver;
  }

  /// Returns the time of the earliest active trajectory; infinity if none is active.
  private static double findActiveTime(List<TrajectoryState> trajectories) {
    double time = Double.POSITIVE_INFINITY;
    for (int k = 0; k < trajectories.size(); k++) {
      if (trajectories.get(k).isActive()) {
        time = Math.min(time, trajectories.get(k).getTime());
      }
    }
    return time;
  }
}
