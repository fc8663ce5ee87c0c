package org.ctrlbench.adp.algorithm;

import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.WeightedInterval;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.models.identification.IntervalIntegrals;
import org.ctrlbench.numerics.linalg.LeastSquares;
import org.ctrlbench.numerics.linalg.Matrices;

/// CT-VI's model of the time derivative of any critic V = c · Φ, fitted to one dataset:
///
/// ```
/// ∇V · (a + G v) ≈ Σ(y, v − μ₀) · X c,     Σ(y, u) = (u₁Ψ₁, ..., uₘΨₘ, Θ)
/// ```
///
/// μ₀ is the behavior policy, or 0 in the published form.
final class HamiltonianRegression {
  private final Cost cost;
  private final BasisSet bases;
  private final RegressionStatistics statistics;

  /// Has a row for each entry of Σ and a column for each entry of Φ.
  private final double[][] X;

  /// For each input, the leading weights of its actor that represent 2 Nᵀξ; empty if N = 0.
  private final double[][] crossWeights;

  private HamiltonianRegression(
      Cost cost,
      BasisSet bases,
      WeightedRegression regression,
      boolean regularized,
      double[][] crossWeights) {
    this.crossWeights = crossWeights;
    this.cost = cost;
    this.bases = bases;
    Supplier<List<String>> termNames =
        () ->
            Stream.concat(
                    bases.listActorTerms().stream().map(term -> "the actor's " + term),
                    bases.drift().getTerms().stream().map(term -> "the drift's " + term))
                .toList();
    LeastSquares solution = regression.solveWeights(regularized, termNames);
    this.statistics = RegressionStatistics.of(solution);
    this.X = solution.getSolution().toArray2();
  }

  /// Fits the published form, with one row for each node and its measured derivative.
  static HamiltonianRegression fitDerivatives(
      PlantContext plant, BasisSet bases, List<Sample> nodes, double[][] crossWeights) {
    int sigmaLength = getSigmaLength(bases);
    var regression = new WeightedRegression(nodes.size(), sigmaLength + bases.critic().size());
    for (Sample node : nodes) {
      double[] e = plant.wrapAngles(node.state());
      double[] row = new double[sigmaLength];
      addSigma(bases, e, node.input(), 1, row);
      regression.addRow(
          Math.sqrt(node.weight()),
          row,
          bases.critic().computeDirectionalDerivatives(e, node.rate()));
    }
    return new HamiltonianRegression(plant.cost(), bases, regression, false, crossWeights);
  }

  /// Fits one row for each interval, which needs no derivatives.
  ///
  /// On a regularized dataset, Θ also has the cost rate under μ₀. An accurate critic decreases at
  /// that rate, so the part of it that Θ cannot represent would otherwise bias the actor.
  static HamiltonianRegression fitIncrements(
      PlantContext plant, BasisSet bases, Dataset dataset, double[][] crossWeights) {
    int sigmaLength = getSigmaLength(bases);
    var antiWindup = new AntiWindupCorrection(plant);
    var regression =
        new WeightedRegression(dataset.intervals().size(), sigmaLength + bases.critic().size());
    for (WeightedInterval weighted : dataset.intervals()) {
      double[] row = new double[sigmaLength + (dataset.regularized() ? 1 : 0)];
      for (Sample node : weighted.interval().nodes()) {
        double[] u = plant.computeInput(dataset.behaviorPolicy(), node.state());
        if (dataset.regularized()) {
          row[sigmaLength] += node.weight() * plant.cost().rate(node.state(), u);
        }
        Arrays.setAll(u, j -> node.input()[j] - u[j]);
        addSigma(bases, plant.wrapAngles(node.state()), u, node.weight(), row);
      }
      double[] increment =
          IntervalIntegrals.computeIncrement(
              weighted.interval(),
              sample -> bases.critic().computeValues(plant.wrapAngles(sample.state())));
      for (Sample node : weighted.interval().nodes()) {
        antiWindup.addOpenLoopCorrection(bases.critic(), node, increment);
      }
      regression.addRow(weighted.weight(), row, increment);
    }
    return new HamiltonianRegression(
        plant.cost(), bases, regression, dataset.regularized(), crossWeights);
  }

  static int getSigmaLength(BasisSet bases) {
    return bases.countActorWeights() + bases.drift().size();
  }

  /// Adds `factor` Σ(`e`, `u`) to the first entries of `row`.
  static void addSigma(BasisSet bases, double[] e, double[] u, double factor, double[] row) {
    double[] scaledInput = new double[u.length];
    for (int j = 0; j < u.length; j++) {
      scaledInput[j] = factor * u[j];
    }
    bases.addActorValues(e, scaledInput, row, 0);
    int index = bases.countActorWeights();
    for (double value : bases.drift().computeValues(e)) {
      row[index++] += factor * value;
    }
  }

  RegressionStatistics getStatistics() {
    return statistics;
  }

  /// Returns the actor's weights, which represent Gᵀ∇V + 2 Nᵀξ, and then those of Θ. If N = 0, they
  /// are X c.
  double[] computeSigmaWeights(double[] criticWeights) {
    double[] weights = new double[X.length];
    Matrices.multiply(X, criticWeights, weights);
    int offset = 0;
    for (int j = 0; j < crossWeights.length; j++) {
      for (int k = 0; k < crossWeights[j].length; k++) {
        weights[offset + k] += crossWeights[j][k];
      }
      offset += bases.actor().get(j).size();
    }
    return weights;
  }

  /// Converts coefficients of the critic's and the actor's weights to coefficients of c alone.
  double[] eliminateActorWeights(double[] row) {
    double[] criticRow = Arrays.copyOf(row, bases.critic().size());
    int actorWeightCount = bases.countActorWeights();
    for (int a = 0; a < actorWeightCount; a++) {
      double coefficient = row[criticRow.length + a];
      double[] sensitivities = X[a];
      for (int k = 0; k < criticRow.length; k++) {
        criticRow[k] += coefficient * sensitivities[k];
      }
    }
    return criticRow;
  }

  /// Returns the iterate of `criticWeights`, which a regression with `criticStatistics` gave.
  PolicyIterate createIterate(double[] criticWeights, RegressionStatistics criticStatistics) {
    double[] sigmaWeights = computeSigmaWeights(criticWeights);
    double[][] actorWeights = bases.extractActorWeights(sigmaWeights, 0);
    return new PolicyIterate(
        CtviAlgorithm.createActorLaw(cost, bases, criticWeights, actorWeights),
        bases,
        criticWeights,
        actorWeights,
        Arrays.copyOfRange(sigmaWeights, bases.countActorWeights(), sigmaWeights.length),
        criticStatistics);
  }
}
