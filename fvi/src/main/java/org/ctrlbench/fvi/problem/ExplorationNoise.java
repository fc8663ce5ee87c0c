package org.ctrlbench.fvi.problem;

import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.divide;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.fvi.problem.ExprArithmetic.addVectors;
import static org.ctrlbench.fvi.problem.ExprArithmetic.createNames;
import static org.ctrlbench.fvi.problem.ExprArithmetic.createVariables;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.expr.Expr;

/// The exploration noise of RTDP: a Wiener process on each state and an Ornstein-Uhlenbeck process
/// on each input.
public final class ExplorationNoise implements RolloutPerturbation {
  /// The mean-reversion rate of the input noise, in 1/s.
  private static final double DECAY_RATE = 0.5;

  private final double[] stateIntensities;
  private final double[] inputIntensities;
  private final double dt;

  /// Takes the diffusion coefficient σ of each state and input, in design units per √s.
  public ExplorationNoise(double[] stateIntensities, double[] inputIntensities, double dt) {
    this.stateIntensities = stateIntensities.clone();
    this.inputIntensities = inputIntensities.clone();
    this.dt = dt;
  }

  @Override
  public int getSignalCount() {
    return stateIntensities.length + inputIntensities.length;
  }

  @Override
  public List<Expr> createDerivatives(SymbolicClosedLoop loop, List<Expr> signals) {
    List<Expr> u = addVectors(loop.u, signals.subList(stateIntensities.length, signals.size()));
    return addVectors(loop.problem.evaluateDerivatives(loop.x, u, loop.m), signals);
  }

  @Override
  public SymbolicFunction createNoiseUpdate(SymbolicClosedLoop loop) {
    int stateCount = stateIntensities.length;
    List<String> inputNoiseNames = createNames("input noise", inputIntensities.length);
    List<String> sampleNames = createNames("gaussian", getSignalCount());
    List<Expr> inputNoise = createVariables(inputNoiseNames);
    List<Expr> samples = createVariables(sampleNames);
    Expr sqrtDt = createConstant(Math.sqrt(dt));
    Expr decayFactor = createConstant(Math.exp(-DECAY_RATE * dt));
    var outputs = new ArrayList<Expr>();
    for (int i = 0; i < stateCount; i++) {
      // A derivative of σ n / √dt gives the increment σ n √dt in one step.
      outputs.add(divide(multiply(createConstant(stateIntensities[i]), samples.get(i)), sqrtDt));
    }
    for (int j = 0; j < inputIntensities.length; j++) {
      Expr sample = multiply(createConstant(inputIntensities[j]), samples.get(stateCount + j));
      outputs.add(add(multiply(decayFactor, inputNoise.get(j)), multiply(sample, sqrtDt)));
    }
    outputs.addAll(List.copyOf(outputs.subList(stateCount, outputs.size())));
    return new SymbolicFunction(outputs, List.of(inputNoiseNames, sampleNames));
  }
}
