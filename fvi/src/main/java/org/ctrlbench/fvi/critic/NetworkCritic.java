package org.ctrlbench.fvi.critic;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.fvi.backend.cpu.CpuValueFunction;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.problem.FeatureMap;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.NeuralCritic;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;

/// The cost-to-go of a trained value network. It is evaluated on the CPU, whichever back end
/// trained it.

public final class NetworkCritic implements NeuralCritic {
  private final FeatureMap featureMap;
  private final EnsembleWeights weights;
  private final CpuValueFunction valueFunction;

  public NetworkCritic(FeatureMap featureMap, EnsembleWeights weights) {
    this.featureMap = featureMap;
    this.weights = weights;
    valueFunction = new CpuValueFunction(featureMap, weights);
  }

  public FeatureMap getFeatureMap() {
    return featureMap;
  }

  public EnsembleWeights getWeights() {
    return weights;
  }

  /// Creates the greedy policy of this critic for the nominal model and cost of `problem`.
  public Policy createGreedyPolicy(Problem problem) {
    return new Policy(
        problem.frame(), new GreedyLaw(this, problem.model().getInputGain(), problem.cost()));
  }

  @Override
  public double value(double[] xi) {
    return valueFunction.computeValue(xi);
  }

  @Override
  public void values(double[][] xi, double[] results, int count) {
    valueFunction.computeValues(xi, results, count);
  }

  @Override
  public void gradient(double[] xi, double[] gradient) {
    valueFunction.computeGradients(new double[][] {xi}, new double[][] {gradient}, 1);
  }

  @Override
  public void gradients(double[][] xi, double[][] gradients, int stateCount) {
    valueFunction.computeGradients(xi, gradients, stateCount);
  }

  @Override
  public List<Expr> buildFeatureExpressions(List<Expr> xi) {
    return featureMap.encodeState(xi);
  }

  @Override
  public Network getNetwork() {
    NetworkArchitecture architecture = weights.architecture();
    return new Network(
        weights.members().stream().map(this::splitLayers).toList(),
        architecture.getSoftplusCount(),
        architecture.beta(),
        NetworkArchitecture.MIN_DIAGONAL,
        featureMap.scale());
  }

  /// Returns one matrix per layer, with one row per output unit and the bias in the last column.
  private List<float[][]> splitLayers(float[] parameters) {
    NetworkArchitecture architecture = weights.architecture();
    var layers = new ArrayList<float[][]>();
    for (int k = 0; k < architecture.getLayerCount(); k++) {
      int inputCount = architecture.getInputCount(k);
      float[][] rows = new float[architecture.getOutputCount(k)][inputCount + 1];
      for (int j = 0; j < rows.length; j++) {
        System.arraycopy(
            parameters, architecture.getWeightOffset(k) + j * inputCount, rows[j], 0, inputCount);
        rows[j][inputCount] = parameters[architecture.getBiasOffset(k) + j];
      }
      layers.add(rows);
    }
    return layers;
  }
}
