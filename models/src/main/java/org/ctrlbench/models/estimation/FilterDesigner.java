package org.ctrlbench.models.estimation;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.models.estimation.ControllerSpec.Filter;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.linalg.RiccatiException;
import org.ctrlbench.numerics.ode.MatrixExponential;
import org.ejml.data.SingularMatrixException;
import org.ejml.simple.SimpleMatrix;

/// Chooses the covariances of the extended Kalman filter. They depend on the model and the scenario
/// but not on the law, so every method that has the same model gets the same filter.
///
/// Besides the declared input noise, the process noise stands for model error. It has the intensity
/// (q s)² / ω on each input and each state equation, where s is the input's scale or the equation's
/// size over the ranges, and ω is the geometric mean of the LQR loop's extreme rates. A kinematic
/// equation such as dθ/dt = ω has almost none. A large q tolerates model error and a small q
/// rejects sensor noise, so q minimizes the [FilterCostModel].
final class FilterDesigner {
  /// The standard deviation of a sensor with no stated noise, as a fraction of its half-range.
  private static final double DEFAULT_NOISE_FRACTION = 2e-3;

  /// A stated noise below this fraction would make the update ill-conditioned.
  private static final double MIN_NOISE_FRACTION = 1e-5;

  /// The first variance of a measured state is this multiple of its sensor's.
  private static final double INITIAL_VARIANCE_FACTOR = 100;

  /// The first standard deviation of a disturbance, as a fraction of its input's scale.
  private static final double INITIAL_DISTURBANCE_FRACTION = 0.1;

  /// The least s of an equation, as a fraction of its half-range times LQR's slowest decay rate.
  private static final double MIN_EQUATION_SIZE = 0.01;

  /// The search for q starts here, and moves by the factor while the cost falls by the fraction.
  private static final double INITIAL_LEVEL = 0.04;

  private static final double LEVEL_FACTOR = 2;
  private static final double MIN_RELATIVE_IMPROVEMENT = 1e-3;
  private static final int MAX_SEARCH_STEP_COUNT = 6;

  /// An input's trim is 0 if it is below this fraction of the input's scale.
  private static final double ZERO_TRIM_FRACTION = 1e-6;

  private final Problem problem;
  private final EstimatorModel model;
  private final List<Integer> indices;
  private final int sensorCount;
  private final double sampleTime;
  private final double[] inputVariances;
  private final double[] measurementVariances;

  /// The half-range of each modeled state, followed by the scale of each input.
  private final double[] scales;

  /// The Jacobian of the modeled states and a constant disturbance on each input.
  private final SimpleMatrix augmentedJacobian;

  private final boolean hasDisturbances;

  /// Prepares the filter of a controller with the states, the timing and the scales of `spec`.
  ///
  /// @param sensorNoise the standard deviation of each physical state's sensor; 0 if not stated
  FilterDesigner(
      Problem problem,
      EstimatorModel model,
      ControllerSpec spec,
      Scenario known,
      double[] sensorNoise) {
    this.problem = problem;
    this.model = model;
    this.indices = spec.listModeledIndices();
    this.sensorCount = spec.measuredIndices().size();
    this.sampleTime = spec.timing().sampleTime();
    double[] inputScales = spec.inputScales();
    this.inputVariances =
        IntStream.range(0, inputScales.length)
            .mapToDouble(j -> Math.pow(known.getInputNoise(j), 2))
            .toArray();
    this.measurementVariances =
        spec.measuredIndices().stream()
            .mapToDouble(i ->
                Math.pow(
                    sensorNoise[i] > 0
                        ? Math.max(sensorNoise[i], MIN_NOISE_FRACTION * model.getHalfRange(i))
                        : DEFAULT_NOISE_FRACTION * model.getHalfRange(i),
                    2))
            .toArray();
    this.scales =
        DoubleStream.concat(
                indices.stream().mapToDouble(model::getHalfRange), Arrays.stream(inputScales))
            .toArray();
    this.augmentedJacobian = KalmanFilterProgram.computeTrimJacobian(model, indices, true);
    // A wrong parameter acts as a constant input wherever the trim needs an input.
    boolean expectsBias =
        !known.getDisturbances().isEmpty()
            || integratesEstimate(problem.coordinates(), spec.estimatedIndices())
            || IntStream.range(0, inputScales.length)
                .anyMatch(j ->
                    Math.abs(model.getTrim().getInput(j)) > ZERO_TRIM_FRACTION * inputScales[j]);
    this.hasDisturbances =
        expectsBias
            && Detectability.findUndetectableMode(augmentedJacobian, scales, sensorCount).isEmpty();
  }

