package org.ctrlbench.fvi.problem;

import java.util.List;
import org.ctrlbench.envs.expr.Expr;

/// A modification of the closed-loop equations that is driven by random signals.
public interface RolloutPerturbation {
  /// The unperturbed model.
  RolloutPerturbation NONE = new RolloutPerturbation() {};

  default int getSignalCount() {
    return 0;
  }

  /// Returns the perturbed dx/dt.
  default List<Expr> createDerivatives(SymbolicClosedLoop loop, List<Expr> signals) {
    return loop.derivatives;
  }

  /// Creates the function (noise state, standard normal samples) ↦ (signals, next noise state),
  /// which a rollout applies before each step. Its initial noise state is 0.
  default SymbolicFunction createNoiseUpdate(SymbolicClosedLoop loop) {
    return new SymbolicFunction(List.of(), List.of(List.of(), List.of()));
  }
}
