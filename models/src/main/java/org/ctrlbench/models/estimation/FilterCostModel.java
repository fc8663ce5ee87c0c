package org.ctrlbench.models.estimation;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.models.estimation.ControllerSpec.Filter;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.DiscreteRiccatiSolver;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.ode.MatrixExponential;
import org.ejml.simple.SimpleMatrix;

/// Predicts the relative cost of using a filter, on linear plants near the model.
///
/// The plants are the model, and the four combinations of its dynamic rows of A and its B scaled by
/// 1 ± the model error. Each runs under sampled LQR of the model, from states that are uniform over
/// the ranges, with the sensor and input noise for the task's horizon. Delay and lag are left out:
/// the predictor treats them alike for every filter, and they would add a state for each sample.
final class FilterCostModel {
  /// The cost ratio that an unstable loop counts as.
  private static final double MAX_COST_RATIO = 1000;

  private final EstimatorModel model;
  private final List<Integer> indices;
  private final double sampleTime;
  private final double horizon;
  private final double[] inputVariances;
  private final int n;
  private final int integratorCount;

  /// The factor for each sample that makes slow hidden modes decay, as a finite horizon does.
  private final double discount;

  /// Map the modeled states and the integrals to ξ, and the modeled states to the output errors.
  private final SimpleMatrix stateMap;

  private final SimpleMatrix integralMap;
  private final SimpleMatrix outputMap;
  private final SimpleMatrix SuInverse;
  private final SimpleMatrix K;
  private final SimpleMatrix weight;
  private final List<TestPlant> plants = new ArrayList<>();

  /// x⁺ = `transition` x + `inputMatrix` u.
  ///
  /// @param referenceCost the cost with the exact state and no sensor noise
  private record TestPlant(
      SimpleMatrix transition, SimpleMatrix inputMatrix, double referenceCost) {}

  /// @param K sampled LQR's gain, in design coordinates
  /// @param modelError the relative change of A and of B
  FilterCostModel(
      Problem problem,
      EstimatorModel model,
      List<Integer> indices,
      SimpleMatrix K,
      double sampleTime,
      double[] inputVariances,
      double modelError) {
    Coordinates coordinates = problem.coordinates();
    List<IntegralState> integrators = coordinates.integrators();
    this.model = model;
    this.indices = indices;
    this.sampleTime = sampleTime;
    this.horizon = problem.scales().horizon();
    this.inputVariances = inputVariances;
    this.n = indices.size();
    this.integratorCount = integrators.size();
    this.discount =
        Math.exp(-sampleTime / (2 * Math.max(horizon, problem.scales().transientSeconds())));
    int[] rows = IntStream.range(0, coordinates.feedbackStateCount()).toArray();
    int[] columns = indices.stream().mapToInt(Integer::intValue).toArray();
    SimpleMatrix Sx = Matrices.fromRows(coordinates.Sx());
    this.stateMap = Matrices.extractBlock(Sx, rows, columns);
    this.integralMap =
        Matrices.extractBlock(
            SimpleMatrix.identity(rows.length),
            rows,
            integrators.stream().mapToInt(IntegralState::index).toArray());
    this.outputMap =
        Matrices.extractBlock(
            Sx, integrators.stream().mapToInt(IntegralState::outputIndex).toArray(), columns);
    this.SuInverse = Matrices.fromRows(coordinates.SuInverse());
    this.K = K;
    this.weight = LawRedesigner.createTaskWeight(problem.cost()).scale(sampleTime);
    addPlant(1, 1);
    for (int sign = 0; sign < 4; sign++) {
      addPlant(
          1 + (sign / 2 == 0 ? modelError : -modelError),
          1 + (sign % 2 == 0 ? modelError : -modelError));
    }
  }

  /// Returns the mean over the plants of ln(the cost with `filter` / the cost with the exact
  /// state).
  ///
  /// @throws RiccatiException if the filter has no steady state
  double computeRelativeCost(Filter filter) {
    SimpleMatrix A =
        KalmanFilterProgram.computeTrimJacobian(model, indices, filter.hasDisturbances());
    SimpleMatrix gamma = MatrixExponential.computeIntegral(A, sampleTime);
    SimpleMatrix P = KalmanFilterProgram.computeSteadyCovariance(A, filter, sampleTime);
    double[] variances = filter.measurementVariances();
    int p = variances.length;
    int size = A.getNumRows();
    // L = P Cᵀ (C P Cᵀ + R)⁻¹
    SimpleMatrix L =
        P.extractMatrix(0, p, 0, p)
            .plus(SimpleMatrix.diag(variances))
            .solve(P.rows(0, p))
            .transpose();
    // Each map below acts on (x, z, the prior estimate, the sensor noise).
    int priorOffset = n + integratorCount;
    SimpleMatrix identity = SimpleMatrix.identity(priorOffset + size + p);
    SimpleMatrix prior = identity.rows(priorOffset, priorOffset + size);
    SimpleMatrix measurement =
        identity.rows(0, p).plus(identity.rows(priorOffset + size, priorOffset + size + p));
    SimpleMatrix estimate = prior.plus(L.mult(measurement.minus(prior.rows(0, p))));
    SimpleMatrix v = computeDesignInput(estimate.rows(0, n), identity);
    SimpleMatrix nextPrior =
        estimate
            .plus(gamma.mult(A).mult(estimate))
            .plus(
                gamma
                    .cols(0, n)
                    .mult(Matrices.fromRows(model.linearizeAtTrim(indices).B()))
                    .mult(SuInverse)
                    .mult(v));
    SimpleMatrix integrated = estimate.rows(0, n);
    integrated.insertIntoThis(0, 0, measurement);
    return plants.stream()
        .mapToDouble(plant ->
            computeCost(plant, v, integrated, nextPrior, variances) / plant.referenceCost())
        .map(ratio -> Math.log(ratio < MAX_COST_RATIO ? ratio : MAX_COST_RATIO))
        .average()
        .orElse(0);
  }

