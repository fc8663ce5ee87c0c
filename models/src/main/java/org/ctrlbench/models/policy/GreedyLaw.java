package org.ctrlbench.models.policy;

import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.cost.CrossCost;
import org.ctrlbench.envs.cost.InputCost;
import org.ctrlbench.envs.design.InputGain;

/// The input that minimizes r(v) + 2 ξᵀN v + ∇Vᵀ G(y) v. For r = vᵀRv that is v = −R⁻¹ (½ Gᵀ ∇V +
/// Nᵀξ).
public record GreedyLaw(Critic critic, InputGain gain, InputCost cost, CrossCost cross)
    implements Law {
  /// Creates the greedy law for a task's `cost`.
  public GreedyLaw(Critic critic, InputGain gain, Cost cost) {
    this(critic, gain, cost.input(), cost.cross());
  }

  /// Creates the greedy law for a cost with N = 0.
  public GreedyLaw(Critic critic, InputGain gain, InputCost cost) {
    this(critic, gain, cost, CrossCost.ZERO);
  }

  @Override
  public void act(double[] e, double[] y, double[] v) {
    double[] gradient = new double[y.length];
    critic.gradient(e, gradient);
    computeGreedyInput(gradient, e, y, v);
  }

  @Override
  public void act(double[][] e, double[][] y, double[][] v, int count) {
    double[][] gradients = new double[count][y[0].length];
    critic.gradients(e, gradients, count);
    for (int k = 0; k < count; k++) {
      computeGreedyInput(gradients[k], e[k], y[k], v[k]);
    }
  }

  private void computeGreedyInput(double[] gradient, double[] e, double[] y, double[] v) {
    int m = v.length;
    double[] G = new double[y.length * m];
    gain.computeMatrix(y, G);
    // w = Gᵀ ∇V
    double[] w = new double[m];
    for (int i = 0; i < y.length; i++) {
      for (int j = 0; j < m; j++) {
        w[j] += G[i * m + j] * gradient[i];
      }
    }
    cross.addInputGradient(e, w);
    cost.computeGreedyInput(w, v);
  }
}
