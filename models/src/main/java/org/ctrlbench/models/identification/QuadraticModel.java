package org.ctrlbench.models.identification;

import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.simple.SimpleMatrix;
import org.ejml.simple.SimpleSVD;

/// The Gauss-Newton approximation of the fit about one predictor, for any subset of the unknowns.
///
/// Its variables are z = (value − prior mean) / prior deviation, so an unknown that is left out has
/// z = 0. The cost of a fold f is zᵀ H_f z − 2 b_fᵀ z, and the prior adds zᵀz.
final class QuadraticModel {
  private static final double MAX_LEVERAGE = 0.99;

  final List<Unknown> unknowns;

  /// The predictor's own z.
  final double[] currentPoint;

  private final SimpleMatrix[] foldInformation;
  private final SimpleMatrix[] foldTargets;
  private final SimpleMatrix information;
  private final SimpleMatrix target;

  /// The minimum over the unknowns at `indices`.
  ///
  /// @param point z for all unknowns
  @SuppressWarnings("ArrayRecordComponent") // Package-private and never compared.
  record Solution(int[] indices, double[] point, double cost) {}

  /// Creates the model from complete `sums`, whose leading unknowns have `values`.
  QuadraticModel(NormalEquations sums, double[] values) {
    this.unknowns = sums.unknowns;
    int size = unknowns.size();
    this.currentPoint = new double[size];
    for (int k = 0; k < values.length; k++) {
      currentPoint[k] = toPoint(k, values[k]);
    }
    this.foldInformation = new SimpleMatrix[sums.getFoldCount()];
    this.foldTargets = new SimpleMatrix[sums.getFoldCount()];
    this.information = new SimpleMatrix(size, size);
    this.target = new SimpleMatrix(size, 1);
    for (int f = 0; f < foldInformation.length; f++) {
      foldInformation[f] = new SimpleMatrix(size, size);
      foldTargets[f] = new SimpleMatrix(size, 1);
      for (int a = 0; a < size; a++) {
        // b = g + H z
        double sum = sums.getGradient(f, a);
        for (int b = 0; b < size; b++) {
          double entry = sums.getInformation(f, a, b);
          foldInformation[f].set(a, b, entry);
          information.set(a, b, information.get(a, b) + entry);
          sum += entry * currentPoint[b];
        }
        foldTargets[f].set(a, sum);
        target.set(a, target.get(a) + sum);
      }
    }
  }

  int getFoldCount() {
    return foldInformation.length;
  }

  int[] getAllIndices() {
    return IntStream.range(0, unknowns.size()).toArray();
  }

  Solution getCurrentSolution() {
    return new Solution(getAllIndices(), currentPoint, 0);
  }

  double toPoint(int index, double value) {
    return (value - unknowns.get(index).priorMean()) / unknowns.get(index).priorDeviation();
  }

  double toValue(int index, double z) {
    return unknowns.get(index).priorMean() + z * unknowns.get(index).priorDeviation();
  }

  /// Returns the values at `point`, each clamped to its bounds.
  double[] toValues(double[] point) {
    return IntStream.range(0, point.length)
        .mapToDouble(k -> unknowns.get(k).bounds().clamp(toValue(k, point[k])))
        .toArray();
  }

  /// Minimizes over the unknowns at `indices`, with the others at `fixedPoint`.
  ///
  /// @param damping the weight of the squared distance from the current point
  Solution minimize(int[] indices, double[] fixedPoint, double damping) {
    double[] point = solve(information, target, indices, fixedPoint, damping);
    return new Solution(indices, point, computeCost(point));
  }

  /// Minimizes over the unknowns at `indices`. Those that would leave their bounds stay at them.
  Solution minimizeWithinBounds(int[] indices) {
    Solution solution = minimize(indices, currentPoint, 0);
    while (true) {
      double[] point = solution.point();
      int[] freeIndices =
          Arrays.stream(solution.indices())
              .filter(k -> unknowns.get(k).bounds().contains(toValue(k, point[k])))
              .toArray();
      if (freeIndices.length == solution.indices().length) {
        return solution;
      }
      double[] values = toValues(point);
      Arrays.setAll(point, k -> toPoint(k, values[k]));
      solution = minimize(freeIndices, point, 0);
    }
  }

  /// Returns the minimizer over the unknowns of `solution`, without the fold `foldIndex`.
  double[] minimizeWithoutFold(Solution solution, int foldIndex) {
    return solve(
        information.minus(foldInformation[foldIndex]),
        target.minus(foldTargets[foldIndex]),
        solution.indices(),
        solution.point(),
        0);
  }

