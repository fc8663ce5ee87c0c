package org.ctrlbench.models.identification;

import java.util.List;
import java.util.function.Function;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Sample;

/// Integrals and increments over a recorded interval, from which regression rows are built.
public final class IntervalIntegrals {
  private IntervalIntegrals() {}

  /// Returns ∫ a dt.
  public static double[] integrate(Interval interval, Function<Sample, double[]> a) {
    return computeWeightedSum(interval.nodes(), a, a.apply(interval.start()).length);
  }

  private static double[] computeWeightedSum(
      List<Sample> nodes, Function<Sample, double[]> a, int length) {
    double[] sum = new double[length];
    for (Sample node : nodes) {
      addScaled(node.weight(), a.apply(node), sum);
    }
    return sum;
  }

  /// Returns ∫ a bᵀ dt.
  public static double[][] integrateOuterProduct(
      Interval interval, Function<Sample, double[]> a, Function<Sample, double[]> b) {
    double[][] sum = new double[a.apply(interval.start()).length][b.apply(interval.start()).length];
    for (Sample node : interval.nodes()) {
      double[] left = a.apply(node);
      double[] right = b.apply(node);
      for (int i = 0; i < left.length; i++) {
        addScaled(node.weight() * left[i], right, sum[i]);
      }
    }
    return sum;
  }

  /// Returns a(end) − a(start); for a log window with the weight function φ, −∫ (dφ/dt) a dt.
  public static double[] computeIncrement(Interval interval, Function<Sample, double[]> a) {
    double[] increment = a.apply(interval.end()).clone();
    if (!interval.differences().isEmpty()) {
      return computeWeightedSum(interval.differences(), a, increment.length);
    }
    addScaled(-1, a.apply(interval.start()), increment);
    return increment;
  }

  /// sum ← sum + factor · values
  private static void addScaled(double factor, double[] values, double[] sum) {
    for (int j = 0; j < sum.length; j++) {
      sum[j] += factor * values[j];
    }
  }
}