  /// Returns the filter.
  ///
  /// @param lqrGain sampled LQR's gain for the model, in design coordinates
  /// @param modelError the relative error of the model's matrices that the filter should tolerate
  /// @throws BadInputException if the sampled plant is not detectable
  Filter designFilter(SimpleMatrix lqrGain, double modelError) {
    var costModel =
        new FilterCostModel(
            problem, model, indices, lqrGain, sampleTime, inputVariances, modelError);
    try {
      double level = INITIAL_LEVEL;
      double cost = costModel.computeRelativeCost(createFilter(level));
      for (double factor : new double[] {LEVEL_FACTOR, 1 / LEVEL_FACTOR}) {
        for (int step = 0; step < MAX_SEARCH_STEP_COUNT; step++) {
          double nextCost = costModel.computeRelativeCost(createFilter(level * factor));
          if (!(nextCost < cost - MIN_RELATIVE_IMPROVEMENT)) {
            break;
          }
          level *= factor;
          cost = nextCost;
        }
        if (level != INITIAL_LEVEL) {
          break;
        }
      }
      return createFilter(level);
    } catch (RiccatiException | SingularMatrixException e) {
      throw new BadInputException(
              EstimationError.NO_FILTER_GAIN,
              Detectability.listNames(model, indices.subList(0, sensorCount)),
              sampleTime)
          .withCause(e);
    }
  }

  /// Returns the filter for q = `level`.
  private Filter createFilter(double level) {
    int n = indices.size();
    int size = hasDisturbances ? scales.length : n;
    double rate =
        Math.sqrt(problem.scales().maxEigenvalueModulus() * problem.scales().minDecayRate());
    // Noise of the intensity σ² has the variance σ² / h when it is held for each sample.
    double factor = level * level / (rate * sampleTime);
    double[] equationVariances = new double[size];
    Arrays.setAll(
        equationVariances,
        i -> factor * Math.pow(i < n ? computeEquationSize(i) : rate * scales[i], 2));
    double[] heldVariances = new double[inputVariances.length];
    Arrays.setAll(heldVariances, j -> factor * scales[n + j] * scales[n + j] + inputVariances[j]);
    SimpleMatrix B = augmentedJacobian.extractMatrix(0, size, n, scales.length);
    SimpleMatrix rateCovariance =
        B.mult(SimpleMatrix.diag(heldVariances))
            .mult(B.transpose())
            .plus(SimpleMatrix.diag(equationVariances));
    SimpleMatrix gamma =
        MatrixExponential.computeIntegral(
            augmentedJacobian.extractMatrix(0, size, 0, size), sampleTime);
    double[] initialVariances = new double[size];
    Arrays.setAll(
        initialVariances,
        i ->
            i < sensorCount
                ? INITIAL_VARIANCE_FACTOR * measurementVariances[i]
                : Math.pow((i < n ? 1 : INITIAL_DISTURBANCE_FRACTION) * scales[i], 2));
    return new Filter(
        hasDisturbances,
        measurementVariances,
        Matrices.symmetrize(gamma.mult(rateCovariance).mult(gamma.transpose())).toArray2(),
        initialVariances);
  }

  /// Returns the s of the modeled state `i`: the norm of its linear terms at the half-ranges.
  private double computeEquationSize(int i) {
    double size = MIN_EQUATION_SIZE * problem.scales().minDecayRate() * scales[i];
    for (int j = 0; j < indices.size() && !model.isKinematic(indices.get(i)); j++) {
      size = Math.hypot(size, augmentedJacobian.get(i, j) * scales[j]);
    }
    return size;
  }

  /// Returns whether an integrated output depends on a state without a sensor, so that a bias of
  /// the estimate would be a steady-state error.
  private static boolean integratesEstimate(
      Coordinates coordinates, List<Integer> estimatedIndices) {
    double[][] Sx = coordinates.Sx();
    return coordinates.integrators().stream()
        .anyMatch(integrator ->
            estimatedIndices.stream().anyMatch(i -> Sx[integrator.outputIndex()][i] != 0));
  }
}
