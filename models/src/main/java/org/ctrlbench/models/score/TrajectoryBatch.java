package org.ctrlbench.models.score;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.sim.ClosedLoopSimulation;
import org.ctrlbench.envs.sim.ClosedLoopSystem;
import org.ctrlbench.envs.sim.ControllerSwitches;
import org.ctrlbench.envs.sim.DesignLoopPlant;
import org.ctrlbench.envs.sim.LoopSolvers;
import org.ctrlbench.envs.task.Constraints;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.MeasurementLaw;
import org.ctrlbench.models.policy.NeuralCritic;
import org.ctrlbench.models.problem.Scales;
import org.ctrlbench.models.score.EpisodePlan.Purpose;
import org.ctrlbench.models.score.LoopSpec.InitialState;
import org.ctrlbench.numerics.ode.AcceptedStep;
import org.ctrlbench.numerics.ode.OdeSolver;
import org.ctrlbench.numerics.ode.StepObserver;
import org.ctrlbench.numerics.ode.TrajectoryState;

/// The closed-loop trajectories of one policy from a batch of initial states, for one use on one
/// thread. The loop state is (y, r, a, J): the design state about the plant's own trim, the
/// integrators' references, the actuators' lags, and the accumulated cost.
final class TrajectoryBatch {
  /// Selects the evaluator's random streams, which differ from those of training.
  private static final String DRAW_PURPOSE = "scoring";

  /// The draws of one initial state have consecutive episode indices, from a multiple of this.
  static final int MAX_DRAW_COUNT = 1 << 20;

  private static final TerminationCriteria CRITERIA = TerminationCriteria.SCORING;

  /// The step limit is this base plus a number of steps for each fast time constant, which is many
  /// times what the nominal loop needs. Only chattering or divergence reaches it.
  private static final double BASE_STEP_COUNT = 20_000;

  private static final double SWEEP_BASE_STEP_COUNT = 3_000;
  private static final double STEPS_PER_TIME_CONSTANT = 10;
  private static final double MAX_STEP_COUNT = 5e6;

  /// The relative difference step that resolves the slope of a single-precision network. A smaller
  /// one measures its round-off error, which the solver takes for stiffness.
  private static final double NETWORK_DIFFERENCE_STEP = 1e-3;

  private final boolean isNetwork;
  private final LoopSpec spec;
  private final Scales scales;
  private final Frame frame;
  private final Constraints constraints;
  private final ClosedLoopSystem system;
  private final ClosedLoopSimulation simulation;
  private final List<TrajectoryState> trajectories = new ArrayList<>();
  private final List<double[]> initialLoopStates = new ArrayList<>();
  private final IdentityHashMap<TrajectoryState, Integer> indicesByTrajectory =
      new IdentityHashMap<>();
  private final List<ConstraintMonitor> constraintMonitors = new ArrayList<>();

  /// The steps that each trajectory took before its tolerances were relaxed.
  private final long[] earlierStepCounts;

  private EpisodePlan plan;

  /// Receives each accepted step of the trajectory `index`.
  @FunctionalInterface
  interface StepListener {
    /// `loopState` is the state at the end of `step`. Neither may be retained.
    void observeStep(int index, AcceptedStep step, double[] loopState);
  }

