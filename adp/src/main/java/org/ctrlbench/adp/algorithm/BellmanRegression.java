package org.ctrlbench.adp.algorithm;

import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.WeightedInterval;
import org.ctrlbench.envs.design.InputGain;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.models.identification.IntervalIntegrals;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.numerics.concurrent.ParallelExecutor;
import org.ctrlbench.numerics.linalg.LeastSquares;
import org.ctrlbench.numerics.linalg.Matrices;

/// Off-policy evaluation of a policy μ. Each recorded interval gives one equation:
///
/// ```
/// V(end) − V(start) − ∫ (Gᵀ∇V) · (v − μ) dt = −∫ r(y, μ) dt
/// ```
///
/// The algorithms differ in how they obtain the middle term, which is 0 on-policy. With
/// anti-windup, the left side also has the [AntiWindupCorrection].
final class BellmanRegression {
  /// A dataset with fewer quadrature nodes than this is processed faster on one thread.
  private static final int MIN_PARALLEL_NODE_COUNT = 2000;

  /// The equation `coefficients` · weights = `target`.
  private record RegressionRow(double weight, double[] coefficients, double target) {}

  /// @param cost ∫ r(y, μ) dt
  /// @param crossCorrection ∫ 2 ξᵀN (μ − v) dt if the actor includes the cross term, or else 0
  private record CostIntegrals(double cost, double crossCorrection) {}

  /// The middle term of the equation, as a linear function of the weights.
  @FunctionalInterface
  private interface OffPolicyCorrection {
    /// Adds the coefficients of (Gᵀ∇V) · `u` at `y` to `row`: the critic's, then the actor's.
    void addCoefficients(double[] y, double[] u, double[] row);
  }

  private final PlantContext plant;
  private final BasisSet bases;
  private final Dataset dataset;
  private final OffPolicyCorrection correction;
  private final AntiWindupCorrection antiWindup;

  /// Whether `correction` represents Gᵀ∇V + 2 Nᵀξ instead of Gᵀ∇V.
  private final boolean includesCrossTerm;

  private final int threadCount;

  /// The increment and the integral of Φ over each interval, computed on first use. They do not
  /// depend on the policy.
  private final double[][] basisIncrements;

  private final double[][] basisIntegrals;

  private BellmanRegression(
      PlantContext plant,
      BasisSet bases,
      Dataset dataset,
      OffPolicyCorrection correction,
      boolean includesCrossTerm) {
    this.plant = plant;
    this.antiWindup = new AntiWindupCorrection(plant);
    this.includesCrossTerm = includesCrossTerm;
    this.bases = bases;
    this.dataset = dataset;
    this.correction = correction;
    int nodeCount =
        dataset.intervals().stream().mapToInt(weighted -> weighted.interval().nodes().size()).sum();
    this.threadCount = nodeCount < MIN_PARALLEL_NODE_COUNT ? 1 : plant.threadCount();
    this.basisIncrements = new double[dataset.intervals().size()][];
    this.basisIntegrals = new double[dataset.intervals().size()][];
  }

  /// Returns the regression of an algorithm that knows G.
  static BellmanRegression withInputGain(
      PlantContext plant, BasisSet bases, Dataset dataset, InputGain inputGain) {
    int n = plant.getCoordinates().size();
    OffPolicyCorrection correction =
        (y, u, row) -> {
          double[] G = new double[n * u.length];
          inputGain.computeMatrix(y, G);
          double[] Gu = new double[n];
          for (int k = 0; k < G.length; k++) {
            Gu[k / u.length] += G[k] * u[k % u.length];
          }
          double[] derivatives =
              bases.critic().computeDirectionalDerivatives(plant.wrapAngles(y), Gu);
          for (int k = 0; k < derivatives.length; k++) {
            row[k] += derivatives[k];
          }
        };
    return new BellmanRegression(plant, bases, dataset, correction, /* includesCrossTerm= */ false);
  }

  /// Returns the regression of an algorithm whose actor outputs a represent Gᵀ∇V = M a.
  ///
  /// @param outputMatrix the symmetric matrix M
  /// @param includesCrossTerm whether M a represents Gᵀ∇V + 2 Nᵀξ instead
  static BellmanRegression withActor(
      PlantContext plant,
      BasisSet bases,
      Dataset dataset,
      double[][] outputMatrix,
      boolean includesCrossTerm) {
    OffPolicyCorrection correction =
        (y, u, row) -> {
          double[] factors = new double[outputMatrix.length];
          Matrices.multiply(outputMatrix, u, factors);
          bases.addActorValues(plant.wrapAngles(y), factors, row, bases.critic().size());
        };
    return new BellmanRegression(
        plant, bases, dataset, correction, includesCrossTerm && plant.cost().hasCrossTerm());
  }

