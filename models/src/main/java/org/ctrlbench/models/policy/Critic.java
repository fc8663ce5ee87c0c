package org.ctrlbench.models.policy;

/// An estimate V(ξ) of the cost-to-go. Arguments may be longer than ξ: only the feedback states are
/// read or written. Threads may share a critic.
public interface Critic {
  /// Returns V(ξ).
  double value(double[] xi);

  /// Writes V for each of the first `count` rows.
  default void values(double[][] xi, double[] results, int count) {
    for (int k = 0; k < count; k++) {
      results[k] = value(xi[k]);
    }
  }

  /// Writes ∇V(ξ) to `result`.
  void gradient(double[] xi, double[] result);

  /// Writes ∇V for each of the first `count` rows.
  default void gradients(double[][] xi, double[][] results, int count) {
    for (int k = 0; k < count; k++) {
      gradient(xi[k], results[k]);
    }
  }
}