  /// Creates `drawCount` consecutive trajectories for each of `initialStates`.
  ///
  /// @param firstStateIndex the index of the first initial state within the evaluation, which with
  ///   the index of the draw determines the noise
  TrajectoryBatch(
      LoopSpec spec, List<InitialState> initialStates, int firstStateIndex, int drawCount) {
    this.isNetwork =
        spec.policy().law() instanceof GreedyLaw law && law.critic() instanceof NeuralCritic;
    this.spec = spec;
    this.scales = spec.problem().scales();
    this.frame = spec.frame();
    this.constraints = spec.problem().constraints();
    this.plan = spec.plan();
    int count = initialStates.size() * drawCount;
    this.earlierStepCounts = new long[count];
    ControllerSwitches switches = ControllerSwitches.NONE;
    ScoringController controller;
    if (spec.policy().law() instanceof MeasurementLaw law) {
      controller = new MeasurementLoopController(law, spec, count);
    } else {
      var policySwitches = new PolicySwitches(spec, count);
      controller = policySwitches.getController();
      switches = policySwitches;
    }
    this.system =
        new ClosedLoopSystem(
                new DesignLoopPlant(spec.plant(), true),
                controller,
                spec.problem().cost(),
                spec.scenario())
            .setControllerSwitches(switches);
    long[] episodeIndices = new long[count];
    Arrays.setAll(
        episodeIndices,
        k -> ((long) firstStateIndex + k / drawCount) * MAX_DRAW_COUNT + k % drawCount);
    this.simulation = new ClosedLoopSimulation(spec.scenario(), DRAW_PURPOSE, episodeIndices);
    double[] trimValues = evaluateConstraints(frame.getTrim().x(), frame.getTrim().u());
    for (int k = 0; k < count; k++) {
      double[] loopState =
          Arrays.copyOf(initialStates.get(k / drawCount).y(), system.getDimension());
      controller.initializeReferences(loopState, loopState);
      initialLoopStates.add(loopState);
      trajectories.add(createTrajectory(loopState));
      indicesByTrajectory.put(trajectories.getLast(), k);
      constraintMonitors.add(new ConstraintMonitor(constraints.getNames(), trimValues));
    }
    if (spec.scenario().isSampled()
        && !(spec.policy().law() instanceof MeasurementLaw law && !law.hasIntegrators())
        && controller.getStateCount() > 0) {
      measureInitialReferences(controller);
    }
  }

  /// A sampled controller starts its references at its first measurement, as exported code does.
  private void measureInitialReferences(ScoringController controller) {
    double[] measurement = new double[frame.getTrim().getStateCount()];
    for (int index = 0; index < trajectories.size(); index++) {
      simulation.readMeasurement(system, trajectories, index, 0, measurement);
      double[] loopState = trajectories.get(index).getState();
      controller.initializeReferences(frame.toDesignState(measurement), loopState);
      trajectories.get(index).resetState(0, loopState);
    }
  }

  TrajectoryState getTrajectory(int index) {
    return trajectories.get(index);
  }

  boolean isActive() {
    return trajectories.stream().anyMatch(TrajectoryState::isActive);
  }

  long countSteps(int index) {
    return earlierStepCounts[index] + trajectories.get(index).getStepCount();
  }

  /// Returns the largest violation of a constraint in the calls of [#advanceTrajectories].
  Optional<ConstraintViolation> getViolation(int index) {
    return constraintMonitors.get(index).getViolation();
  }

  /// Advances the active trajectories to `endTime`, and monitors the constraints.
  void advanceTrajectories(double endTime, StepListener listener) {
    boolean hasConstraints = !constraints.isEmpty() && plan.purpose() != Purpose.SETTLING;
    integrateTrajectories(
        endTime,
        (trajectory, step) -> {
          int index = Objects.requireNonNull(indicesByTrajectory.get(trajectory));
          listener.observeStep(index, step, trajectory.readState());
          if (hasConstraints) {
            monitorConstraints(index, step);
          }
          return true;
        });
  }

  /// Records the physical state and input at each of the ascending `times`.
  List<Trajectory> recordTrajectories(double[] times) {
    List<Trajectory> records =
        trajectories.stream()
            .map(_ -> new Trajectory(new ArrayList<>(), new ArrayList<>()))
            .toList();
    for (double time : times) {
      integrateTrajectories(time, StepObserver.NONE);
      simulation.updateHeldOutputs(system, trajectories);
      for (int k = 0; k < trajectories.size(); k++) {
        if (trajectories.get(k).isActive()) {
          double[] state = trajectories.get(k).getState();
          records.get(k).states().add(frame.toPhysicalState(state));
          records
              .get(k)
              .inputs()
              .add(frame.toPhysicalInput(simulation.computeInput(system, k, time, state)));
        }
      }
    }
    return records;
  }

  private void integrateTrajectories(double endTime, StepObserver observer) {
    double stepCount =
        (plan.purpose() == Purpose.SWEEP ? SWEEP_BASE_STEP_COUNT : BASE_STEP_COUNT)
            + STEPS_PER_TIME_CONSTANT * endTime * scales.maxEigenvalueModulus();
    OdeSolver solver =
        LoopSolvers.createBatchSolver(
            plan.getTolerance(), (long) Math.min(stepCount, MAX_STEP_COUNT));
    simulation.advanceTrajectories(system, solver, trajectories, endTime, observer);
  }

