package org.ctrlbench.fvi.problem;

import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.apply;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.fvi.problem.ExprArithmetic.addVectors;
import static org.ctrlbench.fvi.problem.ExprArithmetic.createNames;
import static org.ctrlbench.fvi.problem.ExprArithmetic.createVariables;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.expr.UnaryOp;
import org.ctrlbench.envs.plant.PlantParameter;

/// The four adversaries of rFVI. Each perturbation points in the direction of steepest ascent of
/// the cost-to-go; only its magnitude is random.
public sealed interface AdversaryModel extends RolloutPerturbation
    permits AbsoluteAdversaryModel, RelativeAdversaryModel {
  /// The index of |nₓ|, the norm of an independent normal vector with one entry per state.
  int STATE_SIGNAL = 0;

  /// The index of |Sᵤ|, the norm of a random walk with one entry per input.
  int ACTION_SIGNAL = 1;

  /// The index of |Sₒ|, the norm of a random walk with one entry per state.
  int OBSERVATION_SIGNAL = 2;

  /// The strength α of each adversary; 0 disables it.
  record Strengths(double state, double action, double observation, double model) {}

  /// Returns m = m₀ + α |m₀| sign(∂H/∂m), clamped to its range: the worst case to first order.
  static List<Expr> createWorstCaseParameters(
      List<PlantParameter> parameters, double strength, List<Expr> gradient) {
    var values = new ArrayList<Expr>();
    for (int i = 0; i < gradient.size(); i++) {
      double nominal = parameters.get(i).value();
      Expr change =
          multiply(
              createConstant(strength * Math.abs(nominal)), apply(UnaryOp.SIGN, gradient.get(i)));
      values.add(
          ExprVectors.clampToRange(
              add(createConstant(nominal), change), parameters.get(i).range()));
    }
    return values;
  }

  @Override
  default int getSignalCount() {
    return 3;
  }

  @Override
  default SymbolicFunction createNoiseUpdate(SymbolicClosedLoop loop) {
    int inputCount = loop.u.size();
    int walkCount = inputCount + loop.getStateCount();
    List<String> walkNames = createNames("walk", walkCount);
    List<String> sampleNames = createNames("gaussian", walkCount + loop.getStateCount());
    List<Expr> samples = createVariables(sampleNames);
    List<Expr> walks = addVectors(createVariables(walkNames), samples);
    var outputs = new ArrayList<Expr>();
    outputs.add(STATE_SIGNAL, computeSequentialNorm(samples.subList(walkCount, samples.size())));
    outputs.add(ACTION_SIGNAL, computeSequentialNorm(walks.subList(0, inputCount)));
    outputs.add(OBSERVATION_SIGNAL, computeSequentialNorm(walks.subList(inputCount, walkCount)));
    outputs.addAll(walks);
    return new SymbolicFunction(outputs, List.of(walkNames, sampleNames));
  }

  /// Sums in index order, on which the weights for a seed depend.
  private static Expr computeSequentialNorm(List<Expr> v) {
    return apply(
        UnaryOp.SQRT,
        v.stream().map(x -> multiply(x, x)).reduce(ExprFactory.ZERO, ExprFactory::add));
  }
}
