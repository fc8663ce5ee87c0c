package org.ctrlbench.models.problem;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.plant.StateVariable;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.numerics.linalg.Matrices;

/// The characteristic magnitudes and times of a task, from its ranges and its nominal LQR loop.
/// Every default setting is a multiple of these, which makes the defaults independent of units.
/// Instances are immutable.
///
/// @param minDecayRate the smallest decay rate among the LQR poles, in 1/s
/// @param maxEigenvalueModulus the largest eigenvalue modulus of the LQR loop's Jacobian over the
///   region, in 1/s, without the fast stable modes of a stiff plant
/// @param stiffEigenvalueModulus the same with those modes, which limit an explicit solver's step
/// @param costRate the mean cost rate of LQR over the region
/// @param inputScales √(`costRate` / Rⱼⱼ) for each design input j
/// @param transientSeconds the settling time of the nominal loop
/// @param horizon the duration over which a trajectory is scored, in seconds
/// @param isHorizonStated whether the task gives `horizon`, which otherwise is `transientSeconds`
/// @param initialStates the physical states from which a policy is scored
public record Scales(
    Region region,
    double minDecayRate,
    double maxEigenvalueModulus,
    double stiffEigenvalueModulus,
    double costRate,
    double[] inputScales,
    double transientSeconds,
    double horizon,
    boolean isHorizonStated,
    List<double[]> initialStates) {

  /// After this many of the slowest time constants, the remaining cost fraction is e⁻¹⁴ < 10⁻⁶.
  private static final double TIME_CONSTANT_COUNT = 7;

  private static final double MAX_SATURATION_FACTOR = 30;
  private static final int SAMPLE_POINT_COUNT = 64;
  private static final int DEFAULT_INITIAL_STATE_COUNT = 32;

  /// Copies the arrays.
  public Scales {
    inputScales = inputScales.clone();
    initialStates = copyStates(initialStates);
  }

  /// Returns a copy of the input scales.
  @Override
  public double[] inputScales() {
    return inputScales.clone();
  }

  /// Returns copies of the initial states.
  @Override
  public List<double[]> initialStates() {
    return copyStates(initialStates);
  }

  /// Returns whether the plant has stable modes that are far faster than the rest of the loop.
  public boolean isStiff() {
    return stiffEigenvalueModulus > maxEigenvalueModulus;
  }

  /// Returns a step that resolves every mode but the fast stable modes of a stiff plant.
  public double getStepSeconds() {
    return 0.25 / maxEigenvalueModulus;
  }

  /// Derives the scales of `model` under `lqr`.
  ///
  /// @param statedHorizon the task's horizon in seconds, if it gives one
  /// @param statedStates the task's initial states; empty for the default ones
  static Scales of(
      DesignModel model,
      Cost cost,
      Lqr lqr,
      OptionalDouble statedHorizon,
      List<double[]> statedStates) {
    Frame frame = model.getFrame();
    List<StateVariable> states = model.getEquations().getStates();
    double[][] K = lqr.K();
    Linearization linearization = model.linearize();
    var closedLoop = Lqr.computeClosedLoopMatrix(linearization, K);
    double minDecayRate = -Matrices.computeSpectralAbscissa(closedLoop);
    var region = new Region(frame, states, 0.5 / minDecayRate);
    var policy = new Policy(frame, new LinearLaw(K));
    int dimension = frame.getCoordinates().size();
    List<double[]> points = new ArrayList<>(Points.latin(dimension, SAMPLE_POINT_COUNT, 1));
    for (double[] point : Points.latin(dimension, SAMPLE_POINT_COUNT / 4, 2)) {
      points.add(Arrays.stream(point).map(Math::signum).toArray());
    }
    ModeSeparation trimModes = ModeSeparation.of(linearization, K, 0);
    ModeSeparation modes = trimModes;
    double costRate = 0;
    double saturationRatio = 0;
    double[] v = new double[frame.getCoordinates().getInputCount()];
    for (double[] unitPoint : points) {
      double[] y = region.at(unitPoint);
      saturationRatio += computeSaturationRatio(policy, y) / points.size();
      policy.act(y, v);
      modes =
          modes.merge(
              ModeSeparation.of(model.linearizeForDesign(y, v), K, trimModes.slowModulus()));
      costRate += cost.rate(y, v) / points.size();
    }
    double[] inputScales = new double[v.length];
    for (int j = 0; j < inputScales.length; j++) {
      inputScales[j] = Math.sqrt(costRate / cost.R()[j][j]);
    }
    // A saturated actuator lengthens the transient by about the saturation ratio.
    double transientSeconds =
        TIME_CONSTANT_COUNT / minDecayRate * Math.clamp(saturationRatio, 1, MAX_SATURATION_FACTOR);
    return new Scales(
        region,
        minDecayRate,
        modes.slowModulus(),
        modes.maxModulus(),
        costRate,
        inputScales,
        transientSeconds,
        statedHorizon.orElse(transientSeconds),
        statedHorizon.isPresent(),
        statedStates.isEmpty() ? createInitialStates(region, states.size()) : statedStates);
  }

  /// Returns the largest ratio of the law's unsaturated input at `y` to that input's limit.
  private static double computeSaturationRatio(Policy policy, double[] y) {
    double[] v = new double[policy.frame().getCoordinates().getInputCount()];
    policy.law().act(policy.frame().getCoordinates().wrapAngles(y), y, v);
    double saturationRatio = 0;
    for (int j = 0; j < v.length; j++) {
      Range limit = policy.frame().getDesignInputLimit(j);
      saturationRatio = Math.max(saturationRatio, v[j] / (v[j] > 0 ? limit.high() : limit.low()));
    }
    return saturationRatio;
  }

  /// Returns a grid for one or two states, and a Latin hypercube for more. No point is at the
  /// center.
  private static List<double[]> createInitialStates(Region region, int n) {
    List<double[]> points =
        switch (n) {
          case 1 -> Points.createGrid(10);
          case 2 -> Points.createGrid(6, 6);
          default -> Points.latin(n, DEFAULT_INITIAL_STATE_COUNT, 3);
        };
    return points.stream().map(region::mapToPhysicalState).toList();
  }

  private static List<double[]> copyStates(List<double[]> states) {
    return states.stream().map(double[]::clone).toList();
  }
}
