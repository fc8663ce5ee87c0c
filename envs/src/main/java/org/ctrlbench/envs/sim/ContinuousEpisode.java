package org.ctrlbench.envs.sim;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.ode.EventLocatingSolver;
import org.ctrlbench.numerics.ode.GaussLegendreRule;
import org.ctrlbench.numerics.ode.StepObserver;
import org.ctrlbench.numerics.ode.StiffnessMonitor;
import org.ctrlbench.numerics.ode.TrajectoryState;
import org.jspecify.annotations.Nullable;

/// An episode of a [SimulatedEnvironment] under continuous-time control, whose sensors are exact.
/// Not thread-safe.
@Internal
public final class ContinuousEpisode implements Episode {
  /// Gauss-Legendre rules by node count.
  private static final Map<Integer, GaussLegendreRule> GAUSS_RULES = new ConcurrentHashMap<>();

  private final SimulatedEnvironment environment;
  private final Scenario scenario;

  /// The number of states of the plant, and of those that the task has.
  private final int n;

  private final int visibleStateCount;
  private final PhysicalLoopPlant loopPlant;
  private final ClosedLoopSimulation simulation;
  private final double[] deviation;
  private final double[] actuatorState;
  private final StiffnessMonitor stiffnessMonitor = new StiffnessMonitor();
  private double time;
  private double stepSize;

  // The surfaces that were detected in the previous interval stay valid for the same controller.
  private @Nullable Controller previousController;
  private int previousStateCount;
  private List<RelaySurface> relaySurfaces = List.of();

  ContinuousEpisode(
      SimulatedEnvironment environment,
      PhysicalLoopPlant loopPlant,
      ClosedLoopSimulation simulation,
      double[] deviation) {
    this.environment = environment;
    this.scenario = environment.getScenario();
    this.n = loopPlant.getStateCount();
    this.visibleStateCount = n - scenario.getFurtherStateCount();
    this.loopPlant = loopPlant;
    this.simulation = simulation;
    this.deviation = deviation;
    this.actuatorState =
        new double[scenario.getActuatorTimeConstant() > 0 ? loopPlant.getInputCount() : 0];
  }

  @Override
  public Interval advance(
      Controller controller,
      double[] controllerState,
      double durationSeconds,
      Recording recording) {
    EnvironmentArgumentException.checkDuration(durationSeconds);
    return advanceTo(
        time + durationSeconds,
        controller,
        controllerState,
        recording.accuracy(),
        (system, nodes) -> createQuadratureObserver(system, recording.nodesPerStep(), nodes));
  }

  /// Runs the plant to the time `lastRowIndex` / `rateHz`. The nodes of the result are the rows at
  /// each t = k / `rateHz` after its start, with weight 0, from the solver's dense output.
  public Interval advanceToRow(
      long lastRowIndex,
      double rateHz,
      Controller controller,
      double[] controllerState,
      Accuracy accuracy) {
    long firstRowIndex = Math.round(time * rateHz) + 1;
    return advanceTo(
        lastRowIndex / rateHz,
        controller,
        controllerState,
        accuracy,
        (system, rows) ->
            (trajectory, step) -> {
              for (long k = firstRowIndex + rows.size(); k / rateHz <= step.endTime(); k++) {
                double[] state = step.interpolateState(k / rateHz);
                if (!trajectory.isWithinBounds(state)) {
                  break;
                }
                rows.add(createSample(system, k / rateHz, 0, state));
              }
              return true;
            });
  }

  private Interval advanceTo(
      double endTime,
      Controller controller,
      double[] controllerState,
      Accuracy accuracy,
      BiFunction<ClosedLoopSystem, List<Sample>, StepObserver> observerFactory) {
    var loopController =
        new CallbackLoopController(
            controller, controllerState.length, loopPlant, visibleStateCount);
    var system =
        new ClosedLoopSystem(loopPlant, loopController, scenario)
            .setControllerSwitches(environment.createSwitches(loopController));
    if (controller.equals(previousController) && controllerState.length == previousStateCount) {
      relaySurfaces.forEach(system::addRelaySurface);
    }
    previousController = controller;
    previousStateCount = controllerState.length;
    relaySurfaces = system.getRelaySurfaces();
    double[] initialState = Arrays.copyOf(deviation, system.getDimension());
    System.arraycopy(controllerState, 0, initialState, n, controllerState.length);
    int actuatorOffset = n + controllerState.length;
    System.arraycopy(actuatorState, 0, initialState, actuatorOffset, actuatorState.length);
    TrajectoryState trajectory =
        environment
            .createTrajectory(time, initialState, accuracy)
            .setStiffnessMonitor(stiffnessMonitor)
            .setStepSize(stepSize);
    List<TrajectoryState> batch = List.of(trajectory);

    EventLocatingSolver solver =
        LoopSolvers.createQuadratureSolver(accuracy.relative(), accuracy.maxSteps());
    simulation.startInterval(system, solver, trajectory);
    Sample start = createSample(system, time, 0, initialState);
    var nodes = new ArrayList<Sample>();
    simulation.advanceTrajectories(
        system, solver, batch, endTime, observerFactory.apply(system, nodes));

    double[] finalState = trajectory.getState();
    System.arraycopy(finalState, 0, deviation, 0, n);
    System.arraycopy(finalState, actuatorOffset, actuatorState, 0, actuatorState.length);
    time = trajectory.getTime();
    stepSize = trajectory.getStepSize();
    return new Interval(
        start,
        createSample(system, time, 0, finalState),
        nodes,
        Math.toIntExact(trajectory.getStepCount()),
        Outcome.of(trajectory.getStatus()));
  }

  /// Returns an observer that adds `nodeCount` Gauss-Legendre nodes of each step to `nodes`.
  private StepObserver createQuadratureObserver(
      ClosedLoopSystem system, int nodeCount, List<Sample> nodes) {
    if (nodeCount == 0) {
      return StepObserver.NONE;
    }
    GaussLegendreRule rule = GAUSS_RULES.computeIfAbsent(nodeCount, GaussLegendreRule::new);
    return (_, step) -> {
      double halfStep = (step.endTime() - step.startTime()) / 2;
      for (int k = 0; k < nodeCount; k++) {
        double nodeTime = step.startTime() + halfStep * (1 + rule.getNode(k));
        double weight = halfStep * rule.getWeight(k);
        nodes.add(createSample(system, nodeTime, weight, step.interpolateState(nodeTime)));
      }
      return true;
    };
  }

  private Sample createSample(
      ClosedLoopSystem system, double sampleTime, double weight, double[] loopState) {
    double[] command = simulation.computeCommand(system, 0, sampleTime, loopState);
    double[] x = new double[n];
    double[] derivative = new double[n];
    loopPlant.computePhysicalState(loopState, x);
    loopPlant
        .getPlant()
        .computeDerivative(
            x, system.computeAppliedInput(sampleTime, loopState, command), derivative);
    simulation.applySlidingMotion(system, 0, sampleTime, loopState, derivative);
    return new Sample(
        sampleTime,
        weight,
        removeFurtherStates(x),
        Arrays.copyOfRange(loopState, n, loopState.length - actuatorState.length),
        command,
        removeFurtherStates(derivative));
  }

  private double[] removeFurtherStates(double[] vector) {
    return n == visibleStateCount ? vector : Arrays.copyOf(vector, visibleStateCount);
  }
}