  /// Evaluates the law of `current`. The solution has the critic's weights, then the actor's.
  LeastSquares solveWeights(PolicyIterate current, double damping) {
    Supplier<List<String>> termNames =
        () ->
            Stream.concat(
                    bases.critic().getTerms().stream(),
                    bases.listActorTerms().stream().map(term -> "the actor's " + term))
                .toList();
    return assembleRegression(current, damping, UnaryOperator.identity())
        .solveWeights(dataset.regularized(), termNames);
  }

  /// Returns the equations, with the coefficients of each mapped through `substitution`.
  WeightedRegression assembleRegression(
      PolicyIterate current, double damping, UnaryOperator<double[]> substitution) {
    int weightCount = bases.countWeights();
    List<WeightedInterval> intervals = dataset.intervals();
    var regression = new WeightedRegression(intervals.size(), weightCount);
    var periodicity = new PeriodicityConstraints(plant, bases.critic());
    List<RegressionRow> rows =
        ParallelExecutor.mapIndices(
            threadCount, intervals.size(), k -> computeRow(k, current, damping, substitution));
    for (int k = 0; k < intervals.size(); k++) {
      RegressionRow row = rows.get(k);
      regression.addRow(row.weight(), row.coefficients(), row.target());
      if (dataset.regularized()) {
        Interval interval = intervals.get(k).interval();
        for (double[] jump : periodicity.computeRows(plant.wrapAngles(interval.start().state()))) {
          regression.addRow(
              intervals.get(k).weight() * interval.getDurationSeconds(),
              substitution.apply(Arrays.copyOf(jump, weightCount)),
              0);
        }
      }
    }
    return regression;
  }

  private RegressionRow computeRow(
      int index, PolicyIterate current, double damping, UnaryOperator<double[]> substitution) {
    WeightedInterval weighted = dataset.intervals().get(index);
    Interval interval = weighted.interval();
    if (basisIncrements[index] == null) {
      basisIncrements[index] =
          IntervalIntegrals.computeIncrement(interval, this::computeBasisValues);
    }
    if (damping > 0 && basisIntegrals[index] == null) {
      basisIntegrals[index] = IntervalIntegrals.integrate(interval, this::computeBasisValues);
    }
    double[] row = Arrays.copyOf(basisIncrements[index], bases.countWeights());
    CostIntegrals integrals = integrateCostAndCorrection(interval, current.law(), row);
    double cost = integrals.cost();
    double proximalTerm =
        damping > 0 ? applyDamping(basisIntegrals[index], current, damping, row) : 0;
    double costRate = cost / interval.getDurationSeconds();
    double outlierWeight =
        dataset.regularized()
            ? plant.valueMetric().computeOutlierWeight(interval.start().state(), costRate)
            : 1;
    return new RegressionRow(
        outlierWeight * weighted.weight(),
        substitution.apply(row),
        -cost - proximalTerm + integrals.crossCorrection());
  }

  /// Subtracts λΦ from `row`, and returns λ V_current, which the caller subtracts from the target.
  static double applyDamping(
      double[] basisValues, PolicyIterate current, double damping, double[] row) {
    for (int k = 0; k < basisValues.length; k++) {
      row[k] -= damping * basisValues[k];
    }
    return damping * Matrices.dot(current.criticWeights(), basisValues);
  }

  private double[] computeBasisValues(Sample sample) {
    return bases.critic().computeValues(plant.wrapAngles(sample.state()));
  }

  /// Returns the known integrals, and adds the coefficients of −∫ (Gᵀ∇V) · (v − μ) dt to `row`.
  private CostIntegrals integrateCostAndCorrection(Interval interval, Law law, double[] row) {
    double cost = 0;
    double crossCorrection = 0;
    for (Sample node : interval.nodes()) {
      double[] mu = plant.computeInput(law, node.state());
      cost += node.weight() * plant.cost().rate(node.state(), mu);
      antiWindup.addPolicyCorrection(bases.critic(), node, mu, row);
      for (int j = 0; j < mu.length; j++) {
        mu[j] = node.weight() * (mu[j] - node.input()[j]);
      }
      correction.addCoefficients(node.state(), mu, row);
      if (includesCrossTerm) {
        crossCorrection += plant.cost().computeCrossRate(node.state(), mu);
      }
    }
    return new CostIntegrals(cost, crossCorrection);
  }
}