  /// Continues the active trajectories with the tolerances of `newPlan`.
  void setPlan(EpisodePlan newPlan) {
    plan = newPlan;
    for (int index = 0; index < trajectories.size(); index++) {
      TrajectoryState trajectory = trajectories.get(index);
      if (trajectory.isActive()) {
        TrajectoryState replacement = createTrajectory(initialLoopStates.get(index));
        replacement.resetState(trajectory.getTime(), trajectory.getState());
        replacement.setStepSize(trajectory.getStepSize());
        earlierStepCounts[index] += trajectory.getStepCount();
        trajectories.set(index, replacement);
        indicesByTrajectory.put(replacement, index);
      }
    }
  }

  private void monitorConstraints(int index, AcceptedStep step) {
    constraintMonitors
        .get(index)
        .observeStep(
            step.startTime(),
            step.endTime(),
            time -> {
              double[] state = step.interpolateState(time);
              double[] input = simulation.computeInput(system, index, time, state);
              return evaluateConstraints(
                  frame.toPhysicalState(state), frame.toPhysicalInput(input));
            });
  }

  private double[] evaluateConstraints(double[] x, double[] u) {
    double[] values = new double[constraints.size()];
    if (!constraints.isEmpty()) {
      constraints.evaluate(x, u, values);
    }
    return values;
  }

  private TrajectoryState createTrajectory(double[] loopState) {
    Coordinates coordinates = frame.getCoordinates();
    double tolerance = plan.getTolerance();
    double distance = scales.region().computeNormalizedDistance(loopState);
    // Absolute tolerances scale with the initial distance, so that a small initial state is
    // integrated to the same relative accuracy as one on the boundary of the region.
    // A noisy controller looks smooth only over a distance well above its noise.
    double noiseAmplitude = Math.min(300 * plan.noiseDistance(), 0.3);
    double amplitude = Math.clamp(distance, Math.max(1e-3, noiseAmplitude), 1);
    double[] halfRanges = scales.region().getHalfRanges();
    int costIndex = loopState.length - 1;
    double[] tolerances = new double[loopState.length];
    double[] bounds = new double[loopState.length];
    Arrays.fill(bounds, Double.MAX_VALUE);
    double[] stateScales = listStateScales();
    for (int i = 0; i < costIndex; i++) {
      tolerances[i] =
          Math.max(0.1 * tolerance * amplitude, 0.1 * plan.noiseDistance()) * stateScales[i];
    }
    for (int i : coordinates.getFeedbackPlantStateIndices()) {
      bounds[i] = CRITERIA.divergenceDistance() * Math.max(1, distance) * halfRanges[i];
    }
    tolerances[costIndex] =
        1e-2 * tolerance * amplitude * amplitude * scales.costRate() / scales.maxEigenvalueModulus()
            + Double.MIN_NORMAL;
    return new TrajectoryState(0, loopState, tolerances)
        .setBounds(bounds)
        .setExplicitPreferred(isNetwork)
        .setMinDifferenceStep(Math.max(noiseAmplitude, isNetwork ? NETWORK_DIFFERENCE_STEP : 0))
        .setStepSize(0.1 * scales.getStepSeconds());
  }

  /// Returns the scale of each entry of the loop state but the cost. A reference has that of its
  /// output.
  private double[] listStateScales() {
    double[] halfRanges = scales.region().getHalfRanges();
    return Stream.of(
            Arrays.stream(halfRanges),
            spec.plant().getEquations().getStates().stream()
                .skip(frame.getTrim().getStateCount())
                .mapToDouble(state -> state.range().getHalfWidth()),
            frame.getCoordinates().integrators().stream()
                .mapToDouble(integrator -> halfRanges[integrator.outputIndex()]),
            Arrays.stream(scales.inputScales()).limit(system.getActuatorStateCount()))
        .flatMapToDouble(stream -> stream)
        .toArray();
  }
}
