package org.ctrlbench.adp.basis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.adp.data.LqrValueMetric;
import org.ctrlbench.envs.design.InputGain;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.models.basis.Basis;
import org.ctrlbench.models.policy.Critic;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.LeastSquares;
import org.ctrlbench.numerics.linalg.Matrices;

/// Selects the most significant monomials when a whole degree exceeds the size limit. By orthogonal
/// matching pursuit on the nominal model, it fits the value of LQR, and then that critic's Gᵀ∇V.
final class MonomialSelector {
  private static final int ROUND_COUNT = 8;
  private static final int POINTS_PER_TERM = 8;
  private static final double RESIDUAL_TOLERANCE = 1e-9;

  /// The selected terms and their least-squares weights.
  record Selection(List<String> terms, double[] weights) {}

  private final Problem problem;
  private final List<double[]> points = new ArrayList<>();
  private final double[] rowWeights;

  /// Samples enough points to fit a critic of `maxTermCount` terms.
  MonomialSelector(Problem problem, int maxTermCount) {
    this.problem = problem;
    int n = problem.coordinates().size();
    for (double[] unitPoint : Points.latin(n + 1, POINTS_PER_TERM * maxTermCount, 7)) {
      double[] y = problem.scales().region().at(Arrays.copyOf(unitPoint, n));
      // In many dimensions all points would have about the same norm, so the norm is varied too.
      double radialFactor = 0.7 + 0.3 * unitPoint[n];
      points.add(Arrays.stream(y).map(entry -> radialFactor * entry).toArray());
    }
    var metric = new LqrValueMetric(problem);
    this.rowWeights = points.stream().mapToDouble(y -> 1 / metric.computeDistance(y)).toArray();
  }

  /// Selects up to `termCount` of `candidates`, among them the first `retainedCount`.
  Selection selectCriticTerms(Basis candidates, int retainedCount, int termCount) {
    var policy = new Policy(problem.frame(), new LinearLaw(problem.centralizedLqr().K()));
    double[][] rows = new double[points.size()][];
    double[] targets = new double[rows.length];
    double[] v = new double[problem.coordinates().getInputCount()];
    double[] derivative = new double[problem.coordinates().size()];
    for (int k = 0; k < rows.length; k++) {
      double[] y = points.get(k);
      policy.act(y, v);
      problem.model().computeDerivative(y, v, derivative);
      // ∇V · (a + G v) = −r(y, v)
      rows[k] = candidates.computeDirectionalDerivatives(y, derivative);
      targets[k] = -problem.cost().rate(y, v);
    }
    return runMatchingPursuit(candidates, rows, targets, retainedCount, termCount);
  }

  /// Selects like [#selectCriticTerms], to fit entry `inputIndex` of Gᵀ∇V for `critic`.
  Selection selectActorTerms(
      Critic critic, int inputIndex, Basis candidates, int retainedCount, int termCount) {
    int n = problem.coordinates().size();
    int m = problem.coordinates().getInputCount();
    InputGain inputGain = problem.model().getInputGain();
    double[] G = new double[n * m];
    double[] gradient = new double[n];
    double[] targets = new double[points.size()];
    for (int k = 0; k < targets.length; k++) {
      inputGain.computeMatrix(points.get(k), G);
      critic.gradient(points.get(k), gradient);
      for (int i = 0; i < n; i++) {
        targets[k] += G[i * m + inputIndex] * gradient[i];
      }
    }
    double[][] rows = points.stream().map(candidates::computeValues).toArray(double[][]::new);
    return runMatchingPursuit(candidates, rows, targets, retainedCount, termCount);
  }

  /// Each round refits the selected columns, and adds those that correlate most with the residual.
  private Selection runMatchingPursuit(
      Basis candidates, double[][] rows, double[] targets, int retainedCount, int termCount) {
    double[] columnNorms = applyRowWeights(rows, targets);
    var selectedColumns = new LinkedHashSet<>(IntStream.range(0, retainedCount).boxed().toList());
    for (int round = 0; ; round++) {
      int[] columns = selectedColumns.stream().mapToInt(Integer::intValue).toArray();
      double[][] submatrix = new double[rows.length][columns.length];
      for (int k = 0; k < rows.length; k++) {
        double[] row = rows[k];
        Arrays.setAll(submatrix[k], j -> row[columns[j]]);
      }
      LeastSquares solution = LeastSquares.solve(submatrix, targets, 1e-12);
      double[] weights = solution.getWeights();
      if (round == ROUND_COUNT || solution.computeRelativeResidual() < RESIDUAL_TOLERANCE) {
        return new Selection(
            selectedColumns.stream().map(candidates.getTerms()::get).toList(), weights);
      }
      double[] correlations = new double[columnNorms.length];
      for (int k = 0; k < rows.length; k++) {
        double residual = targets[k] - Matrices.dot(submatrix[k], weights);
        for (int j = 0; j < correlations.length; j++) {
          correlations[j] += residual * rows[k][j];
        }
      }
      selectedColumns.addAll(
          IntStream.range(0, correlations.length)
              .filter(j -> !selectedColumns.contains(j) && columnNorms[j] > 0)
              .boxed()
              .sorted(Comparator.comparingDouble(j -> -Math.abs(correlations[j]) / columnNorms[j]))
              .limit(Math.max(0, termCount - selectedColumns.size()) / (ROUND_COUNT - round))
              .toList());
    }
  }

  /// Weights `rows` and `targets` in place, zeroes non-finite rows, and returns the column norms.
  private double[] applyRowWeights(double[][] rows, double[] targets) {
    double[] squaredNorms = new double[rows[0].length];
    for (int k = 0; k < rows.length; k++) {
      boolean finite = Matrices.isFinite(rows[k]) && Double.isFinite(targets[k]);
      targets[k] = finite ? rowWeights[k] * targets[k] : 0;
      for (int j = 0; j < squaredNorms.length; j++) {
        rows[k][j] = finite ? rowWeights[k] * rows[k][j] : 0;
        squaredNorms[j] += rows[k][j] * rows[k][j];
      }
    }
    return Arrays.stream(squaredNorms).map(Math::sqrt).toArray();
  }
}