  /// Adds a plant, unless state feedback itself fails on it.
  private void addPlant(double stateFactor, double inputFactor) {
    Linearization linearization = model.linearizeAtTrim(indices);
    SimpleMatrix rowFactors =
        SimpleMatrix.diag(
            indices.stream()
                .mapToDouble(index -> model.isKinematic(index) ? 1 : stateFactor)
                .toArray());
    SimpleMatrix A = rowFactors.mult(Matrices.fromRows(linearization.A()));
    SimpleMatrix gamma = MatrixExponential.computeIntegral(A, sampleTime);
    var plant =
        new TestPlant(
            SimpleMatrix.identity(n).plus(gamma.mult(A)),
            gamma.mult(Matrices.fromRows(linearization.B())).scale(inputFactor),
            0);
    SimpleMatrix identity = SimpleMatrix.identity(n + integratorCount);
    SimpleMatrix x = identity.rows(0, n);
    double cost =
        computeCost(
            plant,
            computeDesignInput(x, identity),
            x,
            new SimpleMatrix(0, identity.getNumCols()),
            new double[0]);
    if (cost > 0 && Double.isFinite(cost)) {
      plants.add(new TestPlant(plant.transition(), plant.inputMatrix(), cost));
    }
  }

  private SimpleMatrix computeDesignInput(SimpleMatrix state, SimpleMatrix identity) {
    return K.mult(stateMap.mult(state).plus(integralMap.mult(selectIntegrals(identity))))
        .negative();
  }

  private SimpleMatrix selectIntegrals(SimpleMatrix identity) {
    return Matrices.extractBlock(
        identity,
        IntStream.range(n, n + integratorCount).toArray(),
        IntStream.range(0, identity.getNumCols()).toArray());
  }

  /// Returns the mean cost of one loop, or infinity if it is unstable.
  ///
  /// @param integrated the state whose outputs the integrators accumulate
  private double computeCost(
      TestPlant plant,
      SimpleMatrix v,
      SimpleMatrix integrated,
      SimpleMatrix nextPrior,
      double[] sensorVariances) {
    SimpleMatrix identity = SimpleMatrix.identity(v.getNumCols());
    SimpleMatrix x = identity.rows(0, n);
    SimpleMatrix z = selectIntegrals(identity);
    SimpleMatrix next =
        plant
            .transition()
            .mult(x)
            .plus(plant.inputMatrix().mult(SuInverse).mult(v))
            .concatRows(z.plus(sampleTime, outputMap.mult(integrated)), nextPrior)
            .scale(discount);
    int size = next.getNumRows();
    if (!(Matrices.computeSpectralRadius(next.cols(0, size)) < 1)) {
      return Double.POSITIVE_INFINITY;
    }
    SimpleMatrix charged = stateMap.mult(x).plus(integralMap.mult(z)).concatRows(v);
    SimpleMatrix stageCost = charged.transpose().mult(weight).mult(charged);
    SimpleMatrix P =
        DiscreteRiccatiSolver.solveLyapunov(
            next.cols(0, size), stageCost.extractMatrix(0, size, 0, size));
    double cost = 0;
    for (int i = 0; i < n; i++) {
      // The estimate starts at the state, because the filter's first transient has its own gains.
      int j = n + integratorCount + i;
      double curvature = P.get(i, i) + (j < size ? 2 * P.get(i, j) + P.get(j, j) : 0);
      cost += curvature * Math.pow(model.getHalfRange(indices.get(i)), 2) / 3;
    }
    double noiseCost =
        plant
            .inputMatrix()
            .transpose()
            .mult(P.extractMatrix(0, n, 0, n))
            .mult(plant.inputMatrix())
            .mult(SimpleMatrix.diag(inputVariances))
            .trace();
    for (int k = 0; k < sensorVariances.length; k++) {
      SimpleMatrix response = next.getColumn(size + k);
      noiseCost +=
          sensorVariances[k] * (stageCost.get(size + k, size + k) + response.dot(P.mult(response)));
    }
    return cost + noiseCost * horizon / sampleTime;
  }
}
