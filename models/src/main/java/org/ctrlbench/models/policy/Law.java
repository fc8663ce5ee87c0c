package org.ctrlbench.models.policy;

/// A control law in design coordinates, before saturation. `act` is a pure function, so threads may
/// share a law. A controller with internal state implements [SampledLaw].
///
/// A law receives the design state in two forms. The error `e` has its references subtracted and
/// its angles wrapped. The unmodified `y` is where a state-dependent input matrix is evaluated.
public interface Law {
  /// Writes the design input `v`.
  void act(double[] e, double[] y, double[] v);

  /// Writes the design input for each of the first `count` rows.
  default void act(double[][] e, double[][] y, double[][] v, int count) {
    for (int k = 0; k < count; k++) {
      act(e[k], y[k], v[k]);
    }
  }
}
