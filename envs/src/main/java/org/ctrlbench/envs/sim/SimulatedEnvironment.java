package org.ctrlbench.envs.sim;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.ode.TrajectoryState;
import org.ejml.simple.SimpleMatrix;

/// Simulates a plant's equations in physical units. Threads may run separate episodes concurrently.
@Internal
public final class SimulatedEnvironment implements Environment {
  /// A state has diverged at this distance from the trim, in half-ranges.
  public static final double DIVERGENCE_DISTANCE = 1000;

  private final Plant plant;
  private final Scenario scenario;
  private final EnvironmentSpec spec;
  private final Trim trim;
  private final double[] origin;
  private final double[] halfRanges;
  private final Range[] inputLimits;
  private final List<AngleWrap> angleWraps;
  private final InputLimitSwitches limitSwitches;
  private final AtomicLong nextEpisodeIndex = new AtomicLong();

  /// The number of states of the plant, and of those that the task has.
  private final int n;

  private final int visibleStateCount;

  /// Simulates `plant` as it is, under continuous-time control.
  public SimulatedEnvironment(Plant plant, double[] origin) {
    this(plant, origin, Scenario.NOMINAL);
  }

  /// Simulates `plant` with the scenario's parameter values, sensors and actuators.
  ///
  /// @param origin the plant's trim state, or for an ideal actuator any state near it
  public SimulatedEnvironment(Plant plant, double[] origin, Scenario scenario) {
    this(plant, origin, findTrimAt(plant, origin, scenario), scenario);
  }

  /// Simulates `plant`, whose first states are the task's.
  ///
  /// @param nominalTrimState the task's trim; the solver integrates the deviation from it
  /// @param trim that of the actual plant, with all of its states
  public SimulatedEnvironment(
      Plant plant, double[] nominalTrimState, Trim trim, Scenario scenario) {
    this.plant = plant.withParameterOverrides(scenario.parameters());
    this.scenario = scenario;
    this.trim = trim;
    this.visibleStateCount = nominalTrimState.length;
    this.origin = trim.x();
    System.arraycopy(nominalTrimState, 0, origin, 0, visibleStateCount);
    this.halfRanges =
        plant.getEquations().getStates().stream()
            .mapToDouble(state -> state.range().getHalfWidth())
            .toArray();
    this.inputLimits =
        plant.getEquations().getInputs().stream().map(InputVariable::limit).toArray(Range[]::new);
    this.n = halfRanges.length;
    this.angleWraps =
        IntStream.range(0, visibleStateCount)
            .filter(i -> plant.getEquations().getStates().get(i).angle())
            .mapToObj(i -> new AngleWrap(i, 2 * Math.PI, 0, AngleWrap.NO_REFERENCE))
            .toList();
    this.limitSwitches = new InputLimitSwitches(List.of(inputLimits));
    this.spec = EnvironmentSpec.of(scenario, nominalTrimState);
  }

  /// Returns `x` with the input that minimizes |f(x) + g(x) u|, if the actuator needs its trim.
  private static Trim findTrimAt(Plant plant, double[] x, Scenario scenario) {
    int m = plant.getEquations().getInputs().size();
    if (scenario.getSpec().isEmpty()) {
      return new Trim(x, new double[m]);
    }
    double[] fg = new double[x.length * (1 + m)];
    plant.withParameterOverrides(scenario.parameters()).computeAffineTerms(x, fg);
    var f = new SimpleMatrix(Arrays.copyOf(fg, x.length));
    var g = new SimpleMatrix(x.length, m, true, Arrays.copyOfRange(fg, x.length, fg.length));
    return new Trim(x, g.pseudoInverse().mult(f).negative().getDDRM().getData());
  }

  @Override
  public EnvironmentSpec getSpec() {
    return spec;
  }

  ControllerSwitches createSwitches(LoopController controller) {
    return new CallbackSwitches(controller, angleWraps, limitSwitches);
  }

  Scenario getScenario() {
    return scenario;
  }

  /// Starts the episode with the next index, counted from 0.
  @Override
  public Episode start(double[] state) {
    return startIndexedEpisode(state, nextEpisodeIndex.getAndIncrement());
  }

  @Override
  public Episode startIndexedEpisode(double[] state, long episodeIndex) {
    EnvironmentArgumentException.checkStateLength(state, visibleStateCount);
    double[] x = trim.x();
    if (spec.findStartIndex(state) != 0) {
      System.arraycopy(state, 0, x, 0, visibleStateCount);
    }
    var loopPlant = new PhysicalLoopPlant(plant, origin, trim.u(), inputLimits);
    double[] deviation = new double[n];
    loopPlant.insertPhysicalState(x, deviation);
    var simulation = new ClosedLoopSimulation(scenario, "training", new long[] {episodeIndex});
    return scenario.isSampled()
        ? new HeldEpisode(this, loopPlant, simulation, deviation)
        : new ContinuousEpisode(this, loopPlant, simulation, deviation);
  }

  /// Creates a trajectory whose state is that of the plant, then any others.
  TrajectoryState createTrajectory(double time, double[] loopState, Accuracy accuracy) {
    double[] tolerances = new double[loopState.length];
    double[] bounds = new double[loopState.length];
    Arrays.fill(tolerances, accuracy.absolute());
    Arrays.fill(bounds, Double.POSITIVE_INFINITY);
    for (int i = 0; i < n; i++) {
      // No tolerance can be smaller than the rounding error of origin + deviation.
      tolerances[i] *= Math.max(halfRanges[i], 8 * Math.ulp(origin[i]) / accuracy.absolute());
      bounds[i] = DIVERGENCE_DISTANCE * halfRanges[i];
    }
    // The states of the actuator's lag come last.
    int m = inputLimits.length;
    for (int j = 0; scenario.getActuatorTimeConstant() > 0 && j < m; j++) {
      double roundingScale = 8 * Math.ulp(trim.getInput(j)) / accuracy.absolute();
      tolerances[loopState.length - m + j] *=
          Math.max(scenario.getInputHalfRange(j), roundingScale);
    }
    return new TrajectoryState(time, loopState, tolerances).setBounds(bounds);
  }
}
