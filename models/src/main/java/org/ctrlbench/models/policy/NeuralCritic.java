package org.ctrlbench.models.policy;

import java.util.List;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.numerics.Internal;

/// A critic that is a value network, and that exposes its weights and input encoding for export.
public interface NeuralCritic extends Critic {
  /// V(ξ) = `scale` · the mean over members of |L(z)ᵀe|². A member is a multilayer perceptron with
  /// tanh activations, whose outputs are the lower triangle of L in row-major order.
  ///
  /// @param members for each member and layer, one row for each output: its weights, then its bias
  /// @param softDiagonals the number of leading diagonal entries t of L that are replaced by the
  ///   softplus ln(1 + exp(`beta` t)) / `beta` + `floor`
  record Network(
      List<List<float[][]>> members, int softDiagonals, double beta, double floor, double scale) {}

  /// Returns a copy of the weights.
  Network getNetwork();

  /// Returns the network input z followed by the error e, which have equal lengths, as functions of
  /// ξ.
  @Internal
  List<Expr> buildFeatureExpressions(List<Expr> xi);
}
