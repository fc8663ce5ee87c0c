package org.ctrlbench.models.identification;

import java.util.List;

/// The sums of one filter pass, for each fold: H = Σ ψ ψᵀ / s and g = Σ ψ e / s, where e is a
/// prediction error, s its variance, and ψ the gradient of the prediction. The unknowns are in
/// units of their prior deviations, so the prior adds the identity to H.
final class NormalEquations {
  final List<Unknown> unknowns;

  /// The number of leading unknowns whose rows of H are accumulated. Of the other rows, only the
  /// diagonal is.
  final int fullRowCount;

  /// Σ e² / s.
  double squaredErrorSum;

  /// Σ ln s.
  double logVarianceSum;

  /// The number of steps at which the model was not finite.
  int failedStepCount;

  private final int size;
  private final double[][][] products;
  private final double[] diagonal;
  private final double[][] gradients;

  NormalEquations(List<Unknown> unknowns, int fullRowCount, int foldCount) {
    this.unknowns = unknowns;
    this.fullRowCount = fullRowCount;
    this.size = unknowns.size();
    this.products = new double[foldCount][fullRowCount][size];
    this.diagonal = new double[size];
    this.gradients = new double[foldCount][size];
  }

  int getFoldCount() {
    return gradients.length;
  }

  void addPrediction(int foldIndex, double[] psi, double error, double weight) {
    squaredErrorSum += error * error * weight;
    FlatMatrices.addScaled(error * weight, psi, gradients[foldIndex]);
    for (int a = 0; a < fullRowCount; a++) {
      double factor = psi[a] * weight;
      double[] row = products[foldIndex][a];
      for (int b = a; b < size; b++) {
        row[b] += factor * psi[b];
      }
    }
    for (int b = fullRowCount; b < size; b++) {
      diagonal[b] += weight * psi[b] * psi[b];
    }
  }

  /// Returns −2 log-likelihood, up to a constant.
  double getDeviance() {
    return squaredErrorSum + logVarianceSum;
  }

  /// Returns the entry (a, b) of one fold's H.
  double getInformation(int foldIndex, int a, int b) {
    int row = Math.min(a, b);
    double sum = row < fullRowCount ? products[foldIndex][row][Math.max(a, b)] : diagonal[a];
    return sum * unknowns.get(a).priorDeviation() * unknowns.get(b).priorDeviation();
  }

  double getGradient(int foldIndex, int a) {
    return gradients[foldIndex][a] * unknowns.get(a).priorDeviation();
  }
}
