package org.ctrlbench.numerics.ode;

import java.util.List;

/// A piecewise smooth system dy/dt = f(t, y, b), where bᵢ is the branch of the switching function
/// gᵢ(t, y, b). For fixed b, both f and g extend smoothly beyond the branches' bounds.
///
/// gᵢ may depend on bⱼ only for j < i. It may depend on t only if it is not a jump.
public interface SwitchedSystem {
  /// Returns the kind of each switching function.
  List<SwitchKind> getSwitchKinds();

  /// Writes g(`time`, `state`, `branches`) to `values`.
  void computeSwitchingValues(double time, double[] state, double[] branches, double[] values);

  /// Writes f(`times[k]`, `states[k]`, `branches[k]`) to `derivatives[k]` for each k below `count`.
  void computeBranchDerivatives(
      double[] times, double[][] states, double[][] branches, double[][] derivatives, int count);
}
