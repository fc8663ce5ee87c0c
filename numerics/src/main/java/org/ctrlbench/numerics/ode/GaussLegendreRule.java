package org.ctrlbench.numerics.ode;

/// The Gauss-Legendre rule on [−1, 1], which is exact for polynomials of degree 2n − 1.
///
/// Hipparchus finds the same nodes with a complex root finder, whose first use adds 0.1 s to a
/// command.
public final class GaussLegendreRule {
  /// Newton's method converges quadratically, from an initial error below 0.02.
  private static final int NEWTON_ITERATION_COUNT = 6;

  private final double[] nodes;
  private final double[] weights;

  /// Computes the roots xₖ of the Legendre polynomial Pₙ for n = `nodeCount`, in ascending order.
  public GaussLegendreRule(int nodeCount) {
    nodes = new double[nodeCount];
    weights = new double[nodeCount];
    for (int k = 0; k < nodeCount; k++) {
      double x = -Math.cos(Math.PI * (k + 0.75) / (nodeCount + 0.5));
      double slope = 0;
      for (int iteration = 0; iteration < NEWTON_ITERATION_COUNT; iteration++) {
        // j Pⱼ = (2j − 1) x Pⱼ₋₁ − (j − 1) Pⱼ₋₂
        double previous = 1;
        double value = x;
        for (int j = 2; j <= nodeCount; j++) {
          double next = ((2 * j - 1) * x * value - (j - 1) * previous) / j;
          previous = value;
          value = next;
        }
        // Pₙ′ = n (Pₙ₋₁ − x Pₙ) / (1 − x²)
        slope = nodeCount * (previous - x * value) / (1 - x * x);
        x -= value / slope;
      }
      nodes[k] = x;
      weights[k] = 2 / ((1 - x * x) * slope * slope);
    }
  }

  public double getNode(int index) {
    return nodes[index];
  }

  public double getWeight(int index) {
    return weights[index];
  }
}
