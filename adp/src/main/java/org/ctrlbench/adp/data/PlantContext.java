package org.ctrlbench.adp.data;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.budget.MeteredEnvironment;
import org.ctrlbench.envs.budget.UsageMeter;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.sim.DesignEnvironment;
import org.ctrlbench.envs.sim.SimulatedEnvironment;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Scales;

/// The actual plant's environment, with the task's cost and scales. It is immutable, and gives no
/// access to f or g.
///
/// @param environment in design coordinates about the estimated trim
/// @param zeroDynamicsModel has the task's variables and the constraints of its equilibrium
/// @param nominalFrame the frame in which the scales and the settings are given
public record PlantContext(
    DesignEnvironment environment,
    UsageMeter meter,
    DesignModel zeroDynamicsModel,
    Scenario declaredScenario,
    Frame nominalFrame,
    Cost cost,
    Scales scales,
    LqrValueMetric valueMetric,
    int threadCount) {
  /// The minimum timeout, in units of the slowest time constant. Sampling makes time expensive.
  private static final double TIMEOUT_TIME_CONSTANTS = 30;

  private static final double SAMPLED_TIMEOUT_TIME_CONSTANTS = 12;

  /// In this many of the slowest time constants, the value falls to 1e-3.
  private static final double TRANSIENT_TIME_CONSTANTS = 3.5;

  private static final double MAX_SAMPLES_PER_EPISODE = 20_000;

  /// About this many measurements record a transient in continuous time.
  private static final double MEASUREMENTS_PER_TRANSIENT = 400;

  /// Returns the frame about the estimated trim.
  public Frame getFrame() {
    return environment.getFrame();
  }

  public Coordinates getCoordinates() {
    return nominalFrame.getCoordinates();
  }

  public double[] getHalfRanges() {
    return scales.region().getHalfRanges();
  }

  public boolean isSampled() {
    return getSampleSeconds() > 0;
  }

  /// Returns the sample period, or 0 in continuous time.
  public double getSampleSeconds() {
    return environment.getPhysicalEnvironment().getSpec().sampleTime();
  }

  /// Returns the states from which an episode may start; empty if it may start anywhere.
  public List<double[]> listAllowedStarts() {
    return environment.getSpec().allowedStarts();
  }

  /// Returns the state that starts an episode at the estimated trim, or at the plant's own if
  /// resets are restricted.
  public double[] getTrimStart() {
    List<double[]> starts = listAllowedStarts();
    return starts.isEmpty() ? new double[getCoordinates().size()] : starts.getFirst();
  }

  /// Returns the time within which a policy must return the state to the trim.
  public double getTimeoutSeconds() {
    double count = isSampled() ? SAMPLED_TIMEOUT_TIME_CONSTANTS : TIMEOUT_TIME_CONSTANTS;
    return Math.max(count / scales.minDecayRate(), scales.horizon());
  }

  /// Returns the typical duration of a return to the trim.
  public double getTransientSeconds() {
    return TRANSIENT_TIME_CONSTANTS / scales.minDecayRate();
  }

  /// Returns the limit on a rollout that bounds its samples, and so its time and memory.
  public double getMaxEpisodeSeconds() {
    return isSampled() ? MAX_SAMPLES_PER_EPISODE * getSampleSeconds() : Double.POSITIVE_INFINITY;
  }

  /// Returns what is left of the budget.
  public Allowance getRemainingAllowance() {
    Budget budget = meter.getRemainingBudget();
    double secondsPerMeasurement =
        isSampled() ? getSampleSeconds() : getTransientSeconds() / MEASUREMENTS_PER_TRANSIENT;
    return new Allowance(
        (double) budget.maxEpisodeCount(),
        Math.min(budget.maxPlantSeconds(), budget.maxMeasurementCount() * secondsPerMeasurement));
  }

  /// Returns the same plant in design coordinates about `trim`.
  public PlantContext withTrim(Trim trim) {
    DesignEnvironment shifted = environment.withFrame(nominalFrame.withTrim(trim));
    return new PlantContext(
        shifted,
        meter,
        zeroDynamicsModel,
        declaredScenario,
        nominalFrame,
        cost,
        scales,
        valueMetric,
        threadCount);
  }

  /// Returns the context of an ideal simulation of `model`, with a meter of its own and no budget.
  public PlantContext simulateModel(DesignModel model) {
    var simulation =
        new MeteredEnvironment(
            new SimulatedEnvironment(model.getPlant(), getFrame().getTrim().x()));
    return new PlantContext(
        new DesignEnvironment(simulation, getFrame()),
        simulation,
        zeroDynamicsModel,
        Scenario.NOMINAL,
        nominalFrame,
        cost,
        scales,
        valueMetric,
        threadCount);
  }

  /// Converts a design state of the nominal frame to this context's frame.
  public double[] convertNominalState(double[] y) {
    return getFrame().toDesignState(nominalFrame.toPhysicalState(y));
  }

  public Policy createPolicy(Law law) {
    return new Policy(getFrame(), law);
  }

  /// Returns the saturated design input of `law` at `y`.
  public double[] computeInput(Law law, double[] y) {
    double[] v = new double[getCoordinates().getInputCount()];
    createPolicy(law).act(y, v);
    return v;
  }

  /// Returns the argument of a critic or an actor: `y` with its angles wrapped.
  public double[] wrapAngles(double[] y) {
    return getCoordinates().wrapAngles(y);
  }

  /// Maps a point of [−1, 1]ᴺ to a design state in the ranges, with the hidden states at their
  /// trim.
  public double[] mapUnitPoint(double[] unitPoint) {
    double[] y = scales.region().at(unitPoint);
    double[] trimShift = nominalFrame.toDesignState(getFrame().getTrim().x());
    Arrays.setAll(y, i -> i < getCoordinates().feedbackStateCount() ? y[i] - trimShift[i] : 0);
    return y;
  }
}
