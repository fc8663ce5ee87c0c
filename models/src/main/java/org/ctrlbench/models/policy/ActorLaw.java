package org.ctrlbench.models.policy;

import java.util.List;
import org.ctrlbench.envs.cost.InputCost;
import org.ctrlbench.models.basis.Basis;
import org.ctrlbench.numerics.linalg.Matrices;

/// A law that needs no input matrix. The actor has one output for each input, aⱼ = weightsⱼ ·
/// Ψⱼ(ξ). `mix` a approximates Gᵀ∇V, and v minimizes r(v) + (`mix` a) · v. With `mix` = −2R and r =
/// vᵀRv, v = a. The constructor and the accessors copy the arrays.
///
/// @param critic the value function that was learned with the actor; v does not depend on it
public record ActorLaw(
    List<Basis> bases, double[][] weights, double[][] mix, InputCost cost, Critic critic)
    implements Law {
  public ActorLaw {
    bases = List.copyOf(bases);
    weights = Matrices.copyRows(weights);
    mix = Matrices.copyRows(mix);
  }

  @Override
  public double[][] weights() {
    return Matrices.copyRows(weights);
  }

  @Override
  public double[][] mix() {
    return Matrices.copyRows(mix);
  }

  @Override
  public void act(double[] e, double[] y, double[] v) {
    double[] actorOutputs = new double[weights.length];
    for (int j = 0; j < actorOutputs.length; j++) {
      actorOutputs[j] = Matrices.dot(weights[j], bases.get(j).computeValues(e));
    }
    double[] inputGradient = new double[actorOutputs.length];
    Matrices.multiply(mix, actorOutputs, inputGradient);
    cost.computeGreedyInput(inputGradient, v);
  }
}