  /// Returns the cost at `point` minus that at the current point.
  double computeCost(double[] point) {
    return computeCostChange(information, target, point)
        + Matrices.dot(point, point)
        - Matrices.dot(currentPoint, currentPoint);
  }

  /// Returns the sum over the folds of the cost that each has when the others are fitted.
  double computeHeldOutCost(Solution solution) {
    return IntStream.range(0, getFoldCount())
        .mapToDouble(f ->
            computeCostChange(foldInformation[f], foldTargets[f], minimizeWithoutFold(solution, f)))
        .sum();
  }

  /// Returns S such that S Sᵀ is the covariance of z at `solution.indices()`.
  ///
  /// It is the sandwich estimate from the scatter of the folds' gradients, which allows for errors
  /// that are not white. In no direction is it below the inverse of the information.
  SimpleMatrix computeCovarianceFactor(Solution solution) {
    int[] indices = solution.indices();
    int size = indices.length;
    if (size == 0) {
      return new SimpleMatrix(0, 0);
    }
    // H + I = V D Vᵀ, and the columns of V D^−½ whiten the estimate.
    SimpleSVD<SimpleMatrix> decomposition =
        Matrices.extractBlock(information, indices, indices)
            .plus(SimpleMatrix.identity(size))
            .svd();
    SimpleMatrix whitening =
        scaleColumns(
            decomposition.getV(), decomposition.getSingularValues(), d -> 1 / Math.sqrt(d));
    var scatter = new SimpleMatrix(size, size);
    var z = new SimpleMatrix(solution.point());
    for (int f = 0; f < getFoldCount(); f++) {
      SimpleMatrix gradient = foldTargets[f].minus(foldInformation[f].mult(z));
      SimpleMatrix whitened =
          whitening.transpose().mult(Matrices.extractBlock(gradient, indices, new int[] {0}));
      // The fit absorbs the part L of a fold's gradient, which (I − L)^−½ restores on average.
      SimpleSVD<SimpleMatrix> leverage =
          whitening
              .transpose()
              .mult(Matrices.extractBlock(foldInformation[f], indices, indices))
              .mult(whitening)
              .svd();
      SimpleMatrix restored =
          scaleColumns(
                  leverage.getV(),
                  leverage.getSingularValues(),
                  d -> 1 / Math.sqrt(1 - Math.min(d, MAX_LEVERAGE)))
              .mult(leverage.getV().transpose().mult(whitened));
      scatter = scatter.plus(restored.mult(restored.transpose()));
    }
    SimpleSVD<SimpleMatrix> axes = scatter.svd();
    SimpleMatrix stretch =
        scaleColumns(axes.getV(), axes.getSingularValues(), d -> Math.sqrt(Math.max(1, d)));
    return whitening.mult(stretch).mult(axes.getV().transpose());
  }

  private static SimpleMatrix scaleColumns(
      SimpleMatrix M, double[] values, DoubleUnaryOperator map) {
    return M.mult(SimpleMatrix.diag(Arrays.stream(values).map(map).toArray()));
  }

  /// The difference is formed from z − z₀, because each cost alone can be 10¹⁰ times as large.
  private double computeCostChange(SimpleMatrix H, SimpleMatrix b, double[] point) {
    double change = 0;
    for (int a = 0; a < point.length; a++) {
      double step = point[a] - currentPoint[a];
      if (step != 0) {
        double sum = -2 * b.get(a);
        for (int c = 0; c < point.length; c++) {
          sum += H.get(a, c) * (point[c] + currentPoint[c]);
        }
        change += step * sum;
      }
    }
    return change;
  }

  private double[] solve(
      SimpleMatrix H, SimpleMatrix b, int[] indices, double[] fixedPoint, double damping) {
    double[] point = fixedPoint.clone();
    int size = indices.length;
    Arrays.stream(indices).forEach(index -> point[index] = 0);
    var matrix = new DMatrixRMaj(size, size);
    var rightSide = new DMatrixRMaj(size, 1);
    for (int a = 0; a < size; a++) {
      double sum = b.get(indices[a]) + damping * currentPoint[indices[a]];
      for (int c = 0; c < point.length; c++) {
        sum -= H.get(indices[a], c) * point[c];
      }
      rightSide.set(a, sum);
      for (int c = 0; c < size; c++) {
        matrix.set(a, c, H.get(indices[a], indices[c]) + (a == c ? 1 + damping : 0));
      }
    }
    var solution = new DMatrixRMaj(size, 1);
    boolean isSolved =
        size > 0
            && CommonOps_DDRM.solveSPD(matrix, rightSide, solution)
            && Matrices.isFinite(solution.data);
    for (int a = 0; a < size; a++) {
      point[indices[a]] = isSolved ? solution.get(a) : currentPoint[indices[a]];
    }
    return point;
  }
}
