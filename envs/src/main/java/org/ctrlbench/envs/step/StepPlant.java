package org.ctrlbench.envs.step;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.budget.BudgetMeter;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.plant.StateVariable;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioError;
import org.ctrlbench.envs.sim.EnvironmentSpec;
import org.ctrlbench.envs.sim.LoopSolvers;
import org.ctrlbench.envs.sim.PlantUsage;
import org.ctrlbench.envs.sim.SimulatedEnvironment;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.numerics.ode.EventLocatingSolver;
import org.ctrlbench.numerics.ode.TrajectoryState;

/// A task's actual plant under a sampled scenario, from which any number of [StepEnvironment]s are
/// created. They draw on one budget. Threads may share it.
public final class StepPlant {
  // The relative tolerances of the ODE solver, which are those of scoring.
  private static final double TOLERANCE = 1e-7;
  private static final double TOLERANCE_UNDER_NOISE = 1e-5;

  private static final long MAX_STEP_COUNT = 100_000;

  /// The absolute tolerances apply below this fraction of each entry's scale.
  private static final double ABSOLUTE_FRACTION = 0.1;

  /// The scale of an integral is its integrand's over this many sample periods.
  private static final double INTEGRAL_SAMPLE_COUNT = 10;

  final Task task;
  final Scenario scenario;
  final DesignModel model;
  final ObservationFilter filterPrototype;
  final EnvironmentSpec spec;
  final EventLocatingSolver solver;
  private final BudgetMeter meter;

  /// The scale of each entry of the loop state (y, a, J).
  private final double[] scales;

  /// Prepares the plant.
  ///
  /// @param scenario resolved against `task`
  /// @throws BadInputException if `scenario` has no sample time, or the actual plant has no trim
  public StepPlant(Task task, Scenario scenario, BudgetMeter meter) {
    if (!scenario.isSampled()) {
      throw new BadInputException(ScenarioError.INVALID_SAMPLE_TIME, 0.0);
    }
    this.task = task;
    this.scenario = scenario;
    this.meter = meter;
    this.solver =
        LoopSolvers.createBatchSolver(
            scenario.hasNoise() ? TOLERANCE_UNDER_NOISE : TOLERANCE, MAX_STEP_COUNT);
    this.model = task.createActualModel(scenario);
    this.spec = EnvironmentSpec.of(scenario, task.frame().getTrim().x());
    this.filterPrototype =
        new ObservationFilter(task, scenario.getUnmeasuredStates(), scenario.getSampleTime());
    this.scales = computeScales(model.getFrame().getCoordinates());
  }

  /// Returns the sample time, the sensors and the reset rule, in physical units.
  public EnvironmentSpec getSpec() {
    return spec;
  }

  /// Returns a name for each entry of an observation: the measured physical states, with angles
  /// wrapped to within π of the trim; then the integrators; then the reference of each integrator
  /// that has a prefilter. The last two groups are in design units.
  public List<String> getObservationNames() {
    return filterPrototype.getObservationNames();
  }

  public StepEnvironment createEnvironment() {
    return new SimulatedStepEnvironment(this);
  }

  public StepBatch createBatch(int environmentCount) {
    return new StepBatch(this, environmentCount);
  }

  void chargeReset() {
    meter.chargeUsage(new PlantUsage(1, 0, 0, 1));
  }

  void chargeSteps(int stepCount) {
    meter.chargeUsage(new PlantUsage(0, stepCount, stepCount * spec.sampleTime(), stepCount));
  }

  /// Creates a trajectory at t = 0 from the design state `y`, whose other entries are 0.
  TrajectoryState createTrajectory(double[] y) {
    double[] tolerances = new double[scales.length];
    double[] bounds = new double[scales.length];
    Arrays.setAll(tolerances, i -> solver.relativeTolerance() * ABSOLUTE_FRACTION * scales[i]);
    Arrays.fill(bounds, Double.MAX_VALUE);
    for (int i : task.getCoordinates().getFeedbackPlantStateIndices()) {
      bounds[i] = SimulatedEnvironment.DIVERGENCE_DISTANCE * Math.max(scales[i], Math.abs(y[i]));
    }
    return new TrajectoryState(0, Arrays.copyOf(y, scales.length), tolerances).setBounds(bounds);
  }

  private double[] computeScales(Coordinates coordinates) {
    int lagOffset = coordinates.size();
    int lagCount = scenario.getActuatorTimeConstant() > 0 ? coordinates.getInputCount() : 0;
    double[] result = new double[lagOffset + lagCount + 1];
    List<StateVariable> states = model.getEquations().getStates();
    double[][] Sx = coordinates.Sx();
    for (int i = 0; i < Sx.length; i++) {
      for (int j = 0; j < states.size(); j++) {
        result[i] += Math.abs(Sx[i][j]) * states.get(j).range().getHalfWidth();
      }
    }
    double seconds = INTEGRAL_SAMPLE_COUNT * spec.sampleTime();
    for (IntegralState integrator : coordinates.integrators()) {
      result[integrator.index()] = result[integrator.outputIndex()] * seconds;
    }
    double[][] Su = coordinates.Su();
    for (int i = 0; i < lagCount; i++) {
      for (int j = 0; j < lagCount; j++) {
        result[lagOffset + i] += Math.abs(Su[i][j]) * scenario.getInputHalfRange(j);
      }
    }
    double[][] Q = task.cost().Q();
    double costRate = 0;
    for (int i = 0; i < Q.length; i++) {
      costRate += Math.abs(Q[i][i]) * result[i] * result[i];
    }
    result[result.length - 1] = (costRate > 0 ? costRate : 1) * seconds;
    return result;
  }
}
